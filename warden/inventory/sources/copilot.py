"""Copilot CLI's hooks, in hook files, settings and plugins. Not those that it reads from Claude Code's."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from standing_orders.document import lookup
from standing_orders.json5_document import JsoncDocument
from warden.harnesses import versions
from warden.harnesses.copilot import switches
from warden.harnesses.copilot.descriptor import DISABLE_ALL
from warden.harnesses.settings_text import Settings, read
from warden.inventory import tables
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.state.installation import Site

_POLICIES = "etc/github-copilot/policy.d"
_MANIFESTS = [f"{folder}plugin.json" for folder in (".plugin/", "", ".github/plugin/", ".claude-plugin/")]


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    home, policies = Path(site.home), machine.paths.system_root / _POLICIES
    user = _source(site, Scope.USER, home / switches.SETTINGS_FILE, site.id)
    hooks = [*_in_folder(user, home / "hooks"), *tables.read_hooks(user, syntax=JsoncDocument)]
    hooks = _settled([*hooks, *_in_plugins(user, home)], project)
    hooks += _settled(_in_folder(_source(site, Scope.MANAGED, policies), policies), None)
    looked_at = [user.file, home / "config.json", *_with_files(home / "hooks"), *_with_files(policies)]
    return Found(hooks, looked_at)


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    folder, files = project / ".github/hooks", [project / name for name in switches.OWN_PROJECT_FILES]
    source = _source(site, Scope.PROJECT, folder, project=project)
    hooks = list(_in_folder(source, folder))
    for file, scope in zip(files, (Scope.PROJECT, Scope.LOCAL), strict=True):
        hooks += tables.read_hooks(dataclasses.replace(source, file=file, scope=scope), syntax=JsoncDocument)
    return Found(_settled(hooks, project), [*files, *_with_files(folder)])


def _source(site: Site, scope: Scope, file: Path, site_id: str = "", project: Path | None = None) -> Hook:
    version = versions.installed(Path(site.program) if site.program else None, "@github/copilot")
    return Hook("", "copilot", scope, file, site=site_id, project=project, version=version)


def _with_files(folder: Path) -> list[Path]:
    return [folder, *sorted(folder.glob("*.json"))]


def _in_folder(source: Hook, folder: Path) -> Iterator[Hook]:
    for file in _with_files(folder)[1:]:
        yield from _in_file(source, file)


def _in_file(source: Hook, file: Path) -> list[Hook]:
    source = dataclasses.replace(source, file=file)
    if switches.in_settings(read(file)):
        source = tables.hindered(
            source, dataclasses.replace(tables.turned_off(DISABLE_ALL, file), chosen=True)
        )
    if source.scope is Scope.MANAGED and os.path.exists(file) and file.stat().st_mode & 0o022:
        detail = f"Others may write {file}, so Copilot CLI skips it and this never runs."
        source = tables.hindered(source, Fault("rejected", detail, "Take that permission away."))
    return tables.read_hooks(source, _rejections)


def _rejections(data: bytes, settings: Settings) -> list[str]:
    other_version = [versions.UnknownWord("its version is not 1")] * (settings.get("version", 1) != 1)
    return [*[tables.HAS_BOM] * data.startswith(tables.BOM), *other_version]


def _in_plugins(user: Hook, home: Path) -> Iterator[Hook]:
    record, settings = home / "config.json", read(user.file, JsoncDocument)
    listed = read(record, JsoncDocument).get("installedPlugins")
    for plugin in (each for each in (listed if isinstance(listed, list) else ()) if isinstance(each, dict)):
        root = Path(str(plugin.get("cache_path")).replace("\0", ""))
        name = "@".join(str(plugin[key]) for key in ("name", "marketplace") if plugin.get(key))
        source = dataclasses.replace(
            user, scope=Scope.PLUGIN, plugin=name, plugin_root=root, loaded_by=(record, user.file)
        )
        if not lookup(settings, ["enabledPlugins", name], plugin.get("enabled", True)):
            fix = "If you want it, run `copilot plugin enable` with its name."
            source = tables.hindered(source, tables.plugin_disabled("Its plugin is disabled", fix))
        manifest = next(filter(os.path.isfile, (root / each for each in _MANIFESTS)), root / "plugin.json")
        given = read(manifest).get("hooks")
        named = [given.replace("\0", "")] if isinstance(given, str) else ["hooks.json", "hooks/hooks.json"]
        files = [manifest] if isinstance(given, dict) else [root / each for each in named]
        for file in list(filter(os.path.exists, files))[:1]:
            yield from tables.read_hooks(dataclasses.replace(source, file=file))


def _settled(hooks: Iterable[Hook], project: Path | None) -> list[Hook]:
    """With the project's off switch, and with each entry's own folder and variables."""
    files = [project / name for name in switches.PROJECT_FILES] if project else []
    off = [tables.turned_off(DISABLE_ALL, f) for f in files if switches.in_settings(read(f, JsoncDocument))]
    settled = []
    for hook in hooks:
        folder = str(hook.handler.get("cwd") or "").replace("\0", "")
        runs_in = hook.plugin_root or (hook.project and folder and hook.project / folder) or None
        placed = dataclasses.replace(hook, runs_in=runs_in, loaded_by=(*hook.loaded_by, *files))
        settled.append(tables.hindered(tables.with_own_variables(placed), *off))
    return settled
