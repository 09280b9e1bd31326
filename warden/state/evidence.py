"""What real calls have shown of hooks. No command and no output is stored, so no secret can be."""

import contextlib
import os
import time
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, short_hash, write_record

KEEP_SECONDS = 86400  # a failure that has not come again by then is forgotten

_MOST_FAILURES = 200
_REPEAT_SECONDS = 600


class Failure(NamedTuple):
    """A harness's own record that a hook failed. Its repeats share one file, whose mtime is the time."""

    harness: str
    event: str
    command: str  # a digest
    how: str  # no-start, timed-out, bad-answer or exit
    status: int
    folder: str
    transcript: str
    time: float


class Overruled(NamedTuple):
    """The last call of a harness that ran though warden had denied it."""

    harness: str
    tool: str
    folder: str
    time: float


_T = TypeVar("_T", Failure, Overruled)


def folder(paths: Paths) -> Path:
    return paths.state_dir / "evidence"


def file_of(paths: Paths, failure: Failure) -> Path:
    return folder(paths) / f"failed-{short_hash(repr(failure[:6]))}.json"


def record_failure(paths: Paths, failure: Failure) -> bool:
    """True if it is news. A hook that fails at every call must not make each wait for the disk."""
    if time.time() - failure.time > KEEP_SECONDS:
        return False
    file, last = file_of(paths, failure), 0.0
    with contextlib.suppress(FileNotFoundError):
        last = os.stat(file).st_mtime
    if is_news := failure.time - last > _REPEAT_SECONDS:
        _prune(paths)
        _write(file, failure)
    elif failure.time > last + 0.001:
        os.utime(file, (failure.time, failure.time))
    return is_news


def record_overruled(paths: Paths, call: Overruled) -> None:
    _write(folder(paths) / f"overruled-{call.harness}.json", call)


def failures(paths: Paths) -> list[Failure]:
    return [each for each in _read(paths, "failed", Failure) if time.time() - each.time < KEEP_SECONDS]


def overruled(paths: Paths) -> list[Overruled]:
    return _read(paths, "overruled", Overruled)


def _write(file: Path, record: Failure | Overruled) -> None:
    write_record(file, record._asdict())
    os.utime(file, (record.time, record.time))


def _read(paths: Paths, prefix: str, kind: type[_T]) -> list[_T]:
    """Newest first."""
    found = []
    for file in folder(paths).glob(f"{prefix}-*.json"):
        with contextlib.suppress(WardenError, OSError, TypeError):
            fields: dict[str, Any] = (read_record(file) or {}) | {"time": file.stat().st_mtime}
            found.append(kind(**fields))
    return sorted(found, key=lambda each: -each.time)


def _prune(paths: Paths) -> None:
    for rank, each in enumerate(_read(paths, "failed", Failure)):
        if rank >= _MOST_FAILURES or time.time() - each.time > KEEP_SECONDS:
            file_of(paths, each).unlink(missing_ok=True)
