"""Codex's hooks, in its layers of config and in plugins, and whether each is trusted."""

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path

from rollback.links import real_path
from standing_orders.document import lookup
from standing_orders.toml_document import TomlDocument
from warden.harnesses import settings_text, versions
from warden.harnesses.codex import loadability, switches, trust
from warden.harnesses.codex.descriptor import CONFIG_FILE, HOOKS_FILE, MANAGED_ONLY
from warden.harnesses.codex.validation import EVENTS, rejections
from warden.inventory import tables
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.state.installation import Site

_MANIFESTS = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json")
_UNREAD = ("hooks/hooks.json", "settings.json")
_REVIEW = "Start Codex, type /hooks, and trust it there."


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    session, home = _Session(machine, site, project), Path(site.home)
    user, system = session.source(Scope.USER, site=site.id), switches.system_files(machine.paths)
    own, managed = [home / HOOKS_FILE, home / CONFIG_FILE], [system[0].with_name(HOOKS_FILE), *system]
    hooks = [hook for file in own for hook in _read(user, file)]
    hooks += [hook for file in managed for hook in _read(session.source(Scope.MANAGED), file)]
    plugins, unread = session.config.get("plugins"), [home / name for name in _UNREAD]
    for name, settings in plugins.items() if isinstance(plugins, dict) else ():
        plugin, _, market = name.rpartition("@")
        source = user
        if lookup(settings, ["enabled"]) is False:
            why = f"{home / CONFIG_FILE} disables its plugin"
            source = tables.hindered(user, tables.plugin_disabled(why, "Enable or remove it, in /plugins."))
        if root := _active_version(home / "plugins/cache" / market / plugin):
            own.append(root.parent)
            hooks += _plugin_hooks(source, name, root)
    hooks = list(map(session.settled, hooks))
    hooks += tables.unread_files(user, unread, hooks, f"Move it to {home / HOOKS_FILE}.")
    return Found(hooks, [*own, *managed, *unread])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    session = _Session(machine, site, project)
    source = session.source(Scope.PROJECT, project=project)
    files = [file.with_name(name) for file in session.project_files for name in (HOOKS_FILE, CONFIG_FILE)]
    hooks = [hook for file in files for hook in _read(source, file)]
    if machine.anywhere:
        for manifest in (*project.glob(_MANIFESTS[0]), *sorted(project.glob(f"plugins/*/{_MANIFESTS[0]}"))):
            hooks += _plugin_hooks(source, manifest.parents[1].name, manifest.parents[1])
    hooks = list(map(session.settled, hooks))
    unread = [file.parent / name for file in session.project_files for name in _UNREAD]
    hooks += tables.unread_files(source, unread, hooks, f"Move it to {project / '.codex' / HOOKS_FILE}.")
    return Found(hooks, [*files, *unread])


def _read(source: Hook, file: Path) -> list[Hook]:
    source = dataclasses.replace(source, file=file)
    if file.suffix == ".toml":
        return tables.read_hooks(source, syntax=TomlDocument)
    return tables.read_hooks(source, lambda data, _: rejections(data))


def _active_version(folder: Path) -> Path | None:
    found = [each for each in folder.glob("*") if os.path.isdir(each)]
    return max(
        found,
        key=lambda each: (each.name == "local", versions.parse(each.name) or (), each.name),
        default=None,
    )


def _plugin_hooks(source: Hook, name: str, root: Path) -> Iterator[Hook]:
    """Unlike Claude Code, Codex reads the usual file only if the manifest names no other."""
    manifest = next((root / each for each in _MANIFESTS if os.path.exists(root / each)), root / _MANIFESTS[0])
    source = dataclasses.replace(source, scope=Scope.PLUGIN, plugin=name, plugin_root=root, file=manifest)
    given = settings_text.read(manifest).get("hooks", "hooks/hooks.json")
    for index, item in enumerate(given if isinstance(given, list) else [given]):
        if isinstance(item, dict):
            yield from tables.hooks_in(item, source, ("hooks", index) if item is not given else ("hooks",))
        elif isinstance(item, str) and "\0" not in item:
            yield from _read(source, root / item)


