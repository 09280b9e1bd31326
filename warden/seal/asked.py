"""The owner's requests to change records. What such a request covers is sealed when its turn ends."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from standing_orders.files import last_change
from warden.base.records import DamagedRecord, read_record, write_record
from warden.seal.scanning import Scan, is_within
from warden.seal.store import Changes, Store

TURN_SECONDS = 1800  # for a turn that is broken off, and so never ends


class Request(NamedTuple):
    since: float
    within: Sequence[str]  # files and folders
    others: Sequence[str]  # in those, but not asked for: skills that were not named, and earlier changes

    def covers(self, path: str, name: str) -> bool:
        is_meant = is_within(self.within, path, name) and not is_within(self.others, path, name)
        return is_meant and last_change(Path(path)) < self.since + TURN_SECONDS


def load(store: Store) -> dict[str, Request]:
    """By conversation. If they cannot be read there are none, which at worst raises a needless alert."""
    with contextlib.suppress(DamagedRecord, KeyError, TypeError, AttributeError):
        stored = (read_record(store.asked) or {})["requests"]
        return {conversation: Request(**fields) for conversation, fields in stored.items()}
    return {}


def save(store: Store, requests: Mapping[str, Request]) -> None:
    if requests:
        write_record(store.asked, {"requests": {key: each._asdict() for key, each in requests.items()}})
    else:
        durable.remove(store.asked)


def covered(changes: Changes, scan: Scan, requests: Sequence[Request]) -> Changes:
    return {
        path: change
        for path, change in changes.items()
        if any(each.covers(path, scan.names.get(path, path)) for each in requests)
    }


def unasked(changes: Changes, scan: Scan, requests: Sequence[Request]) -> Changes:
    asked_for = covered(changes, scan, requests)
    return {path: change for path, change in changes.items() if path not in asked_for}
