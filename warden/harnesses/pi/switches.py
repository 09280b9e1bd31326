"""The settings and flags that turn warden's Pi extension off.

warden lists the extension in the user's settings, so an ignore file or an `index.ts` beside it hides nothing.
"""

import functools
import os
import re
from pathlib import Path
from typing import Any

from standing_orders.document import JsonPath, lookup, show_path
from warden.base.paths import Paths
from warden.harnesses.command_line import options
from warden.harnesses.pi.descriptor import HARNESS, PLUGIN_FILE
from warden.harnesses.pi.paths import expanded
from warden.harnesses.settings_text import Settings, parse
from warden.model.off_switches import OffSwitches, SwitchFile

SETTINGS_FILE = "settings.json"
PROJECT_FILE = Path(HARNESS.project_folder, SETTINGS_FILE)
KEY = "extensions"
# The first loads the file whatever lies beside it. The second overrules a pattern such as `!*.js`.
OWN_ENTRIES = (PLUGIN_FILE, f"+{PLUGIN_FILE}")

_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    return OffSwitches.of(
        HARNESS,
        functools.partial(_disarming_argument, paths, home),
        SwitchFile(home / PLUGIN_FILE, True, lambda *_: "it is warden's extension"),
        SwitchFile(home / SETTINGS_FILE, True, functools.partial(_users_objection, paths, home)),
        SwitchFile(PROJECT_FILE, False, functools.partial(_projects_objection, paths, home)),
    )


def listed(settings: Settings, key: str = KEY) -> list[Any]:
    return found if isinstance(found := settings.get(key), list) else []


def is_pattern(entry: str) -> bool:
    return entry.startswith(("!", "+", "-")) or "*" in entry or "?" in entry


def is_excluded(file: Path, settings: Settings, base: Path, paths: Paths) -> bool:
    """`-path` outranks `+path`, which outranks `!pattern`. `base` is the folder of the settings."""
    signs = {str(each)[:1] for each in listed(settings) if _names(str(each), file, base, paths)}
    return "-" in signs or ("!" in signs and "+" not in signs)


def users_switches(paths: Paths, home: Path, settings: Settings) -> list[JsonPath]:
    """The entries in the user's settings that turn the extension off in spite of warden's own."""
    file = home / PLUGIN_FILE
    found: list[JsonPath] = [
        (KEY, at)
        for at, each in enumerate(listed(settings))
        if str(each).startswith("-") and _names(str(each), file, home, paths)
    ]
    return found + _filtering_packages(paths, home, settings)


def projects_switches(paths: Paths, home: Path, settings: Settings) -> list[JsonPath]:
    """A project's patterns count only for the files that it lists itself, and then outrank the user's."""
    entries = [str(each) for each in listed(settings)]
    is_taken_over = any(not is_pattern(each) and _holds_it(each, paths, home) for each in entries)
    patterns = (at for at, each in enumerate(entries) if is_pattern(each) and not each.startswith("+"))
    found: list[JsonPath] = [(KEY, at) for at in patterns if is_taken_over]
    return found + _filtering_packages(paths, home, settings)


def _filtering_packages(paths: Paths, home: Path, settings: Settings) -> list[JsonPath]:
    return [
        ("packages", at)
        for at, each in enumerate(listed(settings, "packages"))
        if lookup(each, [KEY]) is not None and _holds_it(str(lookup(each, ["source"])), paths, home)
    ]


def _holds_it(entry: str, paths: Paths, home: Path) -> bool:
    """Whether it is the extension or a folder above it. A path that climbs is known by its end."""
    path, file = os.path.normpath(expanded(entry.strip(), str(paths.home))), home / PLUGIN_FILE
    end = path.rpartition("../")[2] if path.startswith("../") and path.count("/") > path.count("../") else ""
    return any(
        path == str(each) or (end and str(each).endswith(f"/{end}")) for each in (file, file.parent, home)
    )


def _names(entry: str, file: Path, base: Path, paths: Paths) -> bool:
    """Whether an entry with a sign before it is about this file."""
    names, text = (os.path.relpath(file, base), str(file)), expanded(entry[1:], str(paths.home))
    if not entry.startswith("!"):
        return entry.startswith(("+", "-")) and text.removeprefix("./") in names
    parts = re.split(r"(\*\*/|\*+|\?)", text[:500])
    pattern = "".join(_GLOB_PARTS.get(part) or re.escape(part) for part in parts)
    return len(parts) < 12 and any(re.fullmatch(pattern, name) for name in (*names, file.name))


def _users_objection(paths: Paths, home: Path, before: str | None, after: str) -> str | None:
    old, new = parse(before or "{}") or {}, parse(after) or {}
    if any(each in listed(old) and each not in listed(new) for each in OWN_ENTRIES):
        return f"it takes warden's extension out of `{KEY}`"
    return _added(users_switches(paths, home, old), users_switches(paths, home, new))


def _projects_objection(paths: Paths, home: Path, before: str | None, after: str) -> str | None:
    old, new = (projects_switches(paths, home, parse(text) or {}) for text in (before or "{}", after))
    return _added(old, new)


def _added(old: list[JsonPath], new: list[JsonPath]) -> str | None:
    return f"{show_path(new[-1])} would turn warden's extension off" if len(new) > len(old) else None


def _disarming_argument(paths: Paths, home: Path, arguments: list[str]) -> str | None:
    if arguments[:1] and arguments[0] in HARNESS.subcommands.split():
        return None
    given = list(options(arguments, ("--agent-dir", "-e", "--extension")))
    named = [(flag, os.path.normpath(expanded(value, str(paths.home)))) for flag, value in given]
    if any(flag in ("-e", "--extension") and path == str(home / PLUGIN_FILE) for flag, path in named):
        return None
    for flag, path in named:
        is_unwired = flag == "--agent-dir" and not os.path.exists(os.path.join(path, PLUGIN_FILE))
        if is_unwired or flag in ("-ne", "--no-extensions"):
            return flag
    return None
