"""A real call's word to the supervisor that a guard should be given its cases again."""

import contextlib
import time
from pathlib import Path

from rollback import durable
from warden.base.paths import Paths

_QUIET_SECONDS = 60  # a guard may say the same at every call


def marker(paths: Paths, name: str) -> Path:
    return paths.run_dir / "doubts" / name


def raise_doubt(paths: Paths, name: str) -> None:
    file = marker(paths, name)
    with contextlib.suppress(OSError):
        if not (file.exists() and 0 <= time.time() - file.stat().st_mtime < _QUIET_SECONDS):
            durable.write(file, b"")
