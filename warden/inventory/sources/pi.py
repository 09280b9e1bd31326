"""Pi's extensions: those that it finds in an `extensions` folder, and those that its settings list."""

import dataclasses
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from standing_orders.document import lookup
from warden.harnesses import settings_text
from warden.harnesses.pi import switches
from warden.harnesses.pi.descriptor import HARNESS
from warden.harnesses.pi.paths import expanded
from warden.harnesses.settings_text import text_of
from warden.inventory import tables
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.inventory.sources import javascript_plugins
from warden.state.installation import Site

_IGNORE_FILES = (".gitignore", ".ignore", ".fdignore")
_TAKES = re.compile(r"""\bpi\.on\(\s*["'`]([\w.:-]+)["'`]""")

_IGNORED = Fault(
    "answer-shape",
    "Its refusal has no `block: true`, so Pi runs the call.",
    "Return { block: true, reason }.",
)
_NO_SUCH_EVENT = Fault(
    "event", "Pi has no event of this name, so this never runs.", "Take an event such as `tool_call`."
)


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    home = Path(site.home)
    return _found(machine, site, Hook("", HARNESS.name, Scope.PLUGIN, home, site=site.id), home)


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    source = Hook("", HARNESS.name, Scope.PLUGIN, project, project=project)
    return _found(machine, site, source, project / HARNESS.project_folder)


def _found(machine: Machine, site: Site, source: Hook, base: Path) -> Found:
    if not javascript_plugins.is_in_use(machine, site, base):
        return Found()
    folder, file = base / switches.KEY, base / switches.SETTINGS_FILE
    settings, home = settings_text.read(file), str(machine.paths.home)
    source = dataclasses.replace(source, loaded_by=(file,))
    plain = [
        expanded(each.replace("\0", ""), home)
        for each in map(str, switches.listed(settings))
        if not (switches.is_pattern(each) or each.startswith("builtin:"))
    ]
    # What a repository lists outside itself is for one machine.
    named = [
        Path(os.path.normpath(base / each))
        for each in plain
        if not (machine.anywhere and os.path.isabs(each))
    ]
    listed = [
        each
        for path in named
        for each in ((_entries(path) or _within(path)) if os.path.isdir(path) else [path])
    ]
    loaded = list(dict.fromkeys([*listed, *_entries(folder), *_within(folder)]))
    hooks: list[Hook] = []
    for each in loaded:
        faults = [] if each in listed else list(_hidden(each, folder))
        if switches.is_excluded(each, settings, base, machine.paths):
            faults = [tables.plugin_disabled(f"{file} excludes it", "Enable it with `pi config`.")]
        hooks += javascript_plugins.hooks_of(
            tables.hindered(source, *faults), each, _events, "Pi does not start"
        )
    hooks += javascript_plugins.unread(source, folder, loaded, _events)
    for package in switches.listed(settings, "packages"):
        spec = str(lookup(package, ["source"]) or package)
        hooks.append(javascript_plugins.packaged(dataclasses.replace(source, file=file), spec))
    return Found(hooks, [file, folder, *(folder / name for name in _IGNORE_FILES)])


def _entries(folder: Path) -> list[Path]:
    """If the folder is itself one extension."""
    declared = lookup(settings_text.read(folder / "package.json"), ["pi", switches.KEY])
    files = [
        folder / str(each).replace("\0", "") for each in (declared if isinstance(declared, list) else ())
    ]
    indexes = [file for file in (folder / "index.ts", folder / "index.js") if os.path.exists(file)]
    return [file for file in files if os.path.exists(file)] or indexes[:1]


def _within(folder: Path) -> list[Path]:
    found = (each for each in sorted(folder.glob("[!.]*")) if each.name != "node_modules")
    return [
        file
        for each in found
        for file in (
            _entries(each) if os.path.isdir(each) else [each] * (each.suffix in javascript_plugins.ENDINGS)
        )
    ]


def _hidden(file: Path, folder: Path) -> Iterator[Fault]:
    """Why Pi does not come upon a file in its `extensions` folder."""
    fix = f"List it under `{switches.KEY}` in {switches.SETTINGS_FILE}."
    if entries := _entries(folder):
        if file not in entries and not javascript_plugins.is_named_by(file, [*entries, *_within(folder)]):
            yield Fault(
                "unread-file", f"Pi loads only {entries[0]} from that folder, so this never runs.", fix
            )
        return
    top, ignoring = file.relative_to(folder).parts[0], None
    for name in _IGNORE_FILES:
        for line in text_of(folder / name).splitlines():
            pattern = line.rstrip().removeprefix("!").removeprefix("/").removeprefix("**/")
            if fnmatch(top, pattern) or (
                file.parent != folder and fnmatch(f"{top}/", pattern) and pattern[-1] == "/"
            ):
                ignoring = None if line.startswith("!") else folder / name
    if ignoring:
        yield tables.turned_off("A line", ignoring, fix)


def _events(code: str, stands_alone: bool) -> Iterator[tuple[str, list[Fault]]]:
    never_blocks = stands_alone and not re.search(r"""\bblock(?:\s*[,}]|["']?\s*:)|\bthrow\b""", code)
    is_ignored = never_blocks and javascript_plugins.RETURNS_A_DENIAL.search(code)
    for event in dict.fromkeys(_TAKES.findall(code)):
        if not re.fullmatch(r"[a-z_]+", event):  # no release has spelt one in any other way
            yield event, [_NO_SUCH_EVENT]
        else:
            yield event, [_IGNORED] if event == "tool_call" and is_ignored else []
