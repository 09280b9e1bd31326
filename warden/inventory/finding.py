"""Finding the hooks that each harness would load. Nothing is run and nothing is written."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from rollback.links import real_path
from warden import harnesses
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.harnesses.base_wiring import Place, program_on_path
from warden.inventory.calling import calling_faults
from warden.inventory.model import Found, Hook, Machine
from warden.inventory.sources import (
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    hermes,
    openclaw,
    opencode,
    pi,
    qwen,
)
from warden.state.installation import Installation, Site

_SOURCES = {
    "claude": claude,
    "codex": codex,
    "gemini": gemini,
    "openclaw": openclaw,
    "hermes": hermes,
    "opencode": opencode,
    "pi": pi,
    "copilot": copilot,
    "qwen": qwen,
    "cursor": cursor,
}
# Their files would add a score of paths to watch in every project, for a user who has none of them.
_ONLY_IF_PRESENT = ("copilot", "qwen", "cursor")
_PROJECT_FOLDERS = (".claude", ".codex", ".gemini", ".opencode", ".pi", ".qwen", ".cursor", ".github/hooks")
_NOWHERE = os.path.join(os.devnull, "home")


def find_hooks(machine: Machine, project: Path | None = None) -> Found:
    """Those of the harnesses' homes, with plugins and managed files. Or else those that a project adds."""
    if project is None:
        return _joined(_SOURCES[site.harness].in_home(machine, site, None) for site in _sites(machine))
    return _joined(_SOURCES[site.harness].in_project(machine, site, project) for site in _sites(machine))


def find_here(machine: Machine, folder: Path) -> Found:
    """All that an agent would load in the project of this folder, whose switches count for them all."""
    project = _project_of(folder, machine.paths.home)
    homes = [_SOURCES[site.harness].in_home(machine, site, project) for site in _sites(machine)]
    return _joined([*homes, find_hooks(machine, project)])


def find_in_repository(folder: Path) -> list[Hook]:
    """A repository's, a plugin's or a marketplace's own, as anyone who clones it would have them."""
    machine = Machine(Paths.from_environment({"HOME": _NOWHERE, "WARDEN_SYSTEM_ROOT": _NOWHERE}), {}, True)
    hooks = find_hooks(machine, folder).hooks
    # One file can serve several harnesses. An entry is judged for the first that would call it.
    best: dict[object, Hook] = {}
    for hook in hooks:
        entry = (hook.file, hook.place, hook.event, hook.command)
        if entry not in best or (any(calling_faults(best[entry])) and not any(calling_faults(hook))):
            best[entry] = hook
    return list(best.values())


def _project_of(folder: Path, home: Path) -> Path:
    """The nearest folder of its repository that has an agent's settings."""
    for each in (folder, *folder.parents):
        if each == home:
            break
        if any(os.path.isdir(each / name) for name in _PROJECT_FOLDERS):
            is_inside = each == folder or any(os.path.exists(up / ".git") for up in (each, *each.parents))
            return each if is_inside else folder
        if os.path.exists(each / ".git"):
            break
    return folder


def _sites(machine: Machine) -> list[Site]:
    """The homes that warden is installed in, and those that the environment leads to."""
    sites: list[Site] = []
    with contextlib.suppress(WardenError, OSError):  # `status` reports a damaged record
        if installation := Installation.load(machine.paths):
            sites += [site for site in installation.sites if site.harness in _SOURCES]
    for name in _SOURCES:
        for place in _places(machine, name):
            if all(real_path(site.home) != real_path(place.home) for site in sites):
                id = f"{name} {place.home}" if any(site.id == name for site in sites) else name
                sites.append(Site(id, name, str(place.home), str(place.program) if place.program else None))
    return sites


def _places(machine: Machine, name: str) -> list[Place]:
    """A harness's wiring is slow to load, and is asked only if there is a sign of that harness."""
    harness, home = harnesses.KNOWN.by_name[name], machine.paths.home
    if any(home.glob(f"{harness.home}*")) or any(map(machine.environment.get, harness.variables)):
        return harnesses.wiring(name).places(machine.paths, machine.environment)
    place = Place(home / harness.home, program_on_path(harness, machine.environment))
    return [] if name in _ONLY_IF_PRESENT and not (place.program or machine.anywhere) else [place]


def _joined(parts: Iterable[Found]) -> Found:
    """Two homes of one harness load the same project files, which are listed once."""
    hooks: dict[str, Hook] = {}
    looked_at: list[Path] = []
    for part in parts:
        hooks |= {hook.id: hook for hook in part.hooks if hook.id not in hooks}
        looked_at += part.looked_at
    return Found(list(hooks.values()), list(dict.fromkeys(looked_at)))
