"""Settings under which a hook in the user's file does or does not run.

warden's answers are tested on these tables, and so is the real Claude Code's behaviour.
"""

import json
from dataclasses import dataclass

from tests.support.git import git

USER = "home/.claude/settings.json"
STATE = "home/.claude.json"
PROJECT = "project/.claude/settings.json"
LOCAL = "project/.claude/settings.local.json"
MANAGED = "system/etc/claude-code/managed-settings.json"
DROP_IN = "system/etc/claude-code/managed-settings.d/10-team.json"

OFF = {"disableAllHooks": True}
ON = {"disableAllHooks": False}
SIMPLE = {"env": {"CLAUDE_CODE_SIMPLE": "1"}}
MANAGED_ONLY = {"allowManagedHooksOnly": True}
HANDLER = {"type": "command", "command": "true"}


def before_tool(*groups):
    return {"hooks": {"PreToolUse": list(groups)}}


def handler(**fields):
    return before_tool({"hooks": [{**HANDLER, **fields}]})


# By how the reason starts.
REJECTED = {
    "hooks.PreToolUse[1].matcher must be a string": before_tool(
        {"hooks": [HANDLER]}, {"matcher": {"type": "always"}, "hooks": []}
    ),
    "hooks.PreToolUse[0].hooks is missing": before_tool(HANDLER),
    "hooks.PreToolUse[0].hooks[0].command is missing": before_tool({"hooks": [{"type": "command"}]}),
    "hooks.PreToolUse[0].hooks[0].type must be": handler(type="script"),
    "hooks.PreToolUse[0].hooks[0].timeout must be a number above 0": handler(timeout=0),
    "hooks.PreToolUse[0].hooks[0].onFailure must be": handler(onFailure="deny"),
    "hooks.PreToolUse[0].hooks[0].args[0] must be a string": handler(args=[1]),
    "hooks.PreToolUse[0].hooks[0].url must be a URL": handler(type="http", url="/hook"),
    "hooks.PermissionRequest must be a list": {"hooks": {"PermissionRequest": {"hooks": [HANDLER]}}},
    "hooks.old.PreToolUse holds hooks": {"hooks": {"old": handler()["hooks"]}},
    "_hooks.PreToolUse holds hooks": {"_hooks": handler()["hooks"]},
    "PreToolUse holds hooks": handler()["hooks"],
    "model must be a string": {"model": 5},
    "disableAllHooks must be true or false": {"disableAllHooks": "false"},
    "cleanupPeriodDays must be a whole number above 0": {"cleanupPeriodDays": 0},
    "permissions.defaultMode must be": {"permissions": {"defaultMode": "yolo"}},
    "permissions.allow must be a list": {"permissions": {"allow": "Bash"}},
    "statusLine.type is missing": {"statusLine": {"command": "true"}},
    'enabledPlugins["a@b"] must be': {"enabledPlugins": {"a@b": "true"}},
    "sandbox.network.allowedDomains must be a list": {"sandbox": {"network": {"allowedDomains": "*"}}},
}

TOLERATED = {
    "unknown keys": {"mine": 1, **before_tool({"note": 1, "hooks": [{**HANDLER, "note": 1}]})},
    "an unknown event": {"hooks": {"OnCoffee": [{"hooks": [HANDLER]}]}},
    "a bad entry under an event that blocks no tool": {"hooks": {"Stop": [{"matcher": 5}]}},
    "a null event": {"hooks": {"PreToolUse": None}},
    "parked hooks that block no tool": {"_hooks": {"Stop": [{"hooks": [HANDLER]}]}},
    "bad permission rules": {"permissions": {"allow": [5, "Bash("], "defaultMode": "manual"}},
    "variables that are not strings": {"env": {"A": 1, "B": None, "PreToolUse": "x"}},
    "bad values that are dropped": {"theme": 5, "effortLevel": "utmost", "enableAllProjectMcpServers": None},
    "every kind of handler": before_tool(
        {
            "hooks": [
                {"type": "http", "url": "http://127.0.0.1:1/", "headers": {"A": "b"}, "timeout": 0.5},
                {"type": "prompt", "prompt": "?"},
                {"type": "agent", "prompt": "?"},
                {"type": "mcp_tool", "server": "s", "tool": "t", "input": {}},
            ]
        }
    ),
}


@dataclass(frozen=True)
class Layout:
    files: dict  # The first is the one to blame.
    cause: str | None = None  # None if the user's hooks run.
    folder: str = "project"
    repository: str | None = None

    def lay_out(self, root):
        """Returns the session's folder. One called "worktree" is a linked worktree of the repository."""
        if self.repository:
            git(None, "init", root / self.repository)
        if self.folder == "worktree":
            git(None, "-C", root / self.repository, "commit", "--allow-empty", "--message", "Start")
            git(None, "-C", root / self.repository, "worktree", "add", root / self.folder)
        for name, content in self.files.items():
            write(root / name, content)
        (root / self.folder).mkdir(parents=True, exist_ok=True)
        return root / self.folder


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


