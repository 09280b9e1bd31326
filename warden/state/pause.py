"""Pauses: of all but self-protection, of healing alone, or of one guard. Each runs out by itself."""

import contextlib
import errno
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, write_record
from warden.base.text import show_duration

LONGEST_SECONDS = 7 * 86400

# On a full disk each pause is an empty file, paused.NAME, whose time of change is its end.
_MARKER = "paused."
_ALL, _HEALING, _GUARD = "all", "healing", "guard."


class Pause(NamedTuple):
    """When each pause ends, by the wall clock: it must also run out while the machine sleeps or is off."""

    until: float = 0.0  # the full pause, and the only field that warden 0.1.0 reads
    healing_until: float = 0.0
    guards_until: Mapping[str, float] = {}

    @property
    def healing_resumes(self) -> float:
        return max(self.until, self.healing_until)

    def guard_resumes(self, name: str) -> float:
        return max(self.until, self.guards_until.get(name, 0.0))

    def sentences(self) -> Iterator[str]:
        """What is off just now, and for how long."""
        now = time.time()
        if now < self.until:
            yield (
                f"The gates and guards are off for another {show_duration(self.until - now)}, "
                "and nothing is healed. Only self-protection judges calls."
            )
        if max(now, self.until) < self.healing_until:
            judging = " Calls are still judged." * (self.until <= now)
            yield f"Nothing is healed for another {show_duration(self.healing_until - now)}.{judging}"
        for name, ends in sorted(self.guards_until.items()):
            if max(now, self.until) < ends:
                yield f"The guard {name} is off for another {show_duration(ends - now)}."


def begin(paths: Paths, seconds: float, *, healing: bool = False, guards: Sequence[str] = ()) -> Pause:
    """Pause what is named, or everything if nothing is. Other pauses keep their own ends."""
    before, ends = load(paths), time.time() + seconds
    pause = Pause(
        before.until if healing or guards else ends,
        ends if healing else before.healing_until,
        {**before.guards_until, **dict.fromkeys(guards, ends)},
    )
    try:
        write_record(paths.pause_file, pause._asdict())
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        names = [*[_HEALING] * healing, *(_GUARD + name for name in guards)] or [_ALL]
        # The record comes last: its change is what makes the supervisor look.
        for file in (*(paths.state_dir / f"{_MARKER}{name}" for name in names), paths.pause_file):
            durable.create(file, 0o600)
            os.utime(file, (ends, ends))
    else:
        _remove_markers(paths)
    return pause


def end(paths: Paths) -> None:
    _remove_markers(paths)
    durable.remove(paths.pause_file)


def load(paths: Paths) -> Pause:
    if not os.path.lexists(paths.pause_file):
        return Pause()
    recorded, ends = _recorded(paths), {}
    with contextlib.suppress(OSError):
        ends = {file.name.removeprefix(_MARKER): file.lstat().st_mtime for file in _markers(paths)}
    guards = {name.removeprefix(_GUARD): end for name, end in ends.items() if name.startswith(_GUARD)}
    return Pause(
        ends.get(_ALL, recorded.until),
        ends.get(_HEALING, recorded.healing_until),
        {**recorded.guards_until, **guards},
    )


def _markers(paths: Paths) -> list[Path]:
    return list(paths.state_dir.glob(f"{_MARKER}*"))


def _remove_markers(paths: Paths) -> None:
    for file in _markers(paths):
        durable.remove(file)


def _recorded(paths: Paths) -> Pause:
    """A record that cannot be read is no pause."""
    with contextlib.suppress(WardenError, OSError, AttributeError, TypeError, ValueError):
        if record := read_record(paths.pause_file):
            guards = {name: float(ends) for name, ends in record.get("guards_until", {}).items()}
            return Pause(float(record.get("until", 0)), float(record.get("healing_until", 0)), guards)
    return Pause()
