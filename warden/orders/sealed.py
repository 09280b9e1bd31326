"""The sealed records are as they were, but for the changes that the owner has asked for."""

import time
from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding, Order, order
from standing_orders.deadlines import LONG_PATIENCE_SECONDS, isolated, with_deadline
from standing_orders.files import last_change
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.seal import asked, showing
from warden.seal.store import Store, id_of
from warden.state.situation import Situation

_SAVING_SECONDS = 0.15  # an editor or git takes several steps


class Change(Finding):
    """Its cause is the id that `accept` and `revert` take."""


def orders(situation: Situation) -> Iterator[Order]:
    records = _Records(situation.paths)
    looking = order("seal", records.check, holds="The agents' records are as they were sealed.")
    patient = with_deadline(looking, "the sealed records", LONG_PATIENCE_SECONDS)
    yield isolated(patient, lambda: records.watched)


class _Records:
    def __init__(self, paths: Paths) -> None:
        self._paths, self._store = paths, Store(paths)
        self.watched = {self._store.file, self._store.asked}

    def check(self) -> Iterator[Finding]:
        try:
            # In this order: a request is dropped only after its changes are sealed.
            requests, seal = list(asked.load(self._store).values()), self._store.load()
            scan = seal.scan()
        except WardenError as error:
            if not self._store.marker.exists():  # it has just been turned off
                return
            yield Finding("unchecked", str(error), "Until then no change to a record is reported.")
            return
        self.watched = {self._store.file, self._store.asked, *map(Path, {*scan.looked_at, *seal.entries})}
        changes = asked.unasked(seal.changes(scan), scan, requests)
        if not changes:
            return
        id, is_fresh = id_of(changes), 0 <= time.time() - last_change(*map(Path, changes)) < _SAVING_SECONDS
        yield Change(
            "changing" if is_fresh else id,
            "An agent's records changed, and you did not ask for it. "
            + showing.in_one_line(self._paths, changes),
            f"`warden accept {id}` keeps that, `warden revert {id}` puts back what was sealed, "
            "and `warden seal --diff` shows it all.",
            wait=_SAVING_SECONDS * is_fresh,
        )
