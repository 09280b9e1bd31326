"""What is in the sealed places now. Each file goes by its real path, and each link is an entry of its own."""

import contextlib
import fnmatch
import functools
import os
import stat
import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rollback import durable
from rollback.entries import Entry, inspect
from rollback.errors import Refused
from rollback.links import real_path
from warden.base.errors import WardenError

MOST_ENTRIES = 20_000
MOST_BYTES = 512 * 2**20

_COARSEST_CLOCK_SECONDS = 2
# What programs leave among the records as they run.
_TOOL_FOLDERS = frozenset(
    """.git .hub .archive .curator_backups .clawhub .clawdhub .system .venv venv node_modules __pycache__
    .cache .pytest_cache .mypy_cache .ruff_cache""".split()  # noqa: SIM905
)
_TOOL_ENDINGS = ("~", ".log", ".lock", ".tmp", durable.TEMPORARY_SUFFIX)


class Place(NamedTuple):
    root: str
    below: str = ""  # a file or a folder in it. `*` stands for part of one name.
    harness: str = ""  # empty for one that the user named


class Scan:
    """`follows` says whether to go on behind a link, given its path and its entry."""

    def __init__(
        self, places: Iterable[Place], ignored: Sequence[str], follows: Callable[[str, Entry], bool]
    ) -> None:
        self.entries: dict[str, Entry] = {}
        self.names: dict[str, str] = {}  # the path by which an agent reaches each entry
        self.places: dict[str, set[Place]] = {}
        self.ends: dict[Place, list[str]] = {}  # the paths that each place stands for, there or not
        self.looked_at: set[str] = set()  # a change to any of these can change the result
        self._ignored, self._follows, self._bytes = ignored, follows, 0
        self._seen: set[tuple[str, tuple[str, ...], Place]] = set()
        for place in places:
            self.looked_at.add(os.path.join(place.root, place.below))
            steps = tuple(filter(None, place.below.split("/")))
            self._visit(located(place.root), place.root, steps, place)

    def _visit(self, path: str, name: str, steps: tuple[str, ...], place: Place) -> None:
        if (path, steps, place) in self._seen or is_within(self._ignored, path, name):
            return
        self._seen.add((path, steps, place))
        # A folder on the way, such as a workspace, changes all day. Only what is sought in it matters.
        self.looked_at.add(path if not steps or "*" in steps[0] else os.path.join(path, steps[0]))
        is_top = name.count("/") + len(steps) == os.path.join(place.root, place.below).rstrip("/").count("/")
        if is_top and not any("*" in step for step in steps):
            self.ends.setdefault(place, []).append(os.path.join(path, *steps))
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                for child in _children(path, steps):
                    self._visit(f"{path}/{child}", f"{name}/{child}", steps[1:], place)
            elif (stat.S_ISLNK(status.st_mode) or not steps) and (entry := self._add(path, status, place)):
                self.names.setdefault(path, name)
                if entry.kind == "link" and self._follows(path, entry):
                    self._visit(
                        located(os.path.join(os.path.dirname(path), entry.target)), name, steps, place
                    )
        if len(self.looked_at) > MOST_ENTRIES:
            raise _too_much(f"{MOST_ENTRIES:,} files and folders", place)

    def _add(self, path: str, status: os.stat_result, place: Place) -> Entry | None:
        self._bytes += status.st_size * (path not in self.entries)
        if self._bytes > MOST_BYTES:
            raise _too_much(f"{MOST_BYTES // 2**20} MiB", place)
        if entry := _read_if_changed(path, status):
            self.entries[path] = entry
            self.places.setdefault(path, set()).add(place)
        return entry


def located(path: str) -> str:
    """With each link on the way resolved, but not one at the end."""
    folder, name = os.path.split(path.rstrip("/"))
    return os.path.normpath(os.path.join(real_path(folder or "/"), name))


def is_within(folders: Iterable[str], *paths: str) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders for path in paths)


def entry_at(path: str) -> Entry | None:
    """None for a folder, and for what has come to lie behind a link. What cannot be read is `special`."""
    return _read(path) if located(path) == path else None


def _read_if_changed(path: str, status: os.stat_result) -> Entry | None:
    # A second write within one tick of the file system's clock would not show in the times.
    if time.time() - status.st_ctime < _COARSEST_CLOCK_SECONDS:
        return _read(path)
    return _read_once(path, status.st_ino, status.st_ctime_ns)


@functools.lru_cache(maxsize=MOST_ENTRIES)
def _read_once(path: str, *_: int) -> Entry | None:
    return _read(path)


def _read(path: str) -> Entry | None:
    try:
        entry = inspect(path)
    except Refused:
        return Entry("special")
    return None if entry and entry.kind == "folder" else entry


def _children(folder: str, steps: tuple[str, ...]) -> list[str]:
    if steps:
        return sorted(fnmatch.filter(os.listdir(folder), steps[0])) if "*" in steps[0] else [steps[0]]
    with os.scandir(folder) as listing:
        return sorted(each.name for each in listing if _is_record(each))


def _is_record(found: os.DirEntry[str]) -> bool:
    if found.is_dir():
        return found.name not in _TOOL_FOLDERS
    is_hidden = found.name.startswith(".") and not found.name.endswith(".md")
    return not (is_hidden or found.name.endswith(_TOOL_ENDINGS))


def _too_much(limit: str, place: Place) -> WardenError:
    return WardenError(
        f"With {os.path.join(place.root, place.below)} the records pass the limit of {limit}. "
        "Leave a part out with `warden seal --ignore PATH`."
    )
