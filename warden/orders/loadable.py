"""The second rung: the harness accepts its files, and no switch turns the hooks off."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path

from standing_orders import Order, order
from warden import seen
from warden.orders.present import wirings
from warden.situation import Situation


def orders(situation: Situation, folders: Sequence[Path] = ()) -> Iterator[Order]:
    """For these folders and for those that hook calls have come from."""
    for wiring in wirings(situation.installation):
        projects = list(dict.fromkeys([*folders, *seen.recent_folders(situation.paths, wiring.site.harness)]))
        yield order(
            f"{wiring.site.id}.loadable",
            functools.partial(wiring.obstacles, projects),
            watch=wiring.bearing_on_loading(projects),
            holds="The settings are accepted, and no switch turns the hooks off.",
        )
