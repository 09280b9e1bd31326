"""Watches the paths of isolated orders from its own thread, since even a `stat` there may never return."""

import errno
import functools
import math
import os
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from standing_orders.files import Signature, signature
from standing_orders.tripwire import Tripwire
from standing_orders.watcher import Watcher

_STUCK_SECONDS = 0.9
_NO_ANSWER: Signature = ()
_MISSING: Signature = (errno.ENOENT,)
_PLAIN = 5  # the length of a signature of something that is there, and is no link
_COARSEST_CLOCK_NS = 2 * 10**9  # of a file system
_BUSY_SUMMARY_SECONDS = 5.0


class _Look(NamedTuple):
    folder: Path | None  # None while watches are being set
    since: float
    thread: threading.Thread


class _Summary(NamedTuple):
    """What to look at to know that nothing has changed. One folder stands for all that is missing in it."""

    paths: frozenset[Path]
    polled: set[Path]  # those of them that the tripwire does not cover
    by_folder: dict[Path, list[tuple[str, Signature]]]
    until: float


class IsolatedWatcher:
    """Calls `changed` with the paths that are new, have changed, or have stopped answering.

    A thread that gets stuck in a folder is left there. The next one skips that folder until it is back.
    """

    def __init__(self, changed: Callable[[set[Path]], None]) -> None:
        self._changed = changed
        self._paths: frozenset[Path] = frozenset()
        self._urgent: frozenset[Path] = frozenset()
        self._signatures: dict[Path, Signature] = {}
        self._summary = _Summary(self._paths, set(), {}, -math.inf)
        self._tripwire = Tripwire()
        self._heard: set[Path] = set()
        self._moved: set[Path] = set()
        self._stuck: dict[Path | None, threading.Thread] = {}
        self._look: _Look | None = None
        self._thread: threading.Thread | None = None
        self._watcher: Watcher | None = None
        self._wake, self._lock = threading.Event(), threading.Lock()

    def follow(self, paths: Iterable[Path], urgent: Iterable[Path]) -> None:
        """Poll these paths, and for the urgent ones listen for events too."""
        wanted = frozenset(paths), frozenset(urgent)
        if wanted != (self._paths, self._urgent):
            self._paths, self._urgent = wanted
            self.poll()

    def has_seen(self, paths: Iterable[Path]) -> bool:
        return all(path in self._signatures for path in paths)

    def poll(self) -> None:
        """Have the paths looked at. It returns at once."""
        with self._lock:
            if self._look and time.monotonic() - self._look.since > _STUCK_SECONDS:
                self._stuck[self._look.folder] = self._look.thread
                self._look = self._thread = None
            if self._thread is None and self._paths:
                self._tripwire = Tripwire()  # a thread that was given up may still be using its own
                self._thread = threading.Thread(
                    target=self._run, args=[self._tripwire], name="isolated-watcher", daemon=True
                )
                self._thread.start()
        if self._summary.paths is not self._paths or not self._tripwire.is_quiet():
            self._wake.set()

    def stop(self) -> None:
        self._paths, self._thread = frozenset(), None
        self._wake.set()
        if self._watcher and None not in self._stuck:
            self._watcher.stop()

    def _run(self, tripwire: Tripwire) -> None:
        tripwire.start()
        try:
            while self._wake.wait() and self._thread is threading.current_thread():
                self._wake.clear()
                tripwire.follow(paths := self._paths)
                suspects = tripwire.suspects()
                if not self._is_unchanged(paths, suspects) and self._thread is threading.current_thread():
                    self._round(paths, suspects, tripwire)
        finally:
            tripwire.stop()

    def _is_unchanged(self, paths: frozenset[Path], suspects: set[Path]) -> bool:
        summary = self._summary
        if self._heard or summary.paths is not paths or summary.polled != suspects:
            return False
        if time.monotonic() > summary.until:
            return False
        for folder, marks in summary.by_folder.items():
            same = self._enter(folder) and _all_as_they_were(marks)
            if not (self._leave() and same):
                return False
        return True

    def _round(self, paths: frozenset[Path], suspects: set[Path], tripwire: Tripwire) -> None:
        heard, self._heard = self._heard, set()
        calm_since, seconds = time.time_ns() - _COARSEST_CLOCK_NS, math.inf
        found: dict[Path, Signature] = {}
        telling: dict[str, tuple[Path, Signature]] = {}
        look = functools.cache(signature)
        polled = suspects | (heard & paths)
        for path in list(polled):
            found[path], (folder, above) = _NO_ANSWER, _surroundings(path)
            if not self._enter(folder):
                seconds = -math.inf  # until that folder is back
            elif tripwire.cover(path):
                found[path] = signature(path)
                polled.remove(path)
            else:
                found[path] = look(name := str(path))
                stand_in = next((each for each in (name, *above) if look(each) != _MISSING), name)
                # A second change within one tick of the clock would not show in the folder's times.
                if stand_in != name and max(look(stand_in)[4::5], default=math.inf) > calm_since:
                    stand_in, seconds = name, min(seconds, _BUSY_SUMMARY_SECONDS)
                telling[stand_in] = folder, look(stand_in)
            if not self._leave():
                return
        by_folder: dict[Path, list[tuple[str, Signature]]] = {}
        for name, (folder, mark) in telling.items():
            by_folder.setdefault(folder, []).append((name, mark))
        self._summary = _Summary(paths, polled, by_folder, time.monotonic() + seconds)
        changed = {path for path in found if path in heard or found[path] != self._signatures.get(path)}
        self._signatures = {path: found[path] if path in found else self._signatures[path] for path in paths}
        if changed:
            self._moved |= changed
            self._changed(changed)
        if self._moved and (self._urgent or self._watcher) and self._enter(None):
            self._listen()
            self._leave()
            self._wake.set()  # whatever happened before a new watch was in place raised no event

    def _listen(self) -> None:
        moved, self._moved = self._moved, set()
        if self._watcher is None:
            self._watcher = Watcher(self._hear)
            self._watcher.start()
        self._watcher.follow((path for path in self._urgent if self._signatures.get(path)), moved)

    def _hear(self, path: Path) -> None:
        self._heard.add(path)
        self._wake.set()

    def _enter(self, folder: Path | None) -> bool:
        """False if an earlier thread is still stuck there."""
        with self._lock:
            if self._stuck and folder in self._stuck:
                if self._stuck[folder].is_alive():
                    return False
                del self._stuck[folder]
            self._look = _Look(folder, time.monotonic(), threading.current_thread())
            return True

    def _leave(self) -> bool:
        """False if this thread was given up meanwhile."""
        with self._lock:
            if self._thread is not threading.current_thread():
                return False
            self._look = None
            return True


def _all_as_they_were(marks: list[tuple[str, Signature]]) -> bool:
    """Where paths are polled, most idle time goes here. So no signature is built for what is no link."""
    try:
        for name, mark in marks:
            if len(mark) == _PLAIN:
                status = os.lstat(name)
                if status.st_ctime_ns != mark[4] or status.st_ino != mark[1] or status.st_size != mark[2]:
                    return False
            elif signature(name) != mark:
                return False
    except OSError:
        return False
    return True


@functools.lru_cache(maxsize=4096)
def _surroundings(path: Path) -> tuple[Path, tuple[str, ...]]:
    """The folder with which it would stall, and all those above it.

    A project's hidden folders stall with it, and each must not cost a thread and a wait of its own.
    """
    home = Path(os.path.expanduser("~"))
    owners = (each.parent for each in reversed(path.parents) if each.name.startswith("."))
    folder = next((each for each in owners if not home.is_relative_to(each)), path.parent)
    return folder, tuple(map(str, path.parents))
