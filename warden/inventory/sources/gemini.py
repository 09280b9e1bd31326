"""Gemini CLI's hooks, in its settings and its extensions."""

import dataclasses
import fnmatch
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback.links import real_path
from standing_orders.document import JsonPath, lookup, show_path
from standing_orders.json5_document import JsoncDocument
from warden.harnesses import settings_text, versions
from warden.harnesses.gemini import loadability, switches
from warden.inventory import tables
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.state.installation import Site

_MANIFEST = "gemini-extension.json"
_UNREAD = ("hooks.json", "hooks/hooks.json")


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    session, home = _Session(machine, site, project), Path(site.home)
    user = session.source(Scope.USER, home / switches.SETTINGS_FILE, site=site.id)
    hooks = tables.read_hooks(user, syntax=JsoncDocument)
    for file in (file for file in loadability.settings_files(machine.paths, home) if file != user.file):
        source = session.source(Scope.MANAGED, file)
        if loadability.anyone_may_write(file):
            detail = f"Anyone may write {file}, so Gemini CLI skips it and this never runs."
            source = tables.hindered(source, Fault("rejected", detail, "Take that permission away."))
        hooks += tables.read_hooks(source, syntax=JsoncDocument)
    looked_at = [home / "extensions", *(home / name for name in _UNREAD)]
    for folder in sorted(each for each in home.glob("extensions/*") if os.path.isdir(each)):
        origin = settings_text.read(folder / switches.ORIGIN_FILE)
        root = Path(str(origin.get("source")).replace("\0", "")) if origin.get("type") == "link" else folder
        looked_at.append(root / "hooks/hooks.json")
        hooks += _extension_hooks(user, root)
    hooks += tables.unread_files(user, [home / name for name in _UNREAD], hooks, f"Move it to {user.file}.")
    return Found(list(map(session.settled, hooks)), [*session.files, *looked_at])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    session, file = _Session(machine, site, project), project / switches.PROJECT_FILE
    if real_path(file.parent) == real_path(site.home):
        return Found()
    source = session.source(Scope.PROJECT, file, project=project)
    unread = [file.parent / name for name in _UNREAD]
    hooks = tables.read_hooks(source, syntax=JsoncDocument)
    if machine.anywhere and os.path.exists(project / _MANIFEST):
        hooks += _extension_hooks(source, project)
    hooks += tables.unread_files(source, unread, hooks, f"Move it to {file}.")
    return Found(list(map(session.settled, hooks)), [file, *unread])


def _extension_hooks(source: Hook, root: Path) -> list[Hook]:
    manifest = settings_text.read(root / _MANIFEST)
    name, loaded_by = str(manifest.get("name", root.name)), (*source.loaded_by, root / _MANIFEST)
    source = dataclasses.replace(
        source, scope=Scope.PLUGIN, plugin=name, plugin_root=root, loaded_by=loaded_by
    )
    if not (manifest.get("name") and manifest.get("version")):
        detail = f"{root / _MANIFEST} gives no name and version, so this is never loaded."
        source = tables.hindered(
            source, Fault("plugin-broken", detail, "Correct that file, or install it again.")
        )
    source = dataclasses.replace(source, file=root / "hooks/hooks.json")
    return tables.read_hooks(source, lambda data, _: [tables.HAS_BOM] * data.startswith(tables.BOM))


class _Session:
    def __init__(self, machine: Machine, site: Site, project: Path | None) -> None:
        home = Path(site.home)
        self._version = versions.installed(Path(site.program) if site.program else None, "@google/gemini-cli")
        self._trust_file, self._enablement = home / loadability.TRUST_FILE, switches.enablement_file(home)
        self._folder = project or machine.paths.home
        self._is_distrusted = bool(project and loadability.is_distrusted(home, project))
        own = [project / switches.PROJECT_FILE] if project and not self._is_distrusted else []
        files = loadability.settings_files(machine.paths, home, *own)
        self.files = (*files, self._trust_file, self._enablement)
        heeded = (
            file
            for file in files
            if file.parent == home or file in own or not loadability.anyone_may_write(file)
        )
        self._layers = {file: settings_text.read(file, JsoncDocument) for file in heeded}

    def source(self, scope: Scope, file: Path, site: str = "", project: Path | None = None) -> Hook:
        return Hook(
            "", "gemini", scope, file, site=site, project=project, version=self._version, loaded_by=self.files
        )

    def settled(self, hook: Hook) -> Hook:
        return tables.hindered(hook, *self._switches(hook))

    def _last(self, path: JsonPath) -> tuple[Path, Any] | None:
        said = [
            (file, found) for file, each in self._layers.items() if (found := lookup(each, path)) is not None
        ]
        return said[-1] if said else None

    def _switches(self, hook: Hook) -> Iterator[Fault]:
        if (said := self._last(switches.ENABLED)) and switches.all_hooks_off(self._layers[said[0]]):
            yield tables.turned_off(show_path(switches.ENABLED), said[0])
        name = hook.handler.get("name") or hook.handler.get("command")
        for file, settings in self._layers.items():
            if isinstance(names := lookup(settings, ["hooksConfig", "disabled"]), list) and name in names:
                yield tables.turned_off(
                    "hooksConfig.disabled", file, "Enable it again in Gemini CLI's /hooks."
                )
        heeds_trust = (self._last(["security", "folderTrust", "enabled"]) or (None, True))[1]
        if self._is_distrusted and heeds_trust and not hook.plugin:
            detail = f"{self._trust_file} distrusts this folder, so here this never runs."
            yield Fault("untrusted", detail, "Trust the folder, in Gemini CLI's /permissions.")
        if hook.plugin and is_disabled(self._enablement, hook.plugin, self._folder):
            fix = "If you want it, run `gemini extensions enable` with its name."
            yield tables.plugin_disabled(f"{self._enablement} disables its extension", fix)


def is_disabled(enablement: Path, extension: str, folder: Path) -> bool:
    """The last rule that covers the folder decides."""
    rules = lookup(settings_text.read(enablement), [extension, "overrides"])
    covering = [
        rule
        for rule in map(str, rules if isinstance(rules, list) else ())
        if fnmatch.fnmatchcase(f"{folder}/", rule.removeprefix("!").replace("[", "[[]"))
    ]
    return bool(covering) and covering[-1].startswith("!")
