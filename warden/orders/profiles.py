"""A harness can have several homes. The one that this shell selects is wired, and the others are named."""

import functools
from collections.abc import Iterator, Mapping

from rollback.links import real_path
from standing_orders import Finding, Order, order
from standing_orders.deadlines import isolated, with_deadline
from warden import harnesses
from warden.harnesses.base_wiring import Wiring
from warden.harnesses.installed import wirings
from warden.state.situation import Situation

_EVERY_SECONDS = 30.0


def orders(situation: Situation, environment: Mapping[str, str] | None = None) -> Iterator[Order]:
    """The supervisor has no user's shell, and so gives no environment."""
    done: dict[str, set[object]] = {}
    for wiring in () if situation.paths.is_managed else wirings(situation.installation):
        harness, folder = wiring.site.harness, wiring.profiles_folder
        if folder in (folders := done.setdefault(harness, set())):
            continue
        looking = order(
            f"{wiring.site.id}.profiles",
            functools.partial(_check, wiring, None if folders else environment),
            watch=[] if folder == situation.paths.home else [folder],  # a home changes all the time
            every=_EVERY_SECONDS,
            holds="Every profile is wired.",
        )
        folders.add(folder)
        yield isolated(with_deadline(looking, f"{folder} (for profiles of {harnesses.TITLES[harness]})"))


def _check(wiring: Wiring, environment: Mapping[str, str] | None) -> Iterator[Finding]:
    name = wiring.site.harness
    title, install, active = harnesses.TITLES[name], f"warden install --harness {name}", None
    if environment is not None:
        selected, usual = (wiring.places(wiring.paths, each)[0].home for each in (environment, {}))
        if wiring.not_wired([selected]) and (selected != usual or usual.exists()):
            active = real_path(selected)
            detail = (
                f"In this shell {title} uses the profile {selected}, which is not wired: nothing guards it."
            )
            yield Finding(f"profile-{selected.name}", detail, f"Run `{install}` in this shell.")
    for home in wiring.not_wired(wiring.profiles()):
        if real_path(home) != active:
            detail = f"The {title} profile {home} is not wired, so nothing guards it."
            remedy = f"Run `{wiring.selecting(home)}{install}`."
            yield Finding(f"profile-{home.name}", detail, remedy, warning=not wiring.lists_its_profiles)