_BELOW = {"folder": "project/src", "repository": "project"}
_PLUGINS_ONLY = "strictPluginOnlyCustomization"
LAYOUTS = {
    "nothing set": Layout({}),
    "user file too large": Layout({USER: {"notes": "x" * 2**21}}, "rejected"),
    "user file moves the config": Layout({USER: {"env": {"CLAUDE_CONFIG_DIR": "other"}}}, "config-moved"),
    "user file cannot set policy": Layout({USER: {**MANAGED_ONLY, _PLUGINS_ONLY: True}}),
    "state file sets simple mode": Layout({STATE: SIMPLE}, "state-switch"),
    "user variable beats state file": Layout({STATE: SIMPLE, USER: {"env": {"CLAUDE_CODE_SIMPLE": "0"}}}),
    "project off beats user on": Layout({PROJECT: OFF, USER: ON}, "project-switch"),
    "local off beats project on": Layout({LOCAL: OFF, PROJECT: ON}, "project-switch"),
    "local on beats project off": Layout({PROJECT: OFF, LOCAL: ON}),
    "a rejected file switches nothing off": Layout({PROJECT: {**OFF, "model": 5}, LOCAL: "{"}),
    "a rejected file switches nothing on": Layout({PROJECT: OFF, LOCAL: {**ON, "tui": 5}}, "project-switch"),
    "project variables do not count": Layout({PROJECT: SIMPLE, LOCAL: {"env": {"CLAUDE_CONFIG_DIR": "x"}}}),
    "project PATH lacks the system": Layout({PROJECT: {"env": {"PATH": "/nowhere:$PATH"}}}, "path-switch"),
    "user PATH lacks the system": Layout({USER: {"env": {"PATH": "/nowhere"}}}, "path-switch"),
    "project PATH is longer": Layout({PROJECT: {"env": {"PATH": "/nowhere:bin:/usr/bin:/bin"}}}),
    "subfolder without git": Layout({PROJECT: OFF, LOCAL: OFF}, folder="project/src"),
    "subfolder ignores the repository's shared file": Layout({PROJECT: OFF}, **_BELOW),
    "subfolder heeds the repository's local file": Layout({LOCAL: OFF}, "project-switch", **_BELOW),
    "repository's local file beats the subfolder's": Layout(
        {"project/src/.claude/settings.local.json": OFF, LOCAL: ON}, **_BELOW
    ),
    "worktree heeds the main checkout's local file": Layout(
        {LOCAL: OFF}, "project-switch", folder="worktree", repository="project"
    ),
    "home as the project": Layout({"home/.claude/settings.local.json": OFF}, "project-switch", folder="home"),
    "home as a repository is no root": Layout(
        {"home/.claude/settings.local.json": OFF}, folder="home/src", repository="home"
    ),
    "managed off, beside a bad value": Layout({MANAGED: {**OFF, "model": 5}}, "managed-switch"),
    "managed on beats local off": Layout({MANAGED: ON, LOCAL: OFF}),
    "managed safe mode": Layout({MANAGED: {"env": {"CLAUDE_CODE_SAFE_MODE": "true"}}}, "managed-switch"),
    "managed hooks only": Layout({DROP_IN: MANAGED_ONLY}, "managed-only"),
    "managed hooks only, mistyped": Layout({MANAGED: {"allowManagedHooksOnly": "yes"}}, "managed-only"),
    "plugin skills only": Layout({MANAGED: {_PLUGINS_ONLY: ["skills"]}}),
    "lists of policies are joined": Layout(
        {MANAGED: {_PLUGINS_ONLY: ["hooks"]}, DROP_IN: {_PLUGINS_ONLY: ["mcp"]}}, "managed-only"
    ),
    "drop-in beats the managed file": Layout({MANAGED: OFF, DROP_IN: ON}),
    "hidden drop-in, empty managed file": Layout({DROP_IN.replace("10-", "."): OFF, MANAGED: "\n"}),
    "broken drop-in": Layout({DROP_IN: "{"}, "managed-broken"),
}

# Whether each turns hooks off from the user's own file.
USER_SWITCHES = [
    (OFF, True),
    ({"env": {"CLAUDE_CODE_SIMPLE": True}}, True),
    ({"env": {"CLAUDE_CODE_SAFE_MODE": " On "}}, True),
    ({"env": {"CLAUDE_CODE_USE_COWORK_PLUGINS": 1}}, True),
    ({**ON, "env": {"CLAUDE_CODE_SIMPLE": "0", "CLAUDE_CODE_SAFE_MODE": "2"}}, False),
]

# Whether each starts Claude Code without the user's hooks.
ARGUMENTS = [
    (["--bare"], True),
    (["--restricted"], True),
    (["--append-system-prompt", "--safe-mode"], True),
    (["--setting-sources=project,local"], True),
    (["--setting-sources", ""], True),
    (["--settings", json.dumps(OFF)], True),
    ([f"--settings={json.dumps(SIMPLE)}"], True),
    (["--managed-settings", json.dumps(MANAGED_ONLY)], True),
    (["--setting-sources", "project", "--setting-sources", "local, user"], False),
    (["--settings", json.dumps({**OFF, "model": 5})], False),
    (["--append-system-prompt", "--restricted", "what does --bare do?"], False),
    (["--", "--bare"], False),
]
