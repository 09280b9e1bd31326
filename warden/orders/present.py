"""The first rung: warden's entries, and the adopted ones, are in each harness's files."""

import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path

from standing_orders import Finding, Order, ensure
from standing_orders.deadlines import with_deadline
from standing_orders.time_limit import is_behind_link
from warden.harnesses.installed import wired_files
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    for id, wired in wired_files(situation.installation).items():
        kept = ensure(
            id, wired.file, *wired.rules, on_broken=situation.policy.on_broken, also_watch=wired.also_watch
        )
        yield careful_of_links(kept)


def is_at_home(path: Path, situation: Situation) -> bool:
    """Whether, by its name alone, it lies in one of warden's folders or a harness's."""
    homes = (situation.paths.state_dir, situation.paths.config_dir, *(site.home for site in situation.sites))
    return any(path.is_relative_to(str(home)) for home in homes)


def careful_of_links(kept: Order) -> Order:
    """A deadline costs a thread, so only a check that a link may lead elsewhere gets one."""
    limited = with_deadline(kept, kept.watch[0])

    def check() -> Iterable[Finding | str] | None:
        return (limited if any(map(is_behind_link, kept.watch)) else kept).check()

    return dataclasses.replace(kept, check=check)
