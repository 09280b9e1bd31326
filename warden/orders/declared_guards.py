"""Each guard that warden.toml declares is live. No source is fetched for that."""

import functools
from collections.abc import Iterator

from rollback import Store
from standing_orders import Finding, Order, order
from warden.guards import live
from warden.guards.sources import Source, declared
from warden.guards.store import store_of
from warden.state.situation import Situation

SYNC = "Run `warden guard sync`."


def orders(situation: Situation) -> Iterator[Order]:
    store, sources = store_of(situation.paths), declared(situation.policy, situation.paths)
    for source in sources:
        check = functools.partial(_check_live, store, source)
        yield order(f"guards.{source.table}", check, holds="Its guards are live.")


def _check_live(store: Store, source: Source) -> Iterator[Finding]:
    origins, table = live.origins(store), f"[guards.{source.table}]"
    given = {release.name: origin for release, origin in origins.items() if source.gave(origin)}
    missing = sorted({name for origin in given.values() for name in origin.together} - given.keys())
    if missing:
        yield Finding("not-live", f"These guards of {table} are not live: {', '.join(missing)}.", SYNC)
    elif not given and any(origin.table == source.table for origin in origins.values()):
        yield Finding("not-live", f"{table} has changed, and what it declares now is not live.", SYNC)
    elif not given:
        yield Finding("not-live", f"The guards that {table} declares are not live.", SYNC)
