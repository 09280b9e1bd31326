"""The wiring of each harness that warden is installed in."""

from warden import harnesses
from warden.harnesses.base_wiring import WiredFile, Wiring
from warden.state.installation import Installation, Site


def wirings(installation: Installation | None) -> list[Wiring]:
    return [wiring_of(site, installation) for site in installation.sites] if installation else []


def wiring_of(site: Site, installation: Installation) -> Wiring:
    adopted = [hook for hook in installation.adopted if hook.site == site.id]
    return harnesses.wiring(site.harness)(site, installation.paths, adopted)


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
