"""File events, as hints. Whatever they miss, the loop's poll finds."""

import contextlib
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from rollback.links import real_path
from standing_orders.tripwire import Tripwire

# Reads are events too, and a handler that reads the file would wake itself for ever.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]
_MAX_LINKS = 40
_SELF_TEST_SECONDS = 2.0


class Watcher:
    """Calls `changed` with each path that may have changed, on any thread.

    A tripwire hears of a change a millisecond before watchdog does, so watchdog gets only what that leaves.
    """

    def __init__(self, changed: Callable[[Path], None]) -> None:
        self._changed = changed
        self._tripwire, self._lock = Tripwire(), threading.Lock()
        self._folders: _FolderWatcher | None = None
        self._stop: int | None = None

    @property
    def problem(self) -> str:
        """Why events cannot be relied on, or an empty string."""
        return self._folders.problem if self._folders else ""

    def start(self) -> None:
        self._tripwire.start()
        stopped, self._stop = os.pipe()
        threading.Thread(target=self._listen, args=[stopped], name="watcher", daemon=True).start()

    def stop(self) -> None:
        if (stop := self._stop) is not None:
            self._stop = None
            os.write(stop, b"\n")  # a forked child may hold the pipe open
            os.close(stop)
        if self._folders:
            self._folders.stop()

    def follow(self, paths: Iterable[Path], moved: Iterable[Path] = ()) -> None:
        """Watch just these paths. For those in `moved`, the links and folders on the way may be new."""
        with self._lock:
            self._tripwire.follow(frozenset(paths))
            left = self._pass_on_events()
        if left and not self._folders:
            self._folders = _FolderWatcher(self._changed)
            self._folders.start()
        if self._folders:
            self._folders.follow(left, moved)

    def _listen(self, stopped: int) -> None:
        while self._tripwire.wait(stopped):
            with self._lock:
                self._pass_on_events()
        with self._lock:
            self._tripwire.stop()
        os.close(stopped)

    def _pass_on_events(self) -> list[Path]:
        """Returns the paths that the tripwire cannot cover."""
        left = [path for path in self._tripwire.suspects() if not self._tripwire.cover(path)]
        for path in self._tripwire.take_heard():
            self._changed(path)
        return left


class _FolderWatcher(events.FileSystemEventHandler):
    """A `Watcher` by way of watchdog.

    Only real folders are watched, and never recursively: a watch on a file dies with its inode, and a link
    raises no event for its target.
    """

    def __init__(self, changed: Callable[[Path], None]) -> None:
        self._changed = changed
        self._observer = Observer()
        self._routes: dict[Path, set[str]] = {}
        self._paths_by_name: dict[str, list[Path]] = {}
        self._watches: dict[str, tuple[ObservedWatch, tuple[int, int]]] = {}
        self._replaced_folders: set[str] = set()
        self._start_problem = self._watch_problem = ""

    @property
    def problem(self) -> str:
        return self._start_problem or self._watch_problem

    def start(self) -> None:
        _shorten_move_delay()
        try:
            self._observer.start()
            self._self_test()
        except OSError as error:
            self._start_problem = str(error)

    def stop(self) -> None:
        if self._observer.is_alive():
            self._observer.stop()
            self._observer.join()

    def follow(self, paths: Iterable[Path], moved: Iterable[Path] = ()) -> None:
        if self._start_problem:
            return
        stale = set(moved)
        routes = {
            path: _route(path) if path in stale or path not in self._routes else self._routes[path]
            for path in paths
        }
        if routes != self._routes:
            self._routes = routes
            by_name: dict[str, list[Path]] = {}
            for path, route in routes.items():
                for name in route:
                    by_name.setdefault(name, []).append(path)
            self._paths_by_name = by_name
        self._arm({os.path.dirname(name) for name in self._paths_by_name})

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for name in map(os.fsdecode, (event.src_path, event.dest_path)):
            if event.is_directory and name in self._watches:
                self._replaced_folders.add(name)  # a new folder can get the old one's inode number
            for path in self._paths_by_name.get(name, ()):
                self._changed(path)

    def _arm(self, folders: set[str]) -> None:
        # A watch follows a folder that is renamed, and its thread ends with one that is deleted.
        alive = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        for folder, (watch, identity) in list(self._watches.items()):
            replaced = folder in self._replaced_folders or identity != _identity(folder)
            if replaced or folder not in folders or watch not in alive:
                self._replaced_folders.discard(folder)
                del self._watches[folder]
                with contextlib.suppress(KeyError, OSError):
                    self._observer.unschedule(watch)
        problem = ""
        for folder in folders - self._watches.keys():
            identity = _identity(folder)
            try:
                self._watches[folder] = self._observer.schedule(self, folder, event_filter=_CHANGES), identity
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                problem = f"{folder}: {error}"
        self._watch_problem = problem

    def _self_test(self) -> None:
        class Listener(events.FileSystemEventHandler):
            def on_any_event(self, event: events.FileSystemEvent) -> None:
                heard.set()

        heard = threading.Event()
        with tempfile.TemporaryDirectory() as folder:
            watch = self._observer.schedule(Listener(), real_path(folder), event_filter=_CHANGES)
            Path(folder, "cookie").touch()
            if not heard.wait(_SELF_TEST_SECONDS):
                self._start_problem = "no event came for a test file"
            self._observer.unschedule(watch)


def _route(path: Path) -> set[str]:
    """The names whose change changes what `path` means: each link on the way, the end, and its folder."""
    names: set[str] = set()
    here, rest = "/", list(reversed(path.parts[1:]))
    while rest and len(names) <= _MAX_LINKS:
        step = os.path.normpath(os.path.join(here, rest.pop()))
        try:
            target = Path(os.readlink(step))
        except OSError:
            if rest and os.path.isdir(step):
                here = step
                continue
            # FSEvents is recursive underneath, so watching a folder's parent may mean the whole home.
            return names | ({step} if sys.platform == "darwin" else {step, here})
        if step in names:
            break
        names.add(step)
        here = "/" if target.is_absolute() else here
        rest += reversed(target.parts[1:] if target.is_absolute() else target.parts)
    return names


def _identity(folder: str) -> tuple[int, int]:
    try:
        status = os.stat(folder)
    except OSError:
        return 0, 0
    return status.st_dev, status.st_ino


def _shorten_move_delay() -> None:
    """After a move out of a folder, watchdog holds all its events for 500 ms in case the other half comes."""
    with contextlib.suppress(ImportError):
        from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

        InotifyMoveEventGrouper.delay = 0.002
