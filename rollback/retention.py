"""Drops old bundles, and then the releases that nothing can switch back to."""

import contextlib
import os
from datetime import UTC, datetime, timedelta

from rollback import durable, journal, releases
from rollback.bundles import Bundle, last_publish, list_bundles
from rollback.errors import Damaged
from rollback.layout import CURRENT
from rollback.links import read_link
from rollback.store import Store


def prune(store: Store, max_age: timedelta = timedelta(days=30), max_bytes: int = 1 << 30) -> list[str]:
    """Returns the ids of the bundles removed, oldest first."""
    with store.lock("pruning"):
        store.clear_work()
        bundles = list_bundles(store)
        spared = _in_use(store) | set(bundles[:1])
        sizes = {bundle: bundle.size() for bundle in bundles}
        total, now = sum(sizes.values()), datetime.now(UTC)
        removed = []
        batch = durable.Batch()
        for bundle in reversed(bundles):
            if bundle not in spared and (total > max_bytes or now - bundle.created > max_age):
                # Out of sight first, so that a crash leaves no half of a bundle.
                batch.move(str(bundle.path), str(store.work / bundle.id))
                total -= sizes[bundle]
                removed.append(bundle.id)
        batch.sync()
        store.clear_work()
        # A manifest that cannot be read may name any release.
        with contextlib.suppress(Damaged):
            _collect_releases(store)
        return removed


def _in_use(store: Store) -> set[Bundle]:
    trial = journal.read(store)
    in_use = {Bundle(store.bundles / trial.bundle)} if trial else set()
    with contextlib.suppress(Damaged):
        if bundle := last_publish(store):
            in_use.add(bundle)
    return in_use


def _collect_releases(store: Store) -> None:
    needed: set[tuple[str, str | None]] = set()
    for bundle in list_bundles(store):
        for name in bundle.manifest.releases:
            needed.update((name, switched) for switched in releases.switched(bundle.manifest.changes, name))
    folders = [folder for area in (store.releases, store.pristine) for folder in area.glob("*/")]
    needed.update((folder.name, read_link(folder / CURRENT)) for folder in folders)
    for folder in filter(os.path.isdir, folders):
        children = os.listdir(folder)
        unneeded = [child for child in children if child != CURRENT and (folder.name, child) not in needed]
        is_last_trace = folder.parent == store.pristine and unneeded and unneeded == children
        if is_last_trace and folder.name not in store.lost_releases():
            store.forget_release(folder.name)
        for child in unneeded:
            durable.remove_tree(folder / child)
        durable.Batch().remove_folder(str(folder))
