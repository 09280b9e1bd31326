"""Finding the hooks that each harness would load. Nothing is run and nothing is written."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from rollback.links import real_path
from warden import harnesses
from warden.base.errors import WardenError
from warden.inventory.model import Found, Hook, Machine
from warden.inventory.sources import claude
from warden.state.installation import Installation, Site

_SOURCES = {"claude": claude}


def find_hooks(machine: Machine, project: Path | None = None) -> Found:
    """Those of the harnesses' homes, with plugins and managed files. Or else those that a project adds."""
    sites = [site for site in _sites(machine) if site.harness in _SOURCES]
    if project is None:
        return _joined(_SOURCES[site.harness].in_home(machine, site) for site in sites)
    return _joined(_SOURCES[site.harness].in_project(machine, site, project) for site in sites)


def _sites(machine: Machine) -> list[Site]:
    """The homes that warden is installed in, and those that the environment leads to."""
    sites: list[Site] = []
    with contextlib.suppress(WardenError, OSError):  # `status` reports a damaged record
        if installation := Installation.load(machine.paths):
            sites += installation.sites
    for name in _SOURCES:
        for place in harnesses.wiring(name).places(machine.paths, machine.environment):
            if all(real_path(site.home) != real_path(place.home) for site in sites):
                id = f"{name} {place.home}" if any(site.id == name for site in sites) else name
                sites.append(Site(id, name, str(place.home), str(place.program) if place.program else None))
    return sites


def _joined(parts: Iterable[Found]) -> Found:
    """Two homes of one harness load the same project files, which are listed once."""
    hooks: dict[str, Hook] = {}
    looked_at: list[Path] = []
    for part in parts:
        hooks |= {hook.id: hook for hook in part.hooks if hook.id not in hooks}
        looked_at += part.looked_at
    return Found(list(hooks.values()), list(dict.fromkeys(looked_at)))
