"""The ways back are sound, and within their limits.

A check reads only the newest small bundles, so that status is instant. All are read once a day, and the
check goes by the record of that.
"""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import rollback
from rollback import Bundle, Store, journal
from rollback.errors import Busy, Damaged, listing
from standing_orders import Finding, Order, order
from warden.base.paths import Paths
from warden.base.records import DamagedRecord, read_record, write_record
from warden.guards.store import store_of
from warden.state.situation import Situation
from warden.undo import bundles as kept

REMEDY = "A damaged bundle is never restored. Delete its folder, or mend it and run `warden bundles verify`."

_SWEEP_SECONDS = 86400
_NEWEST, _SMALL_FILES, _SMALL_BYTES = 5, 100, 2 * 2**20
_LONGEST_AGE = timedelta(days=365_000).total_seconds()


def orders(situation: Situation) -> Iterator[Order]:
    paths, store = situation.paths, store_of(situation.paths)
    limits = [situation.policy.bundles_seconds, situation.policy.bundles_bytes]

    def check() -> Iterator[Finding]:
        bundles = rollback.list_bundles(store)
        known = _record(paths)["damaged"] | _verify(store, filter(_is_small, bundles[:_NEWEST]))
        for bundle in bundles:
            if parts := known.get(bundle.id):
                yield Finding("damaged", f"The bundle {bundle.path} is damaged ({listing(parts)}).", REMEDY)

    def sweep() -> None:
        record = _record(paths)
        due = not 0 <= time.time() - record["swept"] < _SWEEP_SECONDS
        if store.journal.exists() or situation.policy_problem or not (due or record["limits"] != limits):
            return
        with contextlib.suppress(Busy):
            apply_retention(situation)
            results = _verify(store, rollback.list_bundles(store))
            damaged = {id: parts for id, parts in results.items() if parts}
            write_record(_record_file(paths), {"swept": time.time(), "limits": limits, "damaged": damaged})

    if store.bundles.exists():
        yield order(
            "bundles",
            check,
            watch=[_record_file(paths), store.bundles],
            slow=True,
            remember=sweep,
            holds="No bundle is known to be damaged.",
        )


def apply_retention(situation: Situation) -> list[str]:
    """The ids of the publishes' bundles that were dropped. Kept work has the same limits."""
    kept.prune(situation)
    age = timedelta(seconds=min(situation.policy.bundles_seconds, _LONGEST_AGE))
    return rollback.prune(store_of(situation.paths), age, situation.policy.bundles_bytes)


def verify_and_record(paths: Paths, bundles: Iterable[Bundle]) -> dict[str, list[str]]:
    """The damaged parts of each bundle, by its id."""
    results, record = _verify(store_of(paths), bundles), _record(paths)
    damaged = {id: parts for id, parts in (record["damaged"] | results).items() if parts}
    if damaged != record["damaged"]:
        with contextlib.suppress(OSError):  # the person is looking at the result anyway
            write_record(_record_file(paths), record | {"damaged": damaged})
    return results


def _verify(store: Store, bundles: Iterable[Bundle]) -> dict[str, list[str]]:
    """Leaves out the one on trial, which is in use, and any that a prune takes meanwhile."""
    on_trial = None
    with contextlib.suppress(Damaged):
        on_trial = trial.bundle if (trial := journal.read(store)) else None
    results = {bundle: bundle.verify() for bundle in bundles if bundle.id != on_trial}
    return {bundle.id: parts for bundle, parts in results.items() if bundle.path.exists()}


def _is_small(bundle: Bundle) -> bool:
    count = size = 0
    with contextlib.suppress(OSError):
        for folder, _, names in os.walk(bundle.path):
            count += len(names) + 1
            if count > _SMALL_FILES:
                return False
            size += sum(os.lstat(os.path.join(folder, name)).st_size for name in names)
    return size <= _SMALL_BYTES


def _record(paths: Paths) -> dict[str, Any]:
    blank: dict[str, Any] = {"swept": 0, "limits": None, "damaged": {}}
    with contextlib.suppress(DamagedRecord):  # the next sweep writes it anew
        return blank | (read_record(_record_file(paths)) or {})
    return blank


def _record_file(paths: Paths) -> Path:
    return paths.state_dir / "bundles-verified.json"
