"""The user's running processes. A process is read only while it is new, so that idling costs little."""

import contextlib
import os
import threading
import time
from collections.abc import Callable

import psutil

_FRESH_SECONDS = 1.0
_SETTLED_SECONDS = 5.0  # until then a process may be a wrapper that has yet to exec the agent
_FORGET_SECONDS = 30.0  # by then an id may have passed to another process


class ProcessList:
    """Shared by the orders of all harnesses: those that ask at the same time share one look."""

    def __init__(self, is_of_interest: Callable[[list[str]], bool]) -> None:
        self._is_of_interest = is_of_interest
        self._lock = threading.Lock()
        self._first_seen: dict[int, float] = {}
        self._ruled_out: set[int] = set()
        self._found: list[tuple[psutil.Process, list[str]]] = []
        self._taken = -_FRESH_SECONDS

    def processes(self) -> list[tuple[psutil.Process, list[str]]]:
        """Those of interest, with their command lines."""
        with self._lock:
            if time.monotonic() - self._taken >= _FRESH_SECONDS:
                self._take()
            return self._found

    def _take(self) -> None:
        if time.monotonic() - self._taken > _FORGET_SECONDS:
            self._ruled_out, self._first_seen = set(), {}
        self._taken, pids, self._found = time.monotonic(), set(psutil.pids()), []
        self._ruled_out &= pids
        self._first_seen = {pid: self._first_seen.get(pid, self._taken) for pid in pids - self._ruled_out}
        for pid, first_seen in sorted(self._first_seen.items()):
            with contextlib.suppress(Exception):  # on macOS psutil can raise even SystemError
                process = psutil.Process(pid)
                words = process.cmdline()
                if words and self._is_of_interest(words) and process.uids().real == os.getuid():
                    self._found.append((process, words))
                    continue
            if self._taken - first_seen >= _SETTLED_SECONDS:
                self._ruled_out.add(pid)
