"""Claude Code's plugins: which are installed and enabled, and where each keeps its hooks."""

import dataclasses
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rollback.links import real_path
from standing_orders import JsonDocument, ParseError
from standing_orders.document import lookup
from standing_orders.files import read_bytes
from warden.harnesses import settings_text
from warden.harnesses.claude.validation import rejections
from warden.harnesses.settings_text import Settings
from warden.inventory import tables
from warden.inventory.model import Fault, Found, Hook, Scope
from warden.inventory.sources import claude_mods, front_matter

MANIFEST, MARKETPLACE = Path(".claude-plugin/plugin.json"), Path(".claude-plugin/marketplace.json")
HOOKS_FILE = Path("hooks/hooks.json")

_UNREAD = ("hooks.json", ".claude-plugin/hooks.json", ".claude-plugin/hooks/hooks.json")
_IN_PLACE = "skills-dir"  # stands for the marketplace of a plugin that lies among the skills

Layers = Mapping[Path, Settings]


def installed(source: Hook, home: Path, layers: Layers) -> Found:
    """Those that the user has in every project, also if they are turned off."""
    store, said = _Store(home), _enablement(layers)
    everywhere = _enablement({file: each for file, each in layers.items() if not _is_a_projects(file, home)})
    names = [name for name in store.records if store.record(name, None)]
    names += [name for name, (_, is_on) in everywhere.items() if is_on]
    hooks = [hook for name in dict.fromkeys(names) for hook in store.hooks(source, name, said)]
    return Found([*hooks, *_among_skills(source, home, said)], store.files)


def of_project(source: Hook, home: Path, layers: Layers, *, anywhere: bool) -> Found:
    """Those that only this project turns on. For a repository by itself, those that it holds."""
    assert source.project
    store, said, folder = _Store(home), _enablement(layers), source.project / ".claude"
    hooks = [] if real_path(folder) == real_path(home) else list(_among_skills(source, folder, said))
    if anywhere:
        return Found([*hooks, *_offered(source, source.project)])
    everywhere = _enablement({file: each for file, each in layers.items() if not _is_a_projects(file, home)})
    for name in dict.fromkeys([*said, *store.records]):
        is_the_users = store.record(name, None) or everywhere.get(name, (home, False))[1]
        if not is_the_users and (store.record(name, source.project) or said.get(name, (home, False))[1]):
            hooks += store.hooks(source, name, said)
    return Found(hooks, store.files)


def plugin_hooks(source: Hook, name: str, root: Path, listing: tuple[Path, int] | None = None) -> list[Hook]:
    """`listing` is the plugin's place in a marketplace's file, where it can be given more hooks."""
    manifest = root / MANIFEST
    source = dataclasses.replace(source, scope=Scope.PLUGIN, plugin=name, plugin_root=root, file=manifest)
    source = dataclasses.replace(source, loaded_by=(*source.loaded_by, manifest))
    source = tables.hindered(source, *_manifest_faults(manifest))
    declared: list[tuple[Path, tuple[str | int, ...]]] = [(manifest, ())]
    declared += [(listing[0], ("plugins", listing[1]))] if listing else []
    files, hooks = {Path(real_path(root / HOOKS_FILE)): root / HOOKS_FILE}, []
    for file, under in declared:
        given = lookup(settings_text.read(file), (*under, "hooks"))
        here = dataclasses.replace(source, file=file)
        for item in given if isinstance(given, list) else [given]:
            if isinstance(item, dict):
                found = tables.hooks_in({"hooks": item}, here, under)
                hooks += found if item is given else [dataclasses.replace(hook, place=()) for hook in found]
            elif isinstance(item, str) and "\0" not in item:
                files.setdefault(Path(real_path(root / item)), root / item)
                if not os.path.exists(root / item):
                    detail = f"The hooks file that {file} names is missing, so its hooks never run."
                    hooks.append(tables.whole_file(here, Fault("plugin-broken", detail, "Put it back.")))
    for file in files.values():
        hooks += tables.read_hooks(dataclasses.replace(source, file=file), _rejections)
        hooks += claude_mods.approving(dataclasses.replace(source, file=file))
    hooks += front_matter.hooks_below(root, source)
    # A plugin for several harnesses may keep another one's hooks at its root.
    is_shared = any(each.name != MANIFEST.parent.name for each in root.glob(".*-plugin"))
    unread = [root / each for each in _UNREAD[is_shared or bool(hooks) :]]
    return [*hooks, *tables.unread_files(source, unread, hooks, f"Move it to {root / HOOKS_FILE}.")]


def _rejections(data: bytes, settings: Settings) -> list[str]:
    return [tables.HAS_BOM] if data.startswith(tables.BOM) else rejections({"hooks": settings.get("hooks")})


def _manifest_faults(manifest: Path) -> Iterator[Fault]:
    lead = "Claude Code does not load the plugin, so this never runs"
    try:
        given = JsonDocument.parse(read_bytes(manifest) or b"{}").get(["hooks"])
    except (OSError, ParseError) as error:
        yield Fault("plugin-broken", f"{lead}: {manifest} cannot be read ({error}).", "Correct that file.")
        return
    paths = [each for each in (given if isinstance(given, list) else [given]) if isinstance(each, str)]
    if not all(path.startswith("./") for path in paths):
        detail = f"{lead}: a path under `hooks` in {manifest} does not start with ./"
        yield Fault("plugin-broken", detail, "Write it as ./hooks/NAME.json.")


def _is_a_projects(file: Path, home: Path) -> bool:
    return file.parent.name == ".claude" and file != home / "settings.json"


def _enablement(layers: Layers) -> dict[str, tuple[Path, bool]]:
    """For each plugin, the file that has the last word, and that word."""
    said = ((file, each.get("enabledPlugins")) for file, each in layers.items())
    return {
        name: (file, is_on is not False)
        for file, table in said
        if isinstance(table, dict)
        for name, is_on in table.items()
    }


