"""Qwen Code's hooks, in its settings and its extensions."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path

from rollback.links import real_path
from standing_orders.json5_document import JsoncDocument
from warden.harnesses import versions
from warden.harnesses.qwen import loadability, switches
from warden.harnesses.settings_text import read
from warden.inventory import tables
from warden.inventory.model import Found, Hook, Machine, Scope
from warden.inventory.sources.gemini import is_disabled
from warden.state.installation import Site


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    home, hooks = Path(site.home), list[Hook]()
    user = dataclasses.replace(_source(machine, site, project), site=site.id)
    for file in switches.layers(machine.paths, home):
        managed = dataclasses.replace(user, scope=Scope.MANAGED, file=file, site="")
        hooks += tables.read_hooks(user if file == user.file else managed, syntax=JsoncDocument)
    enablement = home / "extensions/extension-enablement.json"
    fix = "If you want it, run `qwen extensions enable` with its name."
    off = tables.plugin_disabled(f"{enablement} disables its extension", fix)
    for folder in sorted(filter(os.path.isdir, home.glob("extensions/*"))):
        for hook in _in_extension(user, folder):
            is_off = is_disabled(enablement, hook.plugin, project or machine.paths.home)
            hooks.append(tables.hindered(hook, off) if is_off else hook)
    looked_at = [*user.loaded_by, enablement.parent, enablement]
    return Found(list(map(tables.with_own_variables, hooks)), looked_at)


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    file = project / switches.PROJECT_FILE
    if real_path(file.parent) == real_path(site.home):
        return Found()
    source = dataclasses.replace(
        _source(machine, site, project), scope=Scope.PROJECT, file=file, project=project
    )
    return Found(
        list(map(tables.with_own_variables, tables.read_hooks(source, syntax=JsoncDocument))), [file]
    )


def _source(machine: Machine, site: Site, project: Path | None) -> Hook:
    """The user's settings, under the switches that hold in this project."""
    home = Path(site.home)
    found = [
        (what, file)
        for what, file in loadability.switched_off(machine.paths, home, project)
        if not machine.anywhere or (project and file.is_relative_to(project))
    ]
    return Hook(
        "",
        "qwen",
        Scope.USER,
        home / "settings.json",
        version=versions.installed(Path(site.program) if site.program else None, "@qwen-code/qwen-code"),
        obstacles=tuple(tables.turned_off(*each) for each in found),
        loaded_by=tuple(loadability.files(machine.paths, home, project)),
    )


def _in_extension(user: Hook, folder: Path) -> Iterator[Hook]:
    origin = read(folder / ".qwen-extension-install.json")
    root = Path(str(origin.get("source")).replace("\0", "")) if origin.get("type") == "link" else folder
    manifest = read(file := root / "qwen-extension.json")
    if not isinstance(given := manifest.get("hooks"), dict):
        named = root / str(given).replace("\0", "")
        file = named if isinstance(given, str) and os.path.exists(named) else root / "hooks/hooks.json"
    name = str(manifest.get("name", root.name))
    source = dataclasses.replace(user, scope=Scope.PLUGIN, plugin=name, plugin_root=root, file=file)
    settings = read(file)
    is_bare = settings and "hooks" not in settings  # its events may stand at the top
    yield from tables.hooks_in({"hooks": settings}, source) if is_bare else tables.read_hooks(source)
