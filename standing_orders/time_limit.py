"""Giving up on a system call that does not return. This is on the hook path."""

import contextlib
import functools
import math
import os
import queue
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Generic, TypeVar

from standing_orders.files import Signature, signature

BRIEF_PATIENCE_SECONDS = 0.5  # for a caller that has heals waiting

_SLICE_SECONDS = 0.1
_T = TypeVar("_T")


class Stalled(TimeoutError):
    """The work has not ended. It goes on in its own thread."""

    strerror = "it does not answer"


def is_behind_link(path: Path) -> bool:
    """Whether it, or a folder above it and below the home, is a link. No link is followed to find out."""
    return any(map(os.path.islink, _steps_to(path, os.environ.get("HOME"))))


@functools.lru_cache(maxsize=1024)  # each verdict asks
def _steps_to(path: Path, home: str | None) -> list[str]:
    steps = [*reversed(path.parents), path]
    return [str(step) for step in steps if not Path(home or os.path.expanduser("~")).is_relative_to(step)]


def through_links(look: Callable[[Path], _T], path: Path) -> _T:
    """`look(path)`, or Stalled if a link leads it into a folder that blocks."""
    if is_behind_link(path):
        return within(BRIEF_PATIENCE_SECONDS, path.parent, lambda: look(path))
    return look(path)


def signature_through_links(path: Path) -> Signature:
    """It also changes when a stalled look has returned, so that whoever gave up reads the file again."""
    try:
        return (*through_links(signature, path), _ENDED_LATE[path.parent] if _ENDED_LATE else 0)
    except Stalled:
        return ()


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
        with contextlib.suppress(IndexError):
            return _SPARE.pop().put(self)
        try:
            threading.Thread(target=_serve, args=[self], name="deadline", daemon=True).start()
        except RuntimeError as error:  # no thread is to be had
            self.error = error
            self._end()

    def wait(self, seconds: float) -> None:
        """Slices are counted and the clock is not, so that a process that was suspended sees no stall."""
        slices = math.ceil((seconds - self._overdue) / _SLICE_SECONDS)
        if not (any(self._ended.wait(_SLICE_SECONDS) for _ in range(slices)) or self._ended.is_set()):
            self._overdue = max(self._overdue, seconds)
            raise Stalled("A read or a write does not return.")

    def run(self) -> None:
        try:
            self.result = self._work()
        except Exception as error:
            self.error = error
        finally:
            self._end()

    def _end(self) -> None:
        if self._overdue:
            _ENDED_LATE[self._key] += 1
        del _CALLS[self._key]
        self._ended.set()


def _serve(call: _Call[Any]) -> None:
    """One thread stays for the next call, since starting one would cost more than most looks do."""
    inbox: queue.SimpleQueue[_Call[Any]] = queue.SimpleQueue()
    call.run()
    while not _SPARE:
        _SPARE.append(inbox)
        inbox.get().run()


_SPARE: list[queue.SimpleQueue[_Call[Any]]] = []
os.register_at_fork(after_in_child=_SPARE.clear)
_CALLS: dict[Hashable, "_Call[Any]"] = {}
_ENDED_LATE: Counter[Hashable] = Counter()
