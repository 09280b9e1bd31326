"""warden's own standing orders. Each module has `orders(situation)`, and a line in MODULES."""

import contextlib
import dataclasses
import importlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from standing_orders import Finding, NotYet, Order
from standing_orders.deadlines import IsolatedOrder
from standing_orders.stillness import Stillness
from warden.base.locks import wiring_lock
from warden.guards.store import store_of
from warden.harnesses.installed import wirings
from warden.orders import loadable, profiles
from warden.state.situation import Situation

# The launcher comes first: a hook must not be wired back before there is something for it to run.
MODULES = (
    "launcher",
    "plugins",
    "present",
    "answers",
    "agents",
    "owner",
    "adopted",
    "sealed",
    "declared",
    "state",
    "tool_names",
    "unmatched",
    "consolidation",
    "coordination",
)
# A managed installation has no user's hooks, conversations or processes to look after.
MANAGED_MODULES = ("launcher", "present", "managed", "answers", "declared", "state")
# These stand with or without a harness.
PUBLISHED = ("guards", "declared_guards", "trial", "bundles")

_STEPS = ("plugin", "present", "loadable", "answers")
_LOCK_PATIENCE_SECONDS = 0.2
_DELETING_SECONDS = 0.5
_TRIAL_LOOK_SECONDS = 0.2


def standing(situation: Situation) -> list[Order]:
    """Every order but those of `loadable`, `profiles` and `hooks`, which depend on who asks, and where."""
    return [*installed(situation), *published(situation)]


def probes(situation: Situation) -> list[Order]:
    """Those that run the wired command. `installed` has them too."""
    return _with_profiles(_made_by(["answers"], situation), situation) if situation.sites else []


def installed(situation: Situation) -> list[Order]:
    """Those that follow from the situation alone."""
    # A large module that would have no order to make is left out, so that status does not load it.
    in_use = {
        "consolidation": situation.policy.memory_nightly,
        "sealed": os.path.lexists(situation.paths.seal_dir / "on"),
        "adopted": situation.installation and situation.installation.adopted,
    }
    modules = MANAGED_MODULES if situation.paths.is_managed else MODULES
    wanted = [name for name in modules if in_use.get(name, True)]
    orders = _made_by([*wanted, "config"] if situation.sites else ["config"], situation)
    return _with_profiles(orders, situation)


def _with_profiles(orders: list[Order], situation: Situation) -> list[Order]:
    homes = {each.site.id: each.home for each in wirings(situation.installation) if each.is_profile}
    return [_until_deleted(order, homes.get(order.id.partition(".")[0])) for order in orders]


def published(situation: Situation) -> list[Order]:
    """Those that change with each publish."""
    return _made_by(PUBLISHED, situation) if situation.policy.guards or _has_published(situation) else []


def _has_published(situation: Situation) -> bool:
    store = store_of(situation.paths)
    traces = (store.releases, store.pristine, store.roster, store.bundles, store.journal)
    return any(map(os.path.lexists, traces))


def _made_by(modules: Iterable[str], situation: Situation) -> list[Order]:
    orders = [order for name in modules for order in _orders_of(name, situation)]
    return [dataclasses.replace(order, auto_heal=False) for order in orders] if situation.paused else orders


def _orders_of(name: str, situation: Situation) -> list[Order]:
    """A module that cannot make its orders is a finding. It must not take the other orders with it."""
    try:
        return list(importlib.import_module(f"{__name__}.{name}").orders(situation))
    except Exception as error:
        detail = f"warden could not set up its `{name}` orders: {type(error).__name__}: {error}."
        finding = Finding("unplanned", detail, "Mend that, then run `warden install`.")
        return [Order(f"orders-{name}", lambda: [finding])]


def _until_deleted(order: Order, profile: Path | None) -> Order:
    """An order in a profile's home rests while that is gone, and does not write into it as it is deleted."""
    if profile is None:
        return order
    home, heal = Stillness(profile), order.heal

    def check() -> Iterable[Finding | str] | None:
        if profile.is_dir():
            return order.check()
        gone = f"The profile {profile} was deleted."
        return [Finding("deleted", gone, "`warden install` forgets it.", warning=True)]

    def heal_unless_going() -> None:
        if not all(path.exists() for path in order.watch if path.is_relative_to(profile)):
            home.wait_for(_DELETING_SECONDS)
        if heal and profile.is_dir():
            heal()

    return dataclasses.replace(order, check=check, heal=heal and heal_unless_going)


def everything(situation: Situation, folders: Sequence[Path] = ()) -> list[Order]:
    """In the order in which a person reads them: each harness's steps, then the rest."""
    from warden.orders import hooks  # a third of status's imports, which can load while its probes run

    sites = [site.id for site in situation.sites]

    def place(order: Order) -> tuple[int, int]:
        site, step, *_ = [*order.id.split("."), ""]
        if site not in sites:
            return len(sites), 0
        return sites.index(site), _STEPS.index(step) if step in _STEPS else len(_STEPS)

    here = [*loadable.orders(situation, folders), *profiles.orders(situation, os.environ)]
    here += _made_by(["source_changes"], situation) if _has_published(situation) else []
    return sorted([*standing(situation), *here, *hooks.orders(situation, folders)], key=place)


def while_current(order: Order, situation: Situation, current: Callable[[], Situation]) -> Order:
    """The order, but never healing after an uninstall, a pause or a config change has outdated it.

    Nor does it heal a file that is on trial: that would fail the trial, or be undone with it.
    """
    heal = order.heal
    if heal is None:
        return order

    def heal_if_current() -> None:
        watched = order.isolated_paths() if isinstance(order, IsolatedOrder) else order.watch
        if any(map(store_of(situation.paths).on_trial, watched)):
            raise NotYet(_TRIAL_LOOK_SECONDS)
        # A slow heal would keep the lock from the others for too long.
        with contextlib.nullcontext() if order.slow else wiring_lock(situation.paths, _LOCK_PATIENCE_SECONDS):
            if current() is not situation:
                raise NotYet(0.01)
            heal()

    return dataclasses.replace(order, heal=heal_if_current)
