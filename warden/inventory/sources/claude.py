"""Claude Code's hooks."""

from pathlib import Path

from warden.harnesses import settings_text
from warden.harnesses.claude.switches import LOCAL_FILE, PROJECT_FILE
from warden.inventory.model import Found, Hook, Machine, Scope
from warden.inventory.tables import hooks_in
from warden.state.installation import Site


def in_home(machine: Machine, site: Site) -> Found:
    return _read([Hook("", "claude", Scope.USER, Path(site.home, "settings.json"), site=site.id)])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    files = {Scope.PROJECT: project / PROJECT_FILE, Scope.LOCAL: project / LOCAL_FILE}
    sources = [Hook("", "claude", scope, file, project=project) for scope, file in files.items()]
    return _read([source for source in sources if source.file != Path(site.home, "settings.json")])


def _read(sources: list[Hook]) -> Found:
    hooks = [hook for source in sources for hook in hooks_in(settings_text.read(source.file), source)]
    return Found(hooks, [source.file for source in sources])
