"""One run's log: a JSON object a line.

Each entry says at which byte it starts (`at`), and where the run's start, last state, hand-off and decision
are (`marks`). So the last line leads to all that orientation needs, and shows if an earlier one has moved.
"""

import contextlib
import errno
import json
import os
import stat
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from rollback import durable
from warden.base.locks import try_lock_open
from warden.coordination.directory import Busy

Entry = dict[str, Any]

MARKED_TYPES = ("state", "handoff", "decision")
RECENT_BYTES = 128 * 1024

_MOST_STREAKS = 64
_NEAR_BYTES = 64 * 1024
_FIRST_READ_BYTES = 4096
_LONGEST_READ_BYTES = 2**20
_FIELDS = {"id": str, "type": str, "run": str, "workstream": str, "source": dict, "at": int, "marks": dict}


class Line(NamedTuple):
    at: int
    data: bytes
    entry: Entry | None  # None if the line holds none

    @property
    def end(self) -> int:
        return self.at + len(self.data)

    @property
    def torn(self) -> bool:
        """Only a last line can be: its writer died, and never acknowledged it."""
        return self.entry is None and not self.data.endswith(b"\n")

    @property
    def sound(self) -> Entry | None:
        """The entry, if it still stands where it was written."""
        return self.entry if self.entry and self.entry["at"] == self.at else None


class _Streak(NamedTuple):
    """The end of a log, as this process wrote it. While nobody else writes, it need not be read back."""

    stamp: tuple[int, int, int]
    last: Line
    starts: dict[str, int]  # of the recent entries, by id, oldest first


_streaks: dict[Path, _Streak] = {}


