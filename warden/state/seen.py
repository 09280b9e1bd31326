"""When real hook calls last came, and from where. A file for each folder or agent; its mtime is the time."""

import contextlib
import functools
import os
import time
from pathlib import Path
from typing import NamedTuple

from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, short_hash, write_record

RECENT_SECONDS = 7 * 86400
MOST_FOLDERS = 20

# After this long the file is written anew, which changes its folder and so tells the supervisor.
_REWRITE_SECONDS = 600


class Sighting(NamedTuple):
    time: float
    folder: str
    file: Path


def record(paths: Paths, harness: str, folder: str) -> None:
    file = _file(paths, harness, folder)
    with contextlib.suppress(FileNotFoundError):
        if time.time() - os.stat(file).st_mtime < _REWRITE_SECONDS:
            os.utime(file)
            return
    write_record(file, {"folder": folder})


@functools.lru_cache(maxsize=256)
def _file(paths: Paths, harness: str, folder: str) -> Path:
    return paths.seen_dir / f"{harness}-{short_hash(folder)}.json"


def record_agent(paths: Paths, name: str) -> None:
    file = paths.seen_dir / "agents" / f"{short_hash(name)}.json"
    if not file.exists():
        write_record(file, {"name": name})


def agents(paths: Paths) -> set[str]:
    """The names that harnesses have given since the config first had a table for an agent."""
    found = set()
    for file in paths.seen_dir.glob("agents/*.json"):
        with contextlib.suppress(WardenError, OSError, KeyError):
            found.add((read_record(file) or {})["name"])
    return found


def sightings(paths: Paths, harness: str) -> list[Sighting]:
    """Newest first."""
    found = []
    for file in paths.seen_dir.glob(f"{harness}-*.json"):
        with contextlib.suppress(WardenError, OSError, KeyError):
            found.append(Sighting(file.stat().st_mtime, (read_record(file) or {})["folder"], file))
    return sorted(found, reverse=True)


def recent_folders(paths: Paths, harness: str) -> list[Path]:
    """They may be gone. To look could take for ever."""
    since = time.time() - RECENT_SECONDS
    folders = [each.folder for each in sightings(paths, harness) if each.time > since]
    return sorted(map(Path, list(filter(os.path.isabs, folders))[:MOST_FOLDERS]))


def prune(paths: Paths, harness: str) -> None:
    for each in sightings(paths, harness)[MOST_FOLDERS:]:
        each.file.unlink(missing_ok=True)
