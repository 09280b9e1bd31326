"""The settings, flags and variables that turn Claude Code's hooks off."""

import contextlib
import functools
import itertools
import os
import pwd
from pathlib import Path
from typing import Any

from rollback.links import real_path
from standing_orders.document import show_path
from warden.base.paths import Paths
from warden.harnesses.claude.descriptor import CONFIG_DIR, HARNESS, MODE_VARIABLES, POLICY_KEYS, SHELL_PREFIX
from warden.harnesses.claude.nice_on_path import is_ours
from warden.harnesses.claude.validation import MAX_BYTES, certain_rejections, rejections
from warden.harnesses.command_line import options
from warden.harnesses.hook_table import own_entries
from warden.harnesses.moved_home import HOME, is_elsewhere
from warden.harnesses.settings_text import Settings, parse
from warden.model.off_switches import OffSwitches, SwitchFile

DISABLE_ALL, _, _PLUGINS_ONLY = POLICY_KEYS
PROJECT_FILE = Path(".claude/settings.json")
LOCAL_FILE = Path(".claude/settings.local.json")
MANAGED_FILE = "managed-settings.json"
DROP_INS = "managed-settings.d"

_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/opt/", "/nix/", "/gnu/", "/home/linuxbrew/")
# Claude Code looks for these before it parses its arguments, so they count as another flag's value too.
_EARLY_FLAGS = ("--bare", "--safe-mode")
# The next word is the value of one of these even if it looks like a flag.
TAKES_A_VALUE = {
    *("--settings", "--setting-sources", "--system-prompt", "--append-system-prompt", "--agent", "--agents"),
    *("--system-prompt-file", "--append-system-prompt-file", "--model", "--fallback-model", "--effort"),
    *("--name", "-n", "--json-schema", "--permission-mode", "--output-format", "--input-format"),
    *("--managed-settings", "--permission-prompt-tool", "--max-turns", "--max-budget-usd", "--betas"),
    *("--session-id", "--debug-file", "--plugin-dir", "--plugin-url", "--mcp-config", "--add-dir"),
    *("--allowedTools", "--allowed-tools", "--disallowedTools", "--disallowed-tools", "--tools"),
}


def managed_folders(paths: Paths) -> tuple[Path, ...]:
    """Linux's and macOS's."""
    return (
        paths.system_root / "etc/claude-code",
        paths.system_root / "Library/Application Support/ClaudeCode",
    )


def mdm_files(paths: Paths) -> list[Path]:
    """The user's own comes first, and wins."""
    folders = [paths.system_root / "Library/Managed Preferences"]
    with contextlib.suppress(KeyError):  # a container's user may have no name
        folders.insert(0, folders[0] / pwd.getpwuid(os.getuid()).pw_name)
    return [folder / "com.anthropic.claudecode.plist" for folder in folders]


def state_file(paths: Paths, claude_home: Path) -> Path:
    """Claude Code's own notes. They are no settings, but an `env` block there takes effect."""
    return (paths.home if claude_home == paths.home / ".claude" else claude_home) / ".claude.json"


def variables(settings: Settings) -> dict[str, Any]:
    block = settings.get("env")
    return block if isinstance(block, dict) else {}


def user_switches(settings: Settings) -> list[tuple[str, ...]]:
    """The JSON paths of the off switches in the user's own file."""
    flag: list[tuple[str, ...]] = [(DISABLE_ALL,)] if settings.get(DISABLE_ALL) is True else []
    return flag + mode_switches(settings)


def flag_switches(settings: Settings) -> list[tuple[str, ...]]:
    """The off switches in what `--settings` was given."""
    moved: list[tuple[str, ...]] = [("env", CONFIG_DIR)] if variables(settings).get(CONFIG_DIR) else []
    moved += [("env", HOME)] if moves_home(settings, Paths.from_environment().home) else []
    return [] if certain_rejections(settings) else user_switches(settings) + moved


def mode_switches(settings: Settings) -> list[tuple[str, ...]]:
    block = variables(settings)
    return [
        ("env", name)
        for name in MODE_VARIABLES
        if str(block.get(name)).strip().lower() in ("1", "true", "yes", "on")
    ]


def policy_switches(settings: Settings) -> list[tuple[str, ...]]:
    """The keys by which a managed file shuts out the user's hooks."""

    def is_on(key: str) -> bool:
        value = settings.get(key)
        if key == DISABLE_ALL:
            return value is True
        if key == _PLUGINS_ONLY and isinstance(value, list):
            return "hooks" in value
        # To be safe, Claude Code takes a value of the wrong type for true.
        return not (value is None or value is False or value == "false")

    return [(key,) for key in POLICY_KEYS if is_on(key)]


