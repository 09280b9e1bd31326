"""What status says of the managed installation: what holds, and what an account can still do."""

import functools
from collections.abc import Iterator

from rollback import Store
from standing_orders import Finding, Order, order
from warden import harnesses
from warden.base.paths import Paths
from warden.guards import live
from warden.guards.judging import deleted
from warden.guards.store import store_of
from warden.harnesses.installed import wirings
from warden.harnesses.managed_wiring import ManagedWiring
from warden.orders import answers
from warden.state.installation import Installation
from warden.state.managed import Shared
from warden.state.situation import Situation

REMEDY = "An administrator has to run `warden heal`."


def limits(installation: Installation) -> dict[str, str]:
    wired = _wirings(installation)
    locked = [each.harness.title for each in wired]
    others = [title for title in harnesses.TITLES.values() if title not in locked]
    return {
        "locked": f"No setting, flag or pause of an account turns off the hooks of {', '.join(locked)}. "
        "They do not bind another build of such a program, or one into which the user preloads a library.",
        **{f"{each.site.id}.limits": " ".join(found) for each in wired if (found := each.limits())},
        "unlocked": f"Not locked: {', '.join(others)}. An account can wire these, and turn them off.",
    }


def orders_for_an_account(paths: Paths) -> Iterator[Order]:
    """The checks that need none of root's private records."""
    shared, store = Shared.load(paths), store_of(paths.managed)
    for wiring in _wirings(shared.installation):
        holds = "The hooks are present, and nothing stops them."
        yield order(f"{wiring.site.id}.loadable", functools.partial(_check_hooks, wiring), holds=holds)
    yield from answers.orders(Situation(paths.managed, shared.installation, shared.policy))
    names = ", ".join(release.name for release in store.live_releases())
    yield order("guards", functools.partial(_check_guards, store), holds=names or "There are none.")


def _wirings(installation: Installation) -> list[ManagedWiring]:
    return [each for each in wirings(installation) if isinstance(each, ManagedWiring)]


def _check_hooks(wiring: ManagedWiring) -> Iterator[Finding]:
    document = wiring.hooks.read()
    for each in (finding for rule in wiring.rules() for finding in rule.check(document)):
        yield Finding(each.cause, f"{wiring.hooks.path}: {each.detail}", REMEDY)
    yield from wiring.obstacles([])


def _check_guards(store: Store) -> Iterator[Finding]:
    for problem in (each for release in store.live_releases() for each in live.damage(store, release)):
        yield Finding("changed", f"{problem.rstrip('.')}.", REMEDY)
    yield from (Finding("deleted", *deleted(name)) for name in store.lost_releases())
