"""The first rung: warden's entries, and the adopted ones, are in each harness's files."""

from collections.abc import Iterator

from standing_orders import Order, ensure
from warden import harnesses
from warden.harnesses.base_wiring import WiredFile, Wiring
from warden.installation import Installation, Site
from warden.situation import Situation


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


def orders(situation: Situation) -> Iterator[Order]:
    for id, wired in wired_files(situation.installation).items():
        yield ensure(
            id, wired.file, *wired.rules, on_broken=situation.policy.on_broken, also_watch=wired.also_watch
        )
