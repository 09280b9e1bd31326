"""Claude Code's settings files, skills and agents, and the switches that turn their hooks off."""

import dataclasses
import fnmatch
from collections.abc import Iterator
from pathlib import Path

from rollback.links import real_path
from warden.harnesses import settings_text, versions
from warden.harnesses.claude import loadability, managed_settings, program, switches
from warden.harnesses.claude.managed_settings import ASK_ADMINISTRATOR
from warden.harnesses.claude.switches import DISABLE_ALL, LOCAL_FILE
from warden.harnesses.claude.validation import TESTED
from warden.harnesses.settings_text import Settings
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.inventory.sources import claude_plugins, front_matter
from warden.inventory.tables import hindered, hooks_in, read_hooks, turned_off, unread_files
from warden.state.installation import Site

_UNREAD = ("hooks.json", "hooks/hooks.json", "hooks/settings.json", "config.json")


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    session, home = _Session(machine, site, project), Path(site.home)
    user = session.source(Scope.USER, session.user_file, site=site.id)
    hooks = [*session.read(user), *front_matter.hooks_below(home, user)]
    for file in managed_settings.files(machine.paths):
        source = session.source(Scope.MANAGED, file)
        hooks += hooks_in(session.managed[file], source) if file in session.managed else _unloaded(source)
    plugins = claude_plugins.installed(user, home, session.layers)
    hooks += plugins.hooks
    unread = [*(home / name for name in _UNREAD), machine.paths.config_home / "claude/settings.json"]
    # The local file is that of a project, for sessions that start in the home folder.
    unread += [home / LOCAL_FILE.name] if project != home.parent else []
    state = switches.state_file(machine.paths, home)  # rewritten all the time, so it is not watched
    hooks += unread_files(user, [*unread, state], hooks, f"Move it to {session.user_file}.")
    folders = [home / name for name in front_matter.FOLDERS]
    return Found(list(map(session.settled, hooks)), [*session.files, *unread, *folders, *plugins.looked_at])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    session, folder = _Session(machine, site, project), project / ".claude"
    hooks = []
    for file in session.project_files:
        scope = Scope.LOCAL if file.name == LOCAL_FILE.name else Scope.PROJECT
        hooks += session.read(session.source(scope, file, project=project))
    source = session.source(Scope.PROJECT, folder / "settings.json", project=project)
    unread = []
    if real_path(folder) != real_path(site.home):
        hooks += front_matter.hooks_below(folder, source)
        unread = [folder / name for name in _UNREAD]
    plugins = claude_plugins.of_project(source, Path(site.home), session.layers, anywhere=machine.anywhere)
    hooks += plugins.hooks
    hooks += unread_files(source, unread, hooks, f"Move it to {source.file}.")
    folders = [folder / name for name in front_matter.FOLDERS]
    return Found(list(map(session.settled, hooks)), [*session.files, *unread, *folders, *plugins.looked_at])


def _unloaded(source: Hook) -> list[Hook]:
    """A managed file that is broken, or that a profile from MDM replaces."""
    detail = f"A profile from MDM takes the place of {source.file}, so this never runs."
    replaced = Fault("unread-file", detail, ASK_ADMINISTRATOR)
    hooks = read_hooks(source) if source.file.suffix == ".json" else []
    return [hook if hook.obstacles else hindered(hook, replaced) for hook in hooks]


class _Session:
    """The settings in force for a session in this project, or in none."""

    def __init__(self, machine: Machine, site: Site, project: Path | None) -> None:
        paths, home = machine.paths, Path(site.home)
        self.user_file = home / "settings.json"
        self.version = program.installed_version(Path(site.program)) if site.program else None
        self.project_files = loadability.project_files(paths, home, project) if project else []
        if machine.anywhere:
            self.project_files = self.project_files[:2]
        self.managed = managed_settings.layers(paths)[0]
        self.files = (self.user_file, *self.project_files, *managed_settings.files(paths))
        own = {file: settings_text.read(file) for file in (self.user_file, *self.project_files)}
        # In rising precedence. A file that is rejected sets nothing.
        self.layers = {
            file: each for file, each in own.items() if not self._is_rejected(file, each)
        } | self.managed
        blocks = map(switches.variables, self.layers.values())
        self._variables = {name: str(value) for block in blocks for name, value in block.items()}

    def source(self, scope: Scope, file: Path, site: str = "", project: Path | None = None) -> Hook:
        common = Hook("", "claude", scope, file, site=site, project=project, version=self.version)
        return dataclasses.replace(common, variables=self._variables, loaded_by=self.files)

    def read(self, source: Hook) -> list[Hook]:
        return read_hooks(
            source, lambda _, each: loadability.file_rejections(source.file, each, self.version)
        )

    def settled(self, hook: Hook) -> Hook:
        return hindered(hook, *self._switches(hook), *self._barred(hook))

    def _is_rejected(self, file: Path, settings: Settings) -> bool:
        return bool(
            versions.certain(loadability.file_rejections(file, settings, self.version), self.version, TESTED)
        )

    def _switches(self, hook: Hook) -> Iterator[Fault]:
        said = [file for file, each in self.layers.items() if isinstance(each.get(DISABLE_ALL), bool)]
        # A project cannot undo the user's switch. A managed value has the last word.
        if said and said[-1] not in self.managed and self.layers.get(self.user_file, {}).get(DISABLE_ALL):
            said = [self.user_file]
        forced = (each.get("enabledPlugins") for each in self.managed.values())
        is_managed = hook.scope is Scope.MANAGED or any(
            isinstance(each, dict) and each.get(hook.plugin) is True for each in forced
        )
        if said and self.layers[file := said[-1]][DISABLE_ALL] and (file in self.managed or not is_managed):
            yield turned_off(DISABLE_ALL, file, ASK_ADMINISTRATOR * (file in self.managed))
        if is_managed:
            return
        for finding in loadability.policies(self.managed):
            key, _, rest = finding.detail.partition(" in ")
            if key != DISABLE_ALL and not (hook.plugin and key.startswith("strictPlugin")):
                yield turned_off(key, rest.rpartition(" turns off")[0], ASK_ADMINISTRATOR)
        for file in (file for file in self.layers if file not in self.project_files):
            for path in switches.mode_switches(self.layers[file]):
                yield turned_off(".".join(path), file, ASK_ADMINISTRATOR * (file in self.managed))

    def _barred(self, hook: Hook) -> Iterator[Fault]:
        lists = [
            found
            for each in self.layers.values()
            if isinstance(found := each.get("allowedHttpHookUrls"), list)
        ]
        url = str(hook.handler.get("url")).lower()
        patterns = (str(pattern).lower() for each in lists for pattern in each)
        if (
            lists
            and hook.handler.get("type") == "http"
            and not any(fnmatch.fnmatch(url, each) or url == each for each in patterns)
        ):
            detail = "allowedHttpHookUrls does not list its URL, so this is never called."
            yield Fault("not-allowed", detail, "Add the URL to that list.")
