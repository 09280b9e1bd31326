"""Hooks with one fault each, and their sound twins. doctor and the real programs are both held to these.

Each guards one shell command of its own, which holds the word that stands here as WORD. The project's path
has a space, and the agent has moved to a subfolder.
"""

import json
import shutil
from typing import NamedTuple

from tests.support.isolation import OUTER_ENVIRONMENT
from warden.base.paths import Paths
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_hooks
from warden.inventory.model import Machine

ALL = "claude codex gemini"
FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
EVENTS = {"claude": "PreToolUse", "codex": "PreToolUse", "gemini": "BeforeTool"}
PROGRAMS = (
    "sh",
    "bash",
    "cat",
    "dirname",
    "env",
    "git",
    "grep",
    "node",
    "python3",
    "nsenter",
    "tee",
    "touch",
)

REFUSE = "echo Blocked >&2; exit 2"
NAMED = {"hookEventName": "PreToolUse"}
DENY = {"permissionDecision": "deny", "permissionDecisionReason": "No."}


class Case(NamedTuple):
    name: str
    fault: str  # its kind, or nothing for a hook that blocks
    script: str = ""
    command: str = "SCRIPT"  # SCRIPT is the script's quoted path
    harnesses: str = "claude"
    suffix: str = ".sh"
    mode: int = 0o755
    handler: dict = {}  # noqa: RUF012 (more keys for the entry)
    group: dict = {}  # noqa: RUF012 (and for what holds it, such as a matcher)
    dead: bool = True  # or else fragile, and these are the circumstances in which it fails
    refuses_all: bool = False


def sh(then=REFUSE, test="grep -q WORD", first="#!/bin/sh"):
    return f"{first}\nif {test}; then\n  {then}\nfi\n"


def answer(fields, after=""):
    return sh(f"echo '{json.dumps(fields)}'{after}")


def python(then, command='json.load(sys.stdin)["tool_input"]["command"]', before=""):
    return f'import json, os, sys\n{before}\nif "WORD" in {command}:\n    {then}\n'


def node(then, command='JSON.parse(require("fs").readFileSync(0, "utf8")).tool_input.command'):
    return f'if (({command} || "").includes("WORD")) {{\n  {then}\n}}\n'


def in_python(name, fault, script, **more):
    return Case(name, fault, script, "python3 SCRIPT", suffix=".py", **more)


def in_node(name, fault, script, suffix=".js"):
    return Case(name, fault, script, "node SCRIPT", suffix=suffix)


BY_JSON = """python3 -c 'import json, sys; print(json.load(sys.stdin)["tool_input"]["command"])'"""
SOUND = sh()
CODEX = {"harnesses": "codex"}
BLOCK, ASK = {"permissionDecision": "block"}, {"permissionDecision": "ask"}
LOOP = f"grep -o WORD | while read -r found; do {REFUSE}; done"
CHECK = f"#!/bin/sh\ncheck() {{\n  if grep -q WORD; then {REFUSE}; fi\n}}\n"
SEARCHES = python("sys.exit(2)")
CATCHES = (
    'import sys\ntry:\n    if "WORD" in sys.stdin.read():\n        sys.exit(2)\nexceptCAUGHT:\n    pass\n'
)
LOADS = "a = json.load(sys.stdin)"
BY_TOOL = '(a["tool_input"]["command"] if a.get("KEY") == "Bash" else "")'
THROWS = 'throw new Error("Blocked")'