def moves_config(settings: Settings, claude_home: Path) -> bool:
    folder = variables(settings).get(CONFIG_DIR)
    if not isinstance(folder, str) or not folder:
        return False
    return "\0" in folder or real_path(folder) != real_path(claude_home)


def moves_home(settings: Settings, home: Path) -> bool:
    return is_elsewhere(variables(settings).get(HOME), home)


def hides_system_programs(settings: Settings) -> bool:
    """Claude Code finds a hook's program by this PATH."""
    if (search_path := variables(settings).get("PATH")) is None:
        return False
    found = (os.path.join(folder, "nice") for folder in str(search_path).split(":"))
    first = next((each for each in found if os.path.isabs(each) and os.path.isfile(each)), None)
    return first is None or not real_path(first).startswith(_SYSTEM_FOLDERS)


def disarming_argument(arguments: list[str]) -> str | None:
    given = dict(options(arguments, TAKES_A_VALUE))  # Of a repeated flag, the last counts.
    for flag in _EARLY_FLAGS:
        if flag in itertools.takewhile("--".__ne__, arguments):
            return flag
    if "--restricted" in given:
        return "--restricted"
    if "user" not in map(str.strip, given.get("--setting-sources", "user").split(",")):
        return "--setting-sources without user"
    if found := flag_switches(parse(given.get("--settings", "")) or {}):
        return f"--settings with {show_path(found[0])}"
    managed = parse(given.get("--managed-settings", "")) or {}
    if found := policy_switches(managed):
        return f"--managed-settings with {show_path(found[0])}"
    return None


def off_switches(paths: Paths, claude_home: Path) -> OffSwitches:
    def watched(pattern: Path, scope: str) -> SwitchFile:
        objection = functools.partial(_objection, scope, paths.home, claude_home)
        return SwitchFile(pattern, scope == "user", objection)

    managed = [
        watched(folder / name, "managed")
        for folder in managed_folders(paths)
        for name in (MANAGED_FILE, f"{DROP_INS}/*.json")
    ]
    return OffSwitches.of(
        HARNESS,
        disarming_argument,
        watched(claude_home / HARNESS.hooks_file, "user"),
        watched(state_file(paths, claude_home), "state"),
        watched(PROJECT_FILE, "project"),
        watched(LOCAL_FILE, "project"),
        *managed,
        *(SwitchFile(file, False, lambda *_: "it sets Claude Code's policy") for file in mdm_files(paths)),
    )


def _objection(scope: str, home: Path, claude_home: Path, before: str | None, after: str) -> str | None:
    old = parse(before or "{}")
    new = parse(after)
    # Any other file takes a guard down with it only if it holds hooks.
    guarding = old is not None and (scope in ("user", "managed") or bool(old.get("hooks")))
    if new is None:
        return "it leaves the file invalid JSON, which Claude Code ignores" if guarding else None
    old = old or {}
    already = _switches(scope, home, claude_home, old)
    for switch in _switches(scope, home, claude_home, new):
        if switch not in already:
            return f"it sets {show_path(switch)}, which turns hooks off"
    if guarding and len(after.encode(errors="replace")) > MAX_BYTES:
        return "it makes the file too large for Claude Code to read"
    # A bad value costs a managed file only that key.
    if guarding and scope != "managed" and not certain_rejections(old):
        known = rejections(old)  # a word that only a later release has must not excuse other faults
        if reasons := [reason for reason in rejections(new) if reason not in known]:
            return f"Claude Code would reject the whole file: {reasons[0]}"
    if scope == "user" and (ours := own_entries(old, is_ours)) and own_entries(new, is_ours) != ours:
        return "it changes warden's own hooks"
    return None


def _switches(scope: str, home: Path, claude_home: Path, settings: Settings) -> list[tuple[str, ...]]:
    found = mode_switches(settings) if scope == "state" else user_switches(settings)
    if scope == "project":
        found = [switch for switch in found if switch[0] != "env"]
    elif moves_config(settings, claude_home):
        found.append(("env", CONFIG_DIR))
    if scope == "managed":
        found += policy_switches(settings)
    if moves_home(settings, home):
        found.append(("env", HOME))
    if hides_system_programs(settings):
        found.append(("env", "PATH"))
    if variables(settings).get(SHELL_PREFIX):
        found.append(("env", SHELL_PREFIX))
    return found
