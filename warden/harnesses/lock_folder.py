"""The lock that Claude Code and Pi take on their settings: a folder beside the file."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

_LOCK_WAIT_SECONDS = 0.2


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Like Claude Code, write anyway after a short wait."""
    folder = path.with_name(f"{path.name}.lock")
    held = _make_lock_folder(folder)
    try:
        yield
    finally:
        if held:
            with contextlib.suppress(OSError):
                folder.rmdir()


def _make_lock_folder(folder: Path) -> bool:
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            folder.mkdir()
        except FileExistsError:
            with contextlib.suppress(OSError):
                # From when it was taken, or one that was left behind would delay every heal anew.
                if time.time() - folder.stat().st_mtime > _LOCK_WAIT_SECONDS:
                    return False
            time.sleep(0.002)
        except OSError:
            return False
        else:
            return True
    return False