class Log:
    """An open log. Reading needs no lock, since a line that is being written reads as a torn one."""

    def __init__(self, file: Path, *, writing: bool = False) -> None:
        self.file = file
        access = os.O_RDWR if writing else os.O_RDONLY
        self._descriptor = os.open(file, access | os.O_NOFOLLOW | os.O_NONBLOCK)
        if not stat.S_ISREG(os.fstat(self._descriptor).st_mode):
            os.close(self._descriptor)
            raise OSError(errno.EINVAL, "not a regular file", str(file))

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self._descriptor)

    @contextlib.contextmanager
    def locked(self, patience: float) -> Iterator[None]:
        with try_lock_open(self._descriptor, patience) as held:
            if not held:
                raise Busy(self.file)
            if os.fstat(self._descriptor).st_nlink == 0:
                raise FileNotFoundError(errno.ENOENT, "removed a moment ago", str(self.file))
            yield

    def forwards(self, at: int = 0) -> Iterator[Line]:
        with open(self._descriptor, "rb", closefd=False) as file:
            file.seek(at)
            for data in file:
                line = Line(at, data, _parsed(data))
                if not line.torn:
                    yield line
                if not data.endswith(b"\n"):
                    return
                at = line.end

    def backwards(self) -> Iterator[Line]:
        start, step, held = os.fstat(self._descriptor).st_size, _FIRST_READ_BYTES, b""
        while start:
            step = min(step, start)
            start -= step
            held = os.pread(self._descriptor, step, start) + held
            end = len(held)
            while end and ((cut := held.rfind(b"\n", 0, end - 1) + 1) or not start):
                line = Line(start + cut, held[cut:end], _parsed(held[cut:end]))
                if not line.torn:
                    yield line
                end = cut
            held, step = held[:end], max(min(step * 2, _LONGEST_READ_BYTES), end)

    def entry_at(self, at: int) -> Entry | None:
        line = next(self.forwards(at), None)
        return line.entry if line else None

    def find(self, id: str) -> Entry | None:
        opening = _opening(id)
        for start in range(0, os.fstat(self._descriptor).st_size, _LONGEST_READ_BYTES):
            at = os.pread(self._descriptor, _LONGEST_READ_BYTES + len(opening), start).find(opening)
            if at >= 0:
                return self.entry_at(start + at)
        return None

    def holds_any(self, texts: tuple[bytes, ...]) -> bool:
        size, overlap = os.fstat(self._descriptor).st_size, max(map(len, texts))
        for start in range(0, size, _LONGEST_READ_BYTES):
            data = os.pread(self._descriptor, min(_LONGEST_READ_BYTES + overlap, size), start)
            if any(text in data for text in texts):
                return True
        return False

    def find_recent(self, id: str) -> Entry | None:
        """Call it under the lock."""
        end = os.fstat(self._descriptor).st_size
        start = max(end - RECENT_BYTES, 0)
        if streak := self._streak():
            if id in streak.starts:
                return self.entry_at(streak.starts[id])
            end = next(iter(streak.starts.values()), end)
        at = os.pread(self._descriptor, max(end - start, 0), start).rfind(_opening(id))
        return self.entry_at(start + at) if at >= 0 else None

    def last_with(self, text: bytes, followed_by: bytes) -> Entry | None:
        """The last entry near the end whose line holds the text, unless the other does not follow."""
        end = os.fstat(self._descriptor).st_size
        tail = os.pread(self._descriptor, _NEAR_BYTES, start := max(end - _NEAR_BYTES, 0))
        at = tail.rfind(text)
        if at < 0 or followed_by not in tail[at:]:
            return None
        return self.entry_at(start + tail.rfind(b"\n", 0, at) + 1)

    def append(self, entry: Entry, beginning: Callable[[], Entry]) -> Entry:
        """Call it under the lock. `beginning` gives the further fields of a first entry."""
        streak = self._streak()
        last = streak.last if streak else next(self.backwards(), None)
        end = last.end if last else 0
        gap = b"\n" if last and not last.data.endswith(b"\n") else b""
        at = end + len(gap)
        carried: Entry
        if "root" in entry:
            carried = {"marks": {"start": at}}
        elif last is None:
            carried = {**beginning(), "marks": {"start": at}}
        elif last.sound:
            carried = {key: last.sound[key] for key in ("marks", "broken") if key in last.sound}
        else:
            carried = {"marks": {}, "broken": "damaged"}
        stored = {"id": entry["id"], **entry, "at": at, **carried}
        if entry["type"] == "decision" and "decision" in stored["marks"]:
            stored["earlier"] = stored["marks"]["decision"]
        if entry["type"] in MARKED_TYPES:
            stored["marks"] = {**stored["marks"], entry["type"]: at}
        line = Line(at, json.dumps(stored).encode() + b"\n", stored)
        with durable.writing(self.file):
            durable.append_at(self._descriptor, end, gap + line.data)
        self._remember(entry["id"], line, streak.starts if streak else {})
        return stored

    def sync(self) -> None:
        with durable.writing(self.file):
            durable.sync_file(self._descriptor)
            durable.sync_folder(self.file.parent)  # whoever made the file may have died before it did this

    def _stamp(self) -> tuple[int, int, int]:
        status = os.fstat(self._descriptor)
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _streak(self) -> _Streak | None:
        streak = _streaks.get(self.file)
        return streak if streak and streak.stamp == self._stamp() else None

    def _remember(self, id: str, line: Line, starts: dict[str, int]) -> None:
        starts[id] = line.at
        while starts and starts[oldest := next(iter(starts))] < line.end - RECENT_BYTES:
            del starts[oldest]
        if len(_streaks) >= _MOST_STREAKS and self.file not in _streaks:
            _streaks.clear()
        _streaks[self.file] = _Streak(self._stamp(), line, starts)


def _opening(id: str) -> bytes:
    """How an entry's line starts. No text within an entry looks like it, as its quotes are escaped."""
    return b'{"id": %b,' % json.dumps(id).encode()


def is_entry(fields: Any) -> bool:
    try:
        return (
            all(isinstance(fields[name], kind) for name, kind in _FIELDS.items())
            and all(isinstance(at, int) and 0 <= at <= fields["at"] for at in fields["marks"].values())
            and datetime.fromisoformat(fields["time"]).tzinfo is not None
        )
    except (ValueError, TypeError, KeyError):
        return False


def _parsed(data: bytes) -> Entry | None:
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return fields if is_entry(fields) else None
