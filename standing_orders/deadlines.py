"""Orders on files that may block for ever: on a dead network share, or behind a dialog of macOS."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from standing_orders.orders import Finding, Order
from standing_orders.time_limit import Stalled, within

PATIENCE_SECONDS = 2.0
LONG_PATIENCE_SECONDS = 10.0  # for work that writes, or that reads a great deal

_T = TypeVar("_T")


@dataclasses.dataclass(frozen=True)
class IsolatedOrder(Order):
    """A slow order whose paths the loop's own thread never touches."""

    # Asked again after each pass, so that a check can find more to watch. It must not use the disk.
    isolated_paths: Callable[[], Iterable[Path]] = tuple


def isolated(order: Order, paths: Callable[[], Iterable[Path]] | None = None) -> IsolatedOrder:
    """The order as an isolated one. It watches `paths()`, or else what it watched before."""
    fields: dict[str, Any] = vars(order) | {"slow": True, "watch": (), "on_change": None}
    return IsolatedOrder(**fields, isolated_paths=paths or (lambda: order.watch))


def with_deadline(order: Order, what: Path | str, seconds: float = PATIENCE_SECONDS) -> Order:
    """The order, with a finding in place of a check that does not end. Those on one `what` take turns."""

    def check() -> Iterable[Finding | str]:
        try:
            return within(seconds, what, lambda: list(order.check() or ()))
        except Stalled:
            return [stalled(what)]

    def long(work: Callable[[], _T]) -> Callable[[], _T]:
        return lambda: within(LONG_PATIENCE_SECONDS, what, work)

    heal, remember = order.heal, order.remember
    return dataclasses.replace(
        order,
        check=check,
        heal=heal and long(heal),
        remember=remember and long(lambda: list(remember() or ())),
    )


def stalled(what: Path | str) -> Finding:
    return Finding(
        f"stalled:{what}",
        f"A read of {what} does not return, so it is not checked.",
        "On macOS, answer the dialog that asks for access. If it is on a network drive, reconnect that.",
        healable=False,
    )
