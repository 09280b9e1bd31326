"""A little room that is given up when the disk is full, so that warden can still heal, record and say so."""

import contextlib
import os
import shutil
from pathlib import Path

from rollback import durable
from warden.base.paths import Paths

_BYTES = 128 * 1024
_LEAST_FREE_BYTES = 64 * 1024


def set_aside(paths: Paths) -> None:
    with contextlib.suppress(OSError):
        if not _size(paths) and shutil.disk_usage(paths.state_dir).free > 4 * _BYTES:
            durable.write(_file(paths), os.urandom(_BYTES))  # zeros take no room where files are compressed


def spend(paths: Paths) -> None:
    with contextlib.suppress(OSError):
        if _size(paths):
            durable.remove(_file(paths))
            durable.create(_file(paths), 0o600)


def spend_if_full(paths: Paths) -> None:
    with contextlib.suppress(OSError):
        if shutil.disk_usage(paths.state_dir).free < _LEAST_FREE_BYTES:
            spend(paths)


def disk_is_full(paths: Paths, folder: Path) -> bool:
    """The room that came from the reserve does not count as free."""
    spent = _BYTES if _size(paths) == 0 else 0
    return shutil.disk_usage(folder).free < _LEAST_FREE_BYTES + spent


def _file(paths: Paths) -> Path:
    return paths.state_dir / "reserve"


def _size(paths: Paths) -> int | None:
    with contextlib.suppress(OSError):
        return _file(paths).lstat().st_size
    return None
