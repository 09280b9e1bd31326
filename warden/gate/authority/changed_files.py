"""What changed in the working folder, for the writes that no hook is told of."""

import contextlib
import os
from collections import deque
from itertools import islice
from pathlib import Path

MOST_ENTRIES = 5_000

# Reading, and programs that merely watch, change these too.
_CACHES = frozenset({"node_modules", "__pycache__", "venv", "target", "build", "dist", "Library"})


def changed_since(folder: str, since_ns: int, skipped: Path) -> list[str]:
    """Relative paths, the shallowest first. A folder that only lost a file stands for that file."""
    changed: list[str] = []
    pending, left = deque([folder]), MOST_ENTRIES
    while pending and left > 0:
        here = pending.popleft()
        with contextlib.suppress(OSError), os.scandir(here) as listing:
            entries = list(islice(listing, left))
            left -= len(entries)
            newer = [entry for entry in entries if entry.stat(follow_symlinks=False).st_mtime_ns >= since_ns]
            changed += [entry.path for entry in newer if not entry.is_dir(follow_symlinks=False)]
            if not newer and os.stat(here).st_mtime_ns >= since_ns:
                changed.append(here)
            pending += [
                entry.path
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and not (entry.name.startswith(".") or entry.name in _CACHES or entry.path == str(skipped))
            ]
    return [os.path.relpath(path, folder) for path in changed]
