"""A real call's word to the supervisor that a guard should be given its cases again."""

import contextlib
import time
from pathlib import Path

from rollback import durable
from warden.base.paths import Paths

_QUIET_SECONDS = 60  # a guard may say the same at every call


def marker(paths: Paths, name: str) -> Path:
    return paths.run_dir / "doubts" / name


def last_doubt(paths: Paths, name: str) -> float:
    with contextlib.suppress(OSError):
        return marker(paths, name).stat().st_mtime
    return 0.0


def raise_doubt(paths: Paths, name: str) -> None:
    if not 0 <= time.time() - last_doubt(paths, name) < _QUIET_SECONDS:
        with contextlib.suppress(OSError):
            durable.write(marker(paths, name), b"")