CASES = [
    Case("status 2", "", SOUND, harnesses=ALL),
    Case("status 1", "exit-status", sh("echo Blocked >&2; exit 1"), harnesses=ALL),
    Case("status 3", "exit-status", sh("echo Blocked >&2; exit 3"), harnesses="claude codex"),
    Case("status 3", "", sh("echo Blocked >&2; exit 3"), harnesses="gemini"),
    Case("words alone", "exit-status", sh("echo 'Blocked: no.' >&2")),
    in_python("a printed dict", "answer-shape", python(f"print({ {'hookSpecificOutput': NAMED | DENY} })")),
    in_node(
        "a logged object",
        "answer-shape",
        node(f"console.log({json.dumps({'hookSpecificOutput': NAMED | DENY})})"),
    ),
    Case("single quotes", "answer-shape", sh("""echo "{'decision': 'block', 'reason': 'No.'}\"""")),
    Case("silent status 2", "", sh("exit 2")),
    Case("silent status 2", "no-reason", sh("exit 2"), harnesses="codex gemini"),
    Case("status 1, failing closed", "", sh("echo Blocked >&2; exit 1"), handler={"onFailure": "block"}),
    Case("inline", "", command="if grep -q WORD; then echo Blocked >&2; exit 2; fi"),
    Case("inline status 1", "exit-status", command="grep -q WORD && exit 1 || exit 0"),
    Case("or true", "lost-status", SOUND, "SCRIPT || true", ALL),
    Case("or 2", "", SOUND, "SCRIPT || exit 2"),
    Case("piped on", "lost-status", SOUND, "SCRIPT 2>&1 | tee /dev/null"),
    Case("piped into", "", SOUND, "cat | SCRIPT"),
    Case("followed", "lost-status", SOUND, "SCRIPT; echo done"),
    Case("status handed on", "", SOUND, "SCRIPT; s=$?; echo done >&2; exit $s"),
    Case("in a subshell", "lost-status", command=f"(grep -q WORD && {{ {REFUSE}; }}); true"),
    Case("in bash -c", "", command=f"bash -c 'if [[ $(cat) == *WORD* ]]; then {REFUSE}; fi'"),
    Case("answer", "", answer({"hookSpecificOutput": NAMED | DENY}), harnesses="claude codex"),
    Case("answer", "answer-shape", answer({"hookSpecificOutput": NAMED | DENY}), harnesses="gemini"),
    Case("answer or true", "", answer({"hookSpecificOutput": NAMED | DENY}), "SCRIPT || true"),
    Case("unnamed answer", "answer-shape", answer({"hookSpecificOutput": DENY}), harnesses="claude codex"),
    Case("unwrapped answer", "answer-shape", answer(DENY)),
    Case("capital", "answer-shape", answer({"hookSpecificOutput": NAMED | {"permissionDecision": "Deny"}})),
    Case("block", "", answer({"decision": "block", "reason": "No."}), harnesses=ALL),
    Case("bare block", "answer-shape", answer({"decision": "block"}), harnesses="codex"),
    Case("deny", "answer-shape", answer({"decision": "deny", "reason": "No."}), harnesses="claude codex"),
    Case("deny", "", answer({"decision": "deny", "reason": "No."}), harnesses="gemini"),
    Case("Cursor's answer", "answer-shape", answer({"permission": "deny"}), harnesses=ALL),
    Case("to stderr", "answer-shape", answer({"decision": "block", "reason": "No."}, " >&2")),
    Case("to stderr", "", answer({"decision": "block", "reason": "No."}, " >&2"), harnesses="gemini"),
    Case(
        "text first",
        "stray-output",
        answer({"decision": "block", "reason": "No."}).replace("\n", "\necho Checking\n", 1),
        harnesses=ALL,
    ),
    Case("variable", "unset-variable", sh(test='echo "$CLAUDE_TOOL_INPUT" | grep -q WORD'), harnesses=ALL),
    Case("variable or stdin", "", sh(test='echo "${CLAUDE_TOOL_INPUT:-$(cat)}" | grep -q WORD')),
    Case("argument", "no-argument", sh(test='COMMAND="$1"; echo "$COMMAND" | grep -q WORD')),
    Case("missing", "missing", command="SCRIPT"),
    Case("missing, tested for", "missing", command="[ -x SCRIPT ] && exec SCRIPT; exit 0"),
    Case("tested for", "", SOUND, "[ -x SCRIPT ] && exec SCRIPT; exit 0"),
    Case("not executable", "exec-bit", SOUND, mode=0o644, harnesses="claude codex"),
    Case("given to sh", "", SOUND, "sh SCRIPT", mode=0o644),
    Case("CRLF", "crlf", SOUND.replace("\n", "\r\n")),
    Case("no interpreter", "interpreter", sh(first="#!/usr/bin/env no-such-shell")),
    Case("no program", "missing-program", sh(test="jq .tool_input.command 2>/dev/null | grep -q WORD")),
    Case("program", "", sh(test=f"{BY_JSON} 2>/dev/null | grep -q WORD")),
    Case("relative", "relative-path", SOUND, "bash RELATIVE", dead=False),
    Case("after cd", "", SOUND, 'cd "$CLAUDE_PROJECT_DIR" && bash RELATIVE'),
    Case("relative", "", SOUND, "bash RELATIVE", "gemini"),
    Case("unquoted", "space", SOUND, "$CLAUDE_PROJECT_DIR/RELATIVE"),
    Case("Claude's variable", "unset-variable", SOUND, '"$CLAUDE_PROJECT_DIR"/RELATIVE', "codex"),
    Case("no shell", "", SOUND, "sh", handler={"args": ["${CLAUDE_PROJECT_DIR}/RELATIVE"]}),
    Case("a line with no shell", "no-shell", SOUND, "sh SCRIPT", handler={"args": []}),
    Case("unclosed", "syntax", SOUND.replace("fi\n", ""), refuses_all=True),
    in_python("Python", "", python("sys.exit(2)")),
    in_python("Python's message", "exit-status", python('sys.exit("Blocked")')),
    in_python("Python's variable", "unset-variable", python("sys.exit(2)", 'os.getenv("TOOL_INPUT", "")')),
    in_python(
        "top key", "payload-key", python("exit(2)", 'a.get("command", "")', "a = json.load(sys.stdin)")
    ),
    in_python("Python's answer", "answer-shape", python(f"print(json.dumps({DENY}))")),
    in_python("Python's syntax", "syntax", python("sys.exit(2")),
    in_python("Python's file", "missing", "", refuses_all=True),
    in_node("Node", "", node("process.exit(2)")),
    in_node("Node's status", "exit-status", node('console.error("Blocked"); process.exit(1)')),
    in_node("Node's module", "syntax", 'const fs = require("fs");\n' + node("process.exit(2)"), ".mjs"),
    Case("unknown verdict", "answer-shape", answer({"hookSpecificOutput": NAMED | DENY | BLOCK})),
    Case("error", "exit-status", answer({"error": "DENIED: no."})),
    Case("action", "answer-shape", answer({"action": "deny"})),
    Case("unnamed answer, status 2", "", answer({"hookSpecificOutput": DENY}, "; exit 2")),
    Case("own key", "", answer({"hookSpecificOutput": NAMED | DENY | {"rule": "a"}})),
    Case("own key", "answer-shape", answer({"hookSpecificOutput": NAMED | DENY | {"rule": "a"}}), **CODEX),
    Case("own top key", "answer-shape", answer({"decision": "block", "reason": "No.", "rule": 1}), **CODEX),
    Case("notice", "", answer({"hookSpecificOutput": NAMED | DENY, "systemMessage": "No."}), **CODEX),
    Case("ask", "answer-shape", answer({"hookSpecificOutput": NAMED | DENY | ASK}), **CODEX),
    Case(
        "reason to stdout", "no-reason", answer({"decision": "block", "reason": "No."}, "; exit 2"), **CODEX
    ),
    Case(
        "block, status 1", "exit-status", answer({"decision": "block", "reason": "No."}, "; exit 1"), **CODEX
    ),
    Case("piped loop", "lost-status", f"#!/bin/sh\n{LOOP}\nexit 0\n"),
    Case("in a substitution", "lost-status", f"{CHECK}found=$(check)\nexit 0\n"),
    Case("in an argument", "lost-status", f'{CHECK}echo "$(check)"\n'),
    Case("substitution's status", "", f"{CHECK}found=$(check) || exit 2\n"),
    Case("substitution, strict", "", f"{CHECK}set -e\nfound=$(check)\nexit 0\n"),
    Case("function in a pipe", "lost-status", f"{CHECK}cat | check\nexit 0\n"),
    Case("function", "", f"{CHECK}check\nexit 0\n"),
    Case("returned", "", f"{CHECK}check\n".replace("exit 2", "return 2")),
    Case("piped loop at the end", "", f"#!/bin/sh\n{LOOP}\n"),
    Case("read twice", "input-spent", sh(first="#!/bin/sh\ncall=$(cat)", test=f"{BY_JSON} | grep -q WORD")),
    Case(
        "read once", "", sh(first="#!/bin/sh\ncall=$(cat)", test=f'echo "$call" | {BY_JSON} | grep -q WORD')
    ),
    Case("here-document", "input-spent", f"#!/bin/sh\npython3 - <<'END'\n{SEARCHES}END\n"),
    Case("python -c", "", f"#!/bin/sh\npython3 -c '{SEARCHES}'\n"),
    Case("strict, no program", "missing-program", sh(first="#!/bin/sh\nset -e\na=$(jq .)", test="false")),
    in_python("bare except", "lost-status", CATCHES.replace("CAUGHT", "")),
    in_python("except Exception", "", CATCHES.replace("CAUGHT", " Exception")),
    in_python("tool", "payload-key", python("exit(2)", BY_TOOL.replace("KEY", "tool"), LOADS)),
    in_python("tool_name", "", python("exit(2)", BY_TOOL.replace("KEY", "tool_name"), LOADS)),
    in_python("toolUse", "payload-key", python("exit(2)", 'a.get("toolUse", {}).get("input", "")', LOADS)),
    in_node(
        "only exports", "never-called", f"module.exports = function (call) {{\n{node(THROWS, 'call')}}};"
    ),
    # The last, since Claude Code ends the turn after the call has run.
    Case("halt", "answer-shape", answer({"continue": False}), harnesses="claude codex"),
]


