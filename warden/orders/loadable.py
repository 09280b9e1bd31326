"""The second rung: the harness accepts its files, and no switch turns the hooks off."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from standing_orders import Order, order
from warden import seen
from warden.installation import Site
from warden.orders.present import wiring_of
from warden.situation import Situation


def orders(situation: Situation, folders: Sequence[Path] = ()) -> Iterator[Order]:
    """For these folders and for those that hook calls have come from."""
    return (order_for(site, situation, folders) for site in situation.sites)


def order_for(site: Site, situation: Situation, folders: Sequence[Path] = ()) -> Order:
    wiring = wiring_of(site, situation.require_installation())
    projects = list(dict.fromkeys([*folders, *seen.recent_folders(situation.paths, site.harness)]))
    return order(
        f"{site.id}.loadable",
        functools.partial(wiring.obstacles, projects),
        watch=wiring.bearing_on_loading(projects),
        holds="The settings are accepted, and no switch turns the hooks off.",
    )
