"""Homes full of hooks that are called or not, each with the kind of fault that it has, or None.

The same layouts are put to warden alone and to the real programs. A hook that is called leaves a file.
"""

import json
import os
import re
from pathlib import Path

from warden.base.paths import Paths
from warden.harnesses.codex.trust import hook_hash
from warden.inventory.calling import calling_faults
from warden.inventory.finding import find_here
from warden.inventory.model import Machine


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return file


class Layout:
    def __init__(self, folder, event, matcher):
        self.home, self.project, self.marks = Path(os.environ["HOME"]), folder / "project", folder / "marks"
        self.event, self.matcher, self.cases = event, matcher, []
        self.project.mkdir(exist_ok=True)
        self.marks.mkdir()

    def handler(self, name, kind, /, **keys):
        self.cases.append((name, kind))
        pause = "sleep 0.2; " * ("timeout" in keys)
        return {"type": "command", "command": f"{pause}touch {self.marks}/case{len(self.cases) - 1}", **keys}

    def group(self, name, kind, matcher=None, /, **keys):
        matcher = self.matcher if matcher is None else matcher
        return {"matcher": matcher, "hooks": [self.handler(name, kind, **keys)]}

    def table(self, name, kind):
        return {self.event: [self.group(name, kind)]}

    def file(self, name, kind):
        return {"hooks": self.table(name, kind)}

    def matchers(self, live, dead):
        kinds = dict.fromkeys(live) | dict.fromkeys(dead, "matcher")
        return [self.group(f"matcher {each}", kind, each) for each, kind in kinds.items()]

    def expected(self):
        return dict(self.cases)

    def called(self):
        return {name: (self.marks / f"case{index}").exists() for index, (name, _) in enumerate(self.cases)}

    def judged(self):
        """The first kind of fault by which warden calls each one dead."""
        found = {}
        for hook in find_here(Machine(Paths.from_environment(), os.environ), self.project).hooks:
            if number := re.search(r"case(\d+)$", hook.command):
                dead = (fault.kind for fault in calling_faults(hook) if fault.dead)
                found[self.cases[int(number[1])][0]] = next(dead, None)
        return found


def claude(folder):
    """For a session that uses the skill `careful` and then runs `touch a`."""
    it = Layout(folder, "PreToolUse", "Bash")
    home, project = it.home / ".claude", it.project / ".claude"
    live = (
        "Bash",
        "",
        "*",
        "Bash ",
        "Write, Bash",
        "Bash(.*)",
        "Bash:*",
        "^Ba",
        "(?<a>Bash)",
        "Bash|Write(x)",
    )
    dead = ("bash", "Shell", "MultiEdit", "Bash Write", "Bash(*)", "Bash(touch *)", "Bash(touch:*)", "*Bash")
    dead += ("(?i)bash", "Bash|Write(*.ts)", 'tool == "Bash" && a matches "(x|y)"', "mcp__db", r".*\.py$")
    filters = dict.fromkeys(("", "Bash", "Bash(touch *)", "Bash(touch:*)"))
    never = (
        "bash",
        "*",
        "touch *",
        "Bash|Write",
        "Bash(touch *)|Bash(rm *)",
        "Bash(touch *|rm *)",
        "Edit(*)",
    )
    filters |= dict.fromkeys(never, "filter")
    hooks = {
        "PreToolUse": [
            *it.matchers(live, dead),
            *(it.group(f"if {rule}", kind, **{"if": rule}) for rule, kind in filters.items()),
            it.group("short time-out", "timeout", timeout=0.01),
            it.group("time-out", None, timeout=20),
        ],
        "preToolUse": [it.group("event in the wrong case", "event")],
        "BeforeTool": [it.group("another harness's event", "event")],
        "PreCommit": [it.group("invented event", "event")],
        "SessionStart": [
            it.group("no occasion", "matcher", "start"),
            it.group("occasion", None, "startup|resume"),
        ],
        "Stop": [
            it.group("ignored matcher", None),
            it.group("if at a stop", "filter", **{"if": "Bash"}),
            it.handler("flat", "flat-entry"),
            {"hooks": [{"command": it.handler("no type", "invalid-entry")["command"]}]},
            it.group("time-out as text", "invalid-entry", timeout="20"),
        ],
        "UserPromptSubmit": it.handler("bare command", "misshapen")["command"],
    }
    plugins = _claude_plugins(it, home / "plugins")
    write(home / "settings.json", {"hooks": hooks, "enabledPlugins": plugins})
    for name in ("hooks/hooks.json", "hooks.json", "settings.local.json", "../.claude.json"):
        write(home / name, it.file(name, "unread-file"))
    first, last = (json.dumps(it.table(*case)) for case in (("shadowed", "duplicate-key"), ("project", None)))
    write(project / "settings.json", f'{{"hooks": {first}, "hooks": {last}}}')
    write(project / "settings.local.json", it.file("beside a bad value", "rejected") | {"model": 5})
    command = it.handler("skill", None)["command"]
    entry = f"  PreToolUse:\n    - hooks:\n        - type: command\n          command: {command}\n"
    write(
        project / "skills/careful/SKILL.md",
        f"---\ndescription: Use when: asked\nhooks:\n{entry}---\nGo on.\n",
    )
    write(home / "skills/near/.claude-plugin/plugin.json", {"name": "near"})
    write(home / "skills/near/hooks/hooks.json", it.file("plugin among the skills", None))
    write(
        Paths.from_environment().system_root / "etc/claude-code/managed-settings.json",
        it.file("managed", None),
    )
    return it