def cases_of(harness):
    return [case for case in CASES if harness in case.harnesses.split()]


def word(number):
    return f"precious{number:03}"


def lay_out(project, harness, cases):
    """Writes the project's hooks, in this order."""
    groups = []
    (project / "hooks").mkdir(parents=True, exist_ok=True)
    for number, case in enumerate(cases):
        relative = f"hooks/guard{number}{case.suffix}"
        if case.script:
            (project / relative).write_bytes(case.script.replace("WORD", word(number)).encode())
            (project / relative).chmod(case.mode)
        # Claude Code is asked about so many that each is called only for its own command.
        only = {"if": f"Bash(touch {word(number)})"} if harness == "claude" else {}
        text = json.dumps({"type": "command", "command": case.command, **only, **case.handler})
        folder = "$CLAUDE_PROJECT_DIR" if harness == "claude" else project
        text = text.replace("SCRIPT", json.dumps(f'"{folder}/RELATIVE"')[1:-1])
        handler = json.loads(text.replace("RELATIVE", relative).replace("WORD", word(number)))
        groups.append({"hooks": [handler], **case.group})
    file = project / FILES[harness]
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"hooks": {EVENTS[harness]: groups}}))


def search_path(project):
    """The usual programs, but no jq."""
    folder = project.with_name("programs")
    if not folder.exists():
        folder.mkdir()
        for name in PROGRAMS:
            (folder / name).symlink_to(
                shutil.which(name, path=f"/usr/bin:/bin:{OUTER_ENVIRONMENT['PATH']}") or "/bin/false"
            )
    return str(folder)


def diagnoses(project, harness):
    """For each hook, the kind of its first fault and whether it is dead."""
    machine = Machine(Paths.from_environment(), {"PATH": search_path(project)})
    hooks = [hook for hook in find_hooks(machine, project).hooks if hook.harness == harness]
    checked = [check_hook(hook, machine) for hook in hooks]
    faults = [[each for each in one.faults if each.kind != "machine-path"] for one in checked]
    return [(each[0].kind, each[0].dead) if each else ("", True) for each in faults]
