"""Watches the paths of isolated orders from its own thread, since even a `stat` there may never return."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from standing_orders.files import Signature, signature
from standing_orders.watcher import Watcher

_STUCK_SECONDS = 0.9
_NO_ANSWER: Signature = ()


class _Look(NamedTuple):
    folder: Path | None  # None while watches are being set
    since: float
    thread: threading.Thread


class IsolatedWatcher:
    """Calls `changed` with the paths that are new, have changed, or have stopped answering.

    A thread that gets stuck in a folder is left there. The next one skips that folder until it is back.
    """

    def __init__(self, changed: Callable[[set[Path]], None]) -> None:
        self._changed = changed
        self._paths: frozenset[Path] = frozenset()
        self._urgent: frozenset[Path] = frozenset()
        self._signatures: dict[Path, Signature] = {}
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
                self._thread = threading.Thread(target=self._run, name="isolated-watcher", daemon=True)
                self._thread.start()
        self._wake.set()

    def stop(self) -> None:
        self._paths, self._thread = frozenset(), None
        self._wake.set()
        if self._watcher and None not in self._stuck:
            self._watcher.stop()

    def _run(self) -> None:
        while self._wake.wait() and self._thread is threading.current_thread():
            self._wake.clear()
            self._round()

    def _round(self) -> None:
        heard, self._heard = self._heard, set()
        found: dict[Path, Signature] = {}
        for path in self._paths:
            found[path] = _NO_ANSWER
            if self._enter(path.parent):
                found[path] = signature(path)
            if not self._leave():
                return
        changed = {path for path in found if path in heard or found[path] != self._signatures.get(path)}
        self._signatures = found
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
            if folder in self._stuck and self._stuck[folder].is_alive():
                return False
            self._stuck.pop(folder, None)
            self._look = _Look(folder, time.monotonic(), threading.current_thread())
            return True

    def _leave(self) -> bool:
        """False if this thread was given up meanwhile."""
        with self._lock:
            if self._thread is not threading.current_thread():
                return False
            self._look = None
            return True