def _claude_plugins(it, store):
    usual, manifest = "hooks/hooks.json", ".claude-plugin/plugin.json"
    plugins = {
        "sound": {usual: it.file("plugin", None)},
        "named": {
            "hooks": "./x.json",
            "x.json": it.file("named file", None),
            usual: it.file("usual too", None),
        },
        "inline": {"hooks": it.table("inline", None)},
        "wrapped": {"hooks": it.file("inline, wrapped", "misshapen")},
        "bare": {usual: it.table("no hooks key", "misshapen")},
        "undotted": {"hooks": "x.json", "x.json": it.file("path without ./", "plugin-broken")},
        "root": {"hooks.json": it.file("at the plugin's root", "unread-file")},
        "bom": {usual: "\ufeff" + json.dumps(it.file("byte order mark", "rejected"))},
        "torn": {manifest: "{,", usual: it.file("torn manifest", "plugin-broken")},
        "off": {usual: it.file("disabled", "plugin-disabled")},
        "dropped": {usual: it.file("not in enabledPlugins", "plugin-disabled")},
        "gone": {usual: it.file("files gone", "plugin-missing")},
    }
    market, records = store / "marketplaces/shop", {}
    for name, files in plugins.items():
        cached, declared = (
            store / f"cache/shop/{name}/1",
            {"hooks": files.pop("hooks")} if "hooks" in files else {},
        )
        records[f"{name}@shop"] = [{"scope": "user", "installPath": str(cached), "version": "1"}]
        for root in (market / name, cached)[: 1 if name == "gone" else 2]:
            for file, content in ({manifest: {"name": name, **declared}} | files).items():
                write(root / file, content)
    listed = [{"name": name, "source": f"./{name}"} for name in plugins]
    write(
        market / ".claude-plugin/marketplace.json",
        {"name": "shop", "owner": {"name": "o"}, "plugins": listed},
    )
    write(store / "installed_plugins.json", {"version": 2, "plugins": records})
    origin = {"source": {"source": "github", "repo": "a/b"}, "lastUpdated": "2026-01-01T00:00:00.000Z"}
    write(store / "known_marketplaces.json", {"shop": {**origin, "installLocation": str(market)}})
    return {f"{name}@shop": name != "off" for name in plugins if name != "dropped"}


