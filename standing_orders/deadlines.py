"""Files that may keep a reader waiting for ever: on a dead network share, or behind a dialog of macOS."""

import dataclasses
import math
import threading
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

from standing_orders.orders import Finding, Order

BRIEF_PATIENCE_SECONDS = 0.5  # for a caller that has heals waiting
PATIENCE_SECONDS = 2.0
LONG_PATIENCE_SECONDS = 10.0  # for work that writes, or that reads a great deal

_SLICE_SECONDS = 0.1
_T = TypeVar("_T")


@dataclasses.dataclass(frozen=True)
class IsolatedOrder(Order):
    """A slow order whose paths the loop's own thread never touches."""

    # Asked again after each pass, so that a check can find more to watch. It must not use the disk.
    isolated_paths: Callable[[], Iterable[Path]] = tuple


class Stalled(TimeoutError):
    """The work has not ended. It goes on in its own thread."""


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


def within(seconds: float, key: Hashable, work: Callable[[], _T]) -> _T:
    """What `work` returns or raises, or Stalled. There is one thread at most for each key."""
    call = _Call(key, work)
    while (earlier := _CALLS.setdefault(key, call)) is not call:
        earlier.wait(seconds)
    call.start()
    call.wait(seconds)
    if call.error:
        raise call.error
    return call.result


class _Call(Generic[_T]):
    result: _T

    def __init__(self, key: Hashable, work: Callable[[], _T]) -> None:
        self._key, self._work = key, work
        self._ended, self._overdue = threading.Event(), 0.0
        self.error: Exception | None = None

    def start(self) -> None:
        try:
            threading.Thread(target=self._run, name="deadline", daemon=True).start()
        except RuntimeError as error:  # no thread is to be had
            self.error = error
            self._end()

    def wait(self, seconds: float) -> None:
        """Slices are counted and the clock is not, so that a process that was suspended sees no stall."""
        slices = math.ceil((seconds - self._overdue) / _SLICE_SECONDS)
        if not (any(self._ended.wait(_SLICE_SECONDS) for _ in range(slices)) or self._ended.is_set()):
            self._overdue = max(self._overdue, seconds)
            raise Stalled("A read or a write does not return.")

    def _run(self) -> None:
        try:
            self.result = self._work()
        except Exception as error:
            self.error = error
        finally:
            self._end()

    def _end(self) -> None:
        del _CALLS[self._key]
        self._ended.set()


_CALLS: dict[Hashable, "_Call[Any]"] = {}
