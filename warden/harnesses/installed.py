"""The wiring of each harness that warden is installed in."""

import importlib
import importlib.util
from typing import cast

from warden import harnesses
from warden.base.errors import UsageError
from warden.base.paths import Paths
from warden.harnesses.base_wiring import WiredFile, Wiring
from warden.state.installation import Installation, Site


def wirable(paths: Paths) -> list[str]:
    """What this kind of installation can wire. A harness that can be locked has a module `managed`."""
    return [
        name for name in harnesses.TITLES if not paths.is_managed or importlib.util.find_spec(_managed(name))
    ]


def wiring_class(name: str, paths: Paths) -> type[Wiring]:
    usual = harnesses.wiring(name)
    if not paths.is_managed:
        return usual
    if name not in wirable(paths):
        raise UsageError(
            f"{usual.harness.title} cannot be locked, so nothing was changed. Each account can wire it for "
            f"itself. A managed installation takes: {', '.join(wirable(paths))}."
        )
    return cast(type[Wiring], importlib.import_module(_managed(name)).WIRING)


def _managed(name: str) -> str:
    return f"{harnesses.__name__}.{name}.managed"


def wirings(installation: Installation | None) -> list[Wiring]:
    return [wiring_of(site, installation) for site in installation.sites] if installation else []


def wiring_of(site: Site, installation: Installation) -> Wiring:
    adopted = [hook for hook in installation.adopted if hook.site == site.id]
    return wiring_class(site.harness, installation.paths)(site, installation.paths, adopted)


def wired_files(installation: Installation | None) -> dict[str, WiredFile]:
    """By the id of the order that keeps each."""
    found: dict[str, WiredFile] = {}
    for wiring in wirings(installation):
        for index, wired in enumerate(wiring.files()):
            id = f"{wiring.site.id}.present" + (f".{wired.file.path.name}" if index else "")
            while id in found:  # included files in two folders can have one name
                id += "+"
            found[id] = wired
    return found
