"""A link can lead a harness's file into a folder that blocks, so such folders get a loop each."""

import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from rollback.links import read_link
from standing_orders import Finding, Loop, Order, Outcome, order
from standing_orders.deadlines import stalled
from standing_orders.time_limit import is_behind_link
from warden.state.situation import Situation

_LOOK_SECONDS = 1.0
_LOOKS_UNTIL_STUCK = 6  # longer than the deadlines of a harness's checks, which name the very file
_STOP_SECONDS = 0.5


class LinkedFiles:
    def __init__(self, report: Callable[[Outcome], object], wake: Callable[[], object]) -> None:
        self._report, self._wake = report, wake
        self._loops: dict[Path, _OwnLoop] = {}  # by the place that its links lead to
        self._loop_of: dict[str, _OwnLoop] = {}  # by harness
        self._links: dict[str, Path] = {}  # by order: one stays in its loop while its link is away
        self.order = order("linked-files", self._check, every=_LOOK_SECONDS)

    def share_out(self, orders: list[Order], situation: Situation) -> list[Order]:
        """Takes the orders that watch a harness's file through a link, and returns the rest."""
        homes, rest = tuple(f"{Path(site.home)}/" for site in situation.sites), []
        taken: dict[_OwnLoop, list[Order]] = {each: [] for each in self._loops.values()}
        for each in orders:
            files = (path for path in each.watch if f"{path}/".startswith(homes))
            if link := self._links.get(each.id) or next(filter(is_behind_link, files), None):
                self._links[each.id] = link
                own = self._loop_for(each.id.partition(".")[0], link, situation.paths.home)
                taken.setdefault(own, []).append(each)
            else:
                rest.append(each)
        for own, its_orders in taken.items():
            own.keep(its_orders)
        return [*rest, self.order] if self._loops else rest

    @property
    def have_started(self) -> bool:
        """Or have had their time."""
        return all(each.has_turned or each.looks > 1 for each in self._loops.values())

    def stop(self) -> None:
        for each in self._loops.values():
            each.loop.stop()
        for each in self._loops.values():
            each.thread.join(_STOP_SECONDS)

    def _loop_for(self, harness: str, link: Path, home: Path) -> "_OwnLoop":
        if harness not in self._loop_of:
            if (place := _place_behind(link, home)) not in self._loops:
                self._loops[place] = _OwnLoop(self._report, self._wake)
            self._loop_of[harness] = self._loops[place]
            self._loops[place].links.append(link)
        return self._loop_of[harness]

    def _check(self) -> Iterator[Finding]:
        """Looks are counted and the clock is not, so that a process that was suspended sees no stall."""
        for each in self._loops.values():
            each.looks += 1
            if each.looks > _LOOKS_UNTIL_STUCK:
                yield from map(stalled, each.links)


def _place_behind(path: Path, home: Path) -> Path:
    """Where the first link on the way points, such as ~/dotfiles or /mnt/share. No link is followed."""
    for step in (*reversed(path.parents), path):
        if not home.is_relative_to(step) and (text := read_link(step)):
            target = Path(os.path.normpath(step.parent / text))
            return Path(*target.parts[: len(home.parts) + 1 if target.is_relative_to(home) else 3])
    return path


class _OwnLoop:
    def __init__(self, report: Callable[[Outcome], object], wake: Callable[[], object]) -> None:
        self.links: list[Path] = []
        self._wake = wake
        self.has_turned, self.looks = False, 0  # since its last turn
        self.loop = Loop(report=report, tick=self._tick)
        self.thread = threading.Thread(target=self.loop.run, name="linked-files", daemon=True)

    def keep(self, orders: list[Order]) -> None:
        self.loop.replace(orders)
        if self.thread.ident is None:
            self.thread.start()

    def _tick(self) -> None:
        self.looks = 0
        if not self.has_turned:
            self.has_turned = True
            self._wake()
