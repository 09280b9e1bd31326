"""The checks that an account can make of the managed installation. They need none of root's records."""

import functools
from collections.abc import Iterator

from rollback import Store
from standing_orders import Finding, Order, order
from warden.base.paths import Paths
from warden.guards import live
from warden.guards.judging import deleted
from warden.guards.store import store_of
from warden.harnesses.managed_wiring import ManagedWiring
from warden.health.managed import REMEDY, managed_wirings
from warden.orders import answers
from warden.state.managed import Shared
from warden.state.situation import Situation


def orders_for_an_account(paths: Paths) -> Iterator[Order]:
    shared, store = Shared.load(paths), store_of(paths.managed)
    for wiring in managed_wirings(shared.installation):
        holds = "The hooks are present, and nothing stops them."
        yield order(f"{wiring.site.id}.loadable", functools.partial(_check_hooks, wiring), holds=holds)
    yield from answers.orders(Situation(paths.managed, shared.installation, shared.policy))
    names = ", ".join(release.name for release in store.live_releases())
    yield order("guards", functools.partial(_check_guards, store), holds=names or "There are none.")


def _check_hooks(wiring: ManagedWiring) -> Iterator[Finding]:
    document = wiring.hooks.read()
    for each in (finding for rule in wiring.rules() for finding in rule.check(document)):
        yield Finding(each.cause, f"{wiring.hooks.path}: {each.detail}", REMEDY)
    yield from wiring.obstacles([])


def _check_guards(store: Store) -> Iterator[Finding]:
    for problem in (each for release in store.live_releases() for each in live.damage(store, release)):
        yield Finding("changed", f"{problem.rstrip('.')}.", REMEDY)
    yield from (Finding("deleted", *deleted(name)) for name in store.lost_releases())