class _Session:
    def __init__(self, machine: Machine, site: Site, project: Path | None) -> None:
        home = Path(site.home)
        defaults, *overriding = switches.system_files(machine.paths)
        self.project_files = loadability.project_files(home, project) if project else []
        if machine.anywhere:
            self.project_files = self.project_files[-1:]
        self._files = (defaults, home / CONFIG_FILE, *self.project_files, *overriding)
        self._layers = {file: settings_text.read(file, TomlDocument) for file in self._files}
        self.config = self._layers[home / CONFIG_FILE]
        self._version = loadability.installed_version(Path(site.program) if site.program else None)
        # Someone who has never used Codex has had nothing to trust.
        self._is_used = not machine.anywhere and os.path.exists(home)
        # A linked worktree shares the trust of the checkout that it was made from.
        self._is_worktree = any(os.path.isfile(file.parents[1] / ".git") for file in self.project_files)
        self._is_distrusted = bool(
            project
            and self._is_used
            and not (self._is_worktree or loadability.is_trusted(self.config, project))
        )

    def source(self, scope: Scope, site: str = "", project: Path | None = None) -> Hook:
        return Hook(
            "",
            "codex",
            scope,
            Path(),
            site=site,
            project=project,
            version=self._version,
            loaded_by=self._files,
        )

    def settled(self, hook: Hook) -> Hook:
        hook = tables.hindered(hook, *self._switches(hook))
        return hook if hook.obstacles or not self._is_used else tables.hindered(hook, *self._trust(hook))

    def _switches(self, hook: Hook) -> Iterator[Fault]:
        files = [file for file in self._files if not (self._is_distrusted and file in self.project_files)]
        said = [(file, *found) for file in files if (found := switches.feature(self._layers[file]))]
        if said and not said[-1][2]:
            yield tables.turned_off(f"{said[-1][1]} = false", said[-1][0])
        if hook.scope is not Scope.MANAGED and self._layers[self._files[-1]].get(MANAGED_ONLY) is True:
            yield tables.turned_off(MANAGED_ONLY, self._files[-1], "Ask whoever manages this machine.")

    def _trust(self, hook: Hook) -> Iterator[Fault]:
        if hook.scope is Scope.MANAGED or hook.event not in EVENTS or hook.group is hook.handler:
            return
        if hook.project and self._is_distrusted:
            detail = "Codex has not been told to trust this project, so this never runs."
            yield Fault(
                "untrusted", detail, "Start Codex there and trust the folder. Then trust the hook in /hooks."
            )
            return
        if hook.handler.get("type") not in ("command", "mcp_tool"):
            return
        digest, records = trust.hook_hash(hook.event, hook.matcher, hook.handler), self._records(hook)
        # A plugin's hash has a second part, for its other files, which only Codex can work out.
        fitting = [each for each in records if (trust.hash_in(each) or "").partition("/")[0] == digest]
        if any(lookup(each, ["enabled"]) is False for each in fitting or records):
            yield tables.turned_off("enabled = false", self._files[1], "Turn it on again in Codex's /hooks.")
        elif not fitting:
            why = "It has changed or moved since you trusted it" if records else "You have not trusted it"
            yield Fault("untrusted", f"{why}, so Codex skips it without a word: this never runs.", _REVIEW)

    def _records(self, hook: Hook) -> list[object]:
        position = f":{trust.event_key(hook.event)}:{hook.place[-3]}:{hook.place[-1]}"
        starts = [f"{folder}/{hook.file.name}:" for folder in (hook.file.parent, real_path(hook.file.parent))]
        starts += [f"{hook.plugin}:"] if hook.plugin else [""] if hook.project and self._is_worktree else []
        records = trust.records_in(self.config).items()
        return [each for key, each in records if key.endswith(position) and key.startswith(tuple(starts))]
