"""Notes a guard whose source has changed. Only `status` asks: a source may lie on a disk that hangs."""

import contextlib
import functools
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path

from rollback import Release, Store
from standing_orders import Finding, Order, order
from warden.guards import live
from warden.guards.origin import Origin
from warden.guards.sources import Source, declared
from warden.guards.store import MANIFEST_NAME, store_of
from warden.orders.declared_guards import SYNC
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    store, origins = store_of(situation.paths), live.origins(store_of(situation.paths))
    tables = {source.table: source for source in declared(situation.policy, situation.paths)}
    for name, source in tables.items():
        if not source.is_git and any(map(source.gave, origins.values())):
            check = functools.partial(_check_folder, store, source)
            yield order(f"guards.{name}.source", check, holds="It is as it was at the last sync.")
    for release, origin in origins.items():
        if origin.source and origin.table not in tables and (origin.table or not origin.commit):
            check = functools.partial(_check_undeclared, store, release, origin)
            yield order(f"guard.{release.name}.source", check, holds="It has not changed.")


def _check_folder(store: Store, source: Source) -> Iterator[Finding]:
    releases = {
        release.name: release for release, origin in live.origins(store).items() if source.gave(origin)
    }
    known = {name for release in releases.values() for name in live.origin_of(store, release).together}
    folders, table = _by_name(source), f"[guards.{source.table}]"
    if new := sorted(folders.keys() - known):
        yield Finding(
            "not-live", f"The source of {table} has guards that are not live: {', '.join(new)}.", SYNC
        )
    changed = [
        name
        for name, each in releases.items()
        if name not in folders or live.differs_from(store, each, folders[name])
    ]
    if changed:
        detail = f"The source of {table} has changed since the last sync: {', '.join(changed)}."
        yield Finding("changed", detail, SYNC, warning=True)


def _check_undeclared(store: Store, release: Release, origin: Origin) -> Iterator[Finding]:
    if origin.table:
        detail = f"The guard {release.name} is still live, though [guards.{origin.table}] is gone."
        yield Finding("undeclared", detail, "`warden guard sync` removes it.", warning=True)
    elif (folder := _by_name(Source(origin.source)).get(release.name)) and live.differs_from(
        store, release, folder
    ):
        detail = f"The source of the guard {release.name} has changed since it was added."
        yield Finding(
            "changed", detail, f"Run `warden guard add {shlex.quote(origin.source)}`.", warning=True
        )


def _by_name(source: Source) -> dict[str, Path]:
    """A guard.toml that cannot be read is left out, and so counts as a change."""
    found = {}
    for folder in source.folders():
        with contextlib.suppress(OSError, ValueError, KeyError):
            found[str(tomllib.loads((folder / MANIFEST_NAME).read_text("utf-8-sig"))["name"])] = folder
    return found
