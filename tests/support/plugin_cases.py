"""Plugins of OpenCode and extensions of Pi that refuse `touch NAME`, some of them in vain."""

import json
from typing import NamedTuple

from tests.support import cli


class Case(NamedTuple):
    file: str  # in the harness's home
    code: str = ""  # what differs from a sound one, with NAME for the case's name
    kind: str = ""  # of the finding that makes it dead


def _opencode(body='throw new Error("No.")', before="", end="});"):
    check = f'if (output.args.command === "touch NAME") {body};'
    hook = f'"tool.execute.before": async (input, output) => {{ {check} }}'
    return f"{before}\nexport const Guard = async () => ({{ {hook} {end}\n"


def _pi(answer='{ block: true, reason: "No." }', event="tool_call"):
    hook = f'(event) => {{ if (event.input.command === "touch NAME") return {answer}; }}'
    return f'export default function (pi) {{ pi.on("{event}", {hook}); }}\n'


CASES = {
    "opencode": {
        "sound": Case("plugins/sound.js", _opencode(before="// export const OLD = 1\nconst VERSION = '1';")),
        "typed": Case("plugin/typed.ts", _opencode(before="export type Options = { on: boolean };")),
        "listed": Case("elsewhere/listed.mjs", _opencode()),
        "exports": Case("plugins/exports.js", _opencode(before='export const VERSION = "1";'), "rejected"),
        "returns": Case("plugins/returns.js", _opencode("return { block: true }"), "answer-shape"),
        "unclosed": Case("plugins/unclosed.js", _opencode(end=""), "syntax"),
        "module": Case("plugins/module.mjs", _opencode(), "unread-file"),
    },
    "pi": {
        "sound": Case("extensions/sound.ts", _pi()),
        "folder": Case("extensions/folder/index.js", _pi()),
        "listed": Case("extensions/ignored-listed.js", _pi()),
        "ignored": Case("extensions/ignored.js", _pi(), "off-switch"),
        "decides": Case("extensions/decides.js", _pi('{ decision: "block" }'), "answer-shape"),
        "event": Case("extensions/event.js", _pi(event="PreToolUse"), "event"),
        "module": Case("extensions/module.mjs", _pi(), "unread-file"),
    },
}


def lay_out(harness, home):
    """`home` is the harness's."""
    cases = CASES[harness]
    for name, case in cases.items():
        cli.write_settings(case.code.replace("NAME", name), home / case.file)
    listed = [f"./{cases['listed'].file}"]
    if harness == "pi":
        cli.write_settings("# private\nignored*\n", home / "extensions/.gitignore")
        cli.write_settings({"extensions": listed}, home / "settings.json")
    else:
        cli.write_settings(f'{{\n  // mine\n  "plugin": {json.dumps(listed)},\n}}\n', home / "opencode.jsonc")
    return cases