def _disabled(source: Hook, why: str, *, chosen: bool = True) -> Hook:
    fix = "If you want it, enable the plugin in /plugin. If not, uninstall it there."
    return tables.hindered(source, tables.plugin_disabled(why, fix, chosen=chosen))


def _among_skills(source: Hook, folder: Path, said: Mapping[str, tuple[Path, bool]]) -> Iterator[Hook]:
    for manifest in sorted(folder.glob(f"skills/*/{MANIFEST}")):
        name = f"{settings_text.read(manifest).get('name', manifest.parents[1].name)}@{_IN_PLACE}"
        file, is_on = said.get(name, (folder, True))
        each = source if is_on else _disabled(source, f"{file} disables its plugin")
        yield from plugin_hooks(each, name, manifest.parents[1])


def _listed(marketplace: Path) -> dict[str, tuple[Path | None, int]]:
    """Each plugin's folder, if the marketplace itself holds it, and its place in the list."""
    content, found = settings_text.read(marketplace / MARKETPLACE), {}
    plugins, base = content.get("plugins"), lookup(content, ["metadata", "pluginRoot"], ".")
    for index, entry in enumerate(plugins if isinstance(plugins, list) else ()):
        where, root = lookup(entry, ["source"]), None
        if isinstance(where, str) and "\0" not in f"{where}{base}":
            root = Path(os.path.normpath(marketplace / ("." if where.startswith(".") else str(base)) / where))
        found[str(lookup(entry, ["name"]))] = root, index
    return found


def _offered(source: Hook, folder: Path) -> Iterator[Hook]:
    """The plugin that a folder is, and those of the marketplace that it is."""
    roots = set()
    for name, (root, index) in _listed(folder).items():
        if root and root.is_relative_to(folder):
            roots.add(root)
            yield from plugin_hooks(source, name, root, (folder / MARKETPLACE, index))
    for root in (folder, *(each.parents[1] for each in sorted(folder.glob(f"plugins/*/{MANIFEST}")))):
        if root not in roots and (os.path.exists(root / MANIFEST) or _is_bare_plugin(root)):
            yield from plugin_hooks(
                source, str(settings_text.read(root / MANIFEST).get("name", root.name)), root
            )


def _is_bare_plugin(root: Path) -> bool:
    """The manifest is optional."""
    return "CLAUDE_PLUGIN_ROOT" in str(settings_text.read(root / HOOKS_FILE))


class _Store:
    """Claude Code's records of what is installed, and from where."""

    def __init__(self, home: Path) -> None:
        self.files = [
            home / "plugins" / name for name in ("installed_plugins.json", "known_marketplaces.json")
        ]
        records = settings_text.read(self.files[0]).get("plugins")
        self.records: dict[str, Any] = records if isinstance(records, dict) else {}
        self._marketplaces = settings_text.read(self.files[1])
        self._listings: dict[Path, dict[str, tuple[Path | None, int]]] = {}

    def record(self, name: str, project: Path | None) -> Settings | None:
        """That of an install for this project, or with none, for every project."""
        found = self.records.get(name)
        for record in found if isinstance(found, list) else [found]:
            where = lookup(record, ["projectPath"])
            if isinstance(record, dict) and (
                where in (str(project), real_path(project)) if project else not where
            ):
                return record
        return None

    def hooks(self, source: Hook, name: str, said: Mapping[str, tuple[Path, bool]]) -> list[Hook]:
        plugin, _, market = name.rpartition("@")
        if market in (_IN_PLACE, "builtin", "synced", "inline"):
            return []
        source = dataclasses.replace(source, loaded_by=(*source.loaded_by, *self.files))
        record = self.record(name, source.project) or lookup(self.records, [name, 0])
        root, location = (
            _path(each)
            for each in (
                lookup(record, ["installPath"]),
                lookup(self._marketplaces, [market, "installLocation"]),
            )
        )
        if location and location not in self._listings:
            self._listings[location] = _listed(location)
        original, index = self._listings[location].get(plugin, (None, -1)) if location else (None, -1)
        listing = (location / MARKETPLACE, index) if location and index >= 0 else None
        if lookup(self._marketplaces, [market, "source", "source"]) == "directory":
            root = original or root  # it is loaded in place, whatever the cache holds
        self.files += [root / HOOKS_FILE] if root else []
        is_on = said[name][1] if name in said else False
        if not is_on:
            why = (
                f"{said[name][0]} disables its plugin"
                if name in said
                else "enabledPlugins does not list its plugin"
            )
            return (
                plugin_hooks(_disabled(source, why, chosen=name in said), name, root, listing) if root else []
            )
        fix = "Install the plugin again, in /plugin."
        if not (root and os.path.isdir(root)):
            fault = Fault(
                "plugin-missing",
                "The plugin is enabled but its files are not there, so no hook of it runs.",
                fix,
            )
            if original and os.path.isdir(original):  # the marketplace's copy shows which hooks are lost
                return plugin_hooks(tables.hindered(source, fault), name, original, listing)
            gone = dataclasses.replace(source, scope=Scope.PLUGIN, plugin=name, file=root or said[name][0])
            return [tables.whole_file(gone, fault)] if root else []
        if self._marketplaces and market not in self._marketplaces:
            detail = f"The plugin's marketplace is not in {self.files[1]}, so this never runs."
            source = tables.hindered(
                source, Fault("plugin-missing", detail, "Add the marketplace again, in /plugin.")
            )
        return plugin_hooks(source, name, root, listing)


def _path(value: Any) -> Path | None:
    return Path(value) if isinstance(value, str) and os.path.isabs(value) and "\0" not in value else None
