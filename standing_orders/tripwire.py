"""Which paths may have changed, by one inotify queue. A poll can skip the others.

watchdog cannot do this job. It spends a thread on each folder, and does not say when it has lost events.
"""

import contextlib
import ctypes
import errno
import math
import os
import re
import select
import stat
import struct
import sys
import time
from collections.abc import Iterator, Set
from pathlib import Path

TRUST_SECONDS = 60.0  # then every path is looked at again: a write to a mapped file raises no event

# On the others, such as NFS and FUSE, a file can change without this kernel's knowing.
_LOCAL = {b"ext2", b"ext3", b"ext4", b"xfs", b"btrfs", b"bcachefs", b"zfs", b"f2fs", b"tmpfs", b"overlay"}
_MAX_LINKS = 40
_MOST_BYTES = 2**19

# From inotify(7).
_EVENT = struct.Struct("iIII")
_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 2, 4, 8, 0x40, 0x80, 0x100, 0x200
_OVERFLOW, _DONT_FOLLOW, _MASK_ADD = 0x4000, 0x2000000, 0x20000000
_OF_FOLDER = _ATTRIB | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_OF_FILE = _ATTRIB | _MODIFY | _CLOSE_WRITE


class Tripwire:
    """A path is a suspect until it is covered, and again once anything on the way to it has changed.

    Cover a path first and look at it afterwards, so that no change falls in between. One thread at a time
    may use it.
    """

    def __init__(self) -> None:
        self._events = self._mounts = -1
        self._paths: Set[Path] = frozenset()
        self._suspects: set[Path] = set()
        self._heard: set[Path] = set()
        self._uncoverable: set[Path] = set()
        self._is_local: dict[str, bool] = {}  # by mount point
        self._watched: dict[int, set[str]] = {}  # real paths, by watch
        self._passing: dict[str, set[Path]] = {}  # by a real path on their way; "/a/" is any entry of /a
        self._modes: dict[str, int] = {}  # of real paths, until the next change
        self._trusted_until = -math.inf

    def start(self) -> None:
        """Before this, or where inotify is not to be had, nothing can be covered."""
        if sys.platform == "linux":
            with contextlib.suppress(OSError):
                self._libc = ctypes.CDLL(None, use_errno=True)
                self._mounts = os.open("/proc/self/mounts", os.O_RDONLY)
                self._events = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def stop(self) -> None:
        descriptors, self._events, self._mounts = {self._events, self._mounts}, -1, -1
        for descriptor in descriptors - {-1}:
            os.close(descriptor)

    def follow(self, paths: Set[Path]) -> None:
        if paths is not self._paths:
            self._suspects = (self._suspects & paths) | (paths - self._paths)
            self._heard &= paths
            self._paths = paths

    def is_quiet(self) -> bool:
        """Whether there is sure to be no suspect. Any thread may ask this."""
        return not (self._suspects or self._has_news() or time.monotonic() > self._trusted_until)

    def suspects(self) -> set[Path]:
        if self._has_news():
            self._read_events()
        if self._events >= 0 and time.monotonic() > self._trusted_until:
            self._start_afresh()
        return self._suspects.copy()

    def take_heard(self) -> set[Path]:
        """The paths that `suspects` has found an event for, since this was last called."""
        heard, self._heard = self._heard, set()
        return heard

    def wait(self, interruption: int) -> bool:
        """For an event. False if that descriptor can be read first. Any thread may call this."""
        waiting = select.poll()
        for descriptor in {self._events, interruption} - {-1}:
            waiting.register(descriptor, select.POLLIN)
        return interruption not in dict(waiting.poll())

    def cover(self, path: Path) -> bool:
        """False if it has to be polled. No file system but a local one is touched to find that out."""
        if self._events < 0 or path in self._uncoverable:
            return False
        try:
            for step in self._way_to(path):
                self._passing.setdefault(step, set()).add(path)
        except OSError:
            self._uncoverable.add(path)
            return False
        self._suspects.discard(path)
        return True

    def _has_news(self) -> bool:
        events, mounts = self._events, self._mounts
        if min(events, mounts) < 0:
            return False
        waiting = select.poll()
        waiting.register(events, select.POLLIN)
        waiting.register(mounts, select.POLLPRI)
        ready = dict(waiting.poll(0))
        if mounts in ready:
            self._trusted_until = -math.inf
        return events in ready

    def _read_events(self) -> None:
        data, offset = os.read(self._events, _MOST_BYTES), 0
        if len(data) > _MOST_BYTES // 2:  # a look at everything is cheaper than reading a flood
            self._trusted_until = -math.inf
            return
        while offset < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, offset)
            offset += _EVENT.size + length
            name = os.fsdecode(data[offset - length : offset].rstrip(b"\0"))
            if mask & _OVERFLOW:
                self._trusted_until = -math.inf
            for real in self._watched.get(watch, ()):
                for step in (f"{real}/{name}", f"{real}/") if name else (real,):
                    if step in self._passing:
                        tripped = self._passing.pop(step) & self._paths
                        self._suspects |= tripped
                        self._heard |= tripped
                        self._modes.clear()

    def _start_afresh(self) -> None:
        self._suspects = set(self._paths)
        self._trusted_until = time.monotonic() + TRUST_SECONDS
        for watch in self._watched:
            self._libc.inotify_rm_watch(self._events, watch)
        with contextlib.suppress(BlockingIOError):
            while os.read(self._events, _MOST_BYTES):
                pass
        self._watched, self._passing, self._modes, self._uncoverable, self._is_local = {}, {}, {}, set(), {}
        with contextlib.suppress(OSError), open(self._mounts, "rb", closefd=False) as table:
            table.seek(0)
            rows = [line.split(b" ") for line in table]
            self._is_local = {_unescaped(row[1]).rstrip("/"): row[2] in _LOCAL for row in rows}

    def _way_to(self, path: Path) -> Iterator[str]:
        """Each real path on the way, with a watch set on it before anything in it is looked at."""
        here, rest, links = "", str(path).split("/")[::-1], 0  # the root is ""
        if not path.is_absolute():
            raise OSError("it depends on the working folder")
        self._mode_of(here)
        yield here
        while rest:
            if (name := rest.pop()) in ("", ".", ".."):
                here = here.rpartition("/")[0] if name == ".." else here
                continue
            yield (step := f"{here}/{name}")
            if stat.S_ISDIR(mode := self._mode_of(step)):
                here = step
            elif stat.S_ISLNK(mode) and (links := links + 1) <= _MAX_LINKS:
                target = os.readlink(step)
                here = "" if target.startswith("/") else here
                rest += target.split("/")[::-1]
            else:
                return
        yield f"{here}/"

    def _mode_of(self, real: str) -> int:
        """Zero if it is missing. A file has a watch of its own, which hears a write through a hard link."""
        if real not in self._modes:
            if not self._is_local.get(real, bool(real)):
                raise OSError("it is not on a local file system")
            try:
                mode = os.lstat(real or "/").st_mode
            except FileNotFoundError:
                mode = 0
            if mode:
                mask = (_OF_FOLDER if stat.S_ISDIR(mode) else _OF_FILE) | _DONT_FOLLOW | _MASK_ADD
                if (watch := self._libc.inotify_add_watch(self._events, os.fsencode(real or "/"), mask)) >= 0:
                    self._watched.setdefault(watch, set()).add(real)
                elif ctypes.get_errno() != errno.ENOENT:  # if it has just gone, an event is waiting
                    raise OSError("it cannot be watched")
            self._modes[real] = mode
        return self._modes[real]


def _unescaped(mount_point: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), mount_point))
