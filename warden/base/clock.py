"""The time by which a gate dates and expires what it stores. In a replay it is the transcript's."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar

_replayed: ContextVar[float | None] = ContextVar("replayed", default=None)


def now() -> float:
    replayed = _replayed.get()
    return time.time() if replayed is None else replayed


@contextlib.contextmanager
def set_to(seconds: float) -> Iterator[None]:
    token = _replayed.set(seconds)
    try:
        yield
    finally:
        _replayed.reset(token)