def codex(folder):
    it = Layout(folder, "PreToolUse", "Bash")
    home, records = it.home / ".codex", []

    def trust(file, groups, more=""):
        for index, group in groups:
            digest = hook_hash(it.event, group["matcher"], group["hooks"][0])
            records.append(
                f'[hooks.state."{file}:pre_tool_use:{index}:0"]\ntrusted_hash = "{digest}"\n{more}'
            )

    dead = ("bash", "exec_command", "Read", "Bash(touch *)", "(?!x)Bash", "*Bash", "Write, Bash")
    groups = it.matchers(("Bash", "*", "Ba.", "(?i)bash", "Edit|Bash"), dead)
    groups += [it.group("time-out of 0", None, timeout=0), it.group("changed", "untrusted")]
    trust(home / "hooks.json", enumerate(groups))
    groups[-1]["hooks"][0]["timeout"] = 5
    groups.append(it.group("turned off", "off-switch"))
    trust(home / "hooks.json", [(len(groups) - 1, groups[-1])], "enabled = false\n")
    groups += [it.group("never trusted", "untrusted"), it.handler("flat", "flat-entry")]
    write(home / "hooks.json", {"hooks": {it.event: groups, "BeforeTool": [it.group("no event", "event")]}})
    write(home / "hooks/hooks.json", it.file("stray", "unread-file"))
    rejected = it.file("beside a bad value", "rejected") | {"description": 5}
    trust(write(it.project / ".codex/hooks.json", rejected), enumerate(rejected["hooks"][it.event]))
    inline = it.group("in the project's config", None)
    entry = f'[[hooks.PreToolUse.hooks]]\ntype = "command"\ncommand = "{inline["hooks"][0]["command"]}"\n'
    trust(
        write(it.project / ".codex/config.toml", f'[[hooks.PreToolUse]]\nmatcher = "Bash"\n{entry}'),
        [(0, inline)],
    )
    write(Paths.from_environment().system_root / "etc/codex/hooks.json", it.file("managed", None))
    write(home / "config.toml", "".join([f'[projects."{it.project}"]\ntrust_level = "trusted"\n', *records]))
    return it


def gemini(folder, settings=None):
    it = Layout(folder, "BeforeTool", "run_shell_command")
    home = it.home / ".gemini"
    dead = ("Bash", "Write|Edit", "run_shell_command(touch *)", "*shell", "mcp__db__.*", r"write_file.*\.py")
    hooks = {
        "BeforeTool": [
            *it.matchers(("run_shell_command", "shell", " * ", "Bash|run_.*"), dead),
            it.group("seconds", "timeout", timeout=10),
            it.group("milliseconds", None, timeout=20_000),
            it.group("disabled", "off-switch", name="off"),
            it.handler("flat", "flat-entry"),
            {"hooks": [{"command": it.handler("no type", "invalid-entry")["command"]}]},
        ],
        "PreToolUse": [it.group("another harness's event", "event")],
        "SessionStart": [
            it.group("list", "matcher", "startup|resume"),
            it.group("occasion", None, "startup"),
        ],
    }
    write(home / "settings.json", {**(settings or {}), "hooks": hooks, "hooksConfig": {"disabled": ["off"]}})
    write(it.project / ".gemini/settings.json", it.file("project", None))
    write(home / "trustedFolders.json", {str(it.project): "TRUST_FOLDER"})
    write(home / "hooks.json", it.file("stray", "unread-file"))
    for name, kind in {"sound": None, "off": "plugin-disabled", "nameless": "plugin-broken"}.items():
        manifest = {} if name == "nameless" else {"name": name, "version": "1.0.0"}
        write(home / f"extensions/{name}/gemini-extension.json", manifest)
        write(home / f"extensions/{name}/hooks/hooks.json", it.file(f"{name} extension", kind))
    write(home / "extensions/extension-enablement.json", {"off": {"overrides": [f"!{folder}/*"]}})
    return it
