"""What warden has seen of each adopted hook. It can do without any of it, so a damaged note is none."""

import contextlib
from pathlib import Path
from typing import Any, Literal

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, short_hash, write_record

# beside: the other entries that its file had. proof: the last run of its cases.
# put-back: the key of its entry, while that is one that a heal wrote.
Topic = Literal["beside", "proof", "put-back"]


def folder(paths: Paths) -> Path:
    return paths.state_dir / "adopted"


def file(paths: Paths, id: str, topic: str) -> Path:
    return folder(paths) / f"{short_hash(id)}.{topic}"


def read(paths: Paths, id: str, topic: Topic) -> dict[str, Any]:
    with contextlib.suppress(WardenError, OSError):
        return read_record(file(paths, id, f"{topic}.json")) or {}
    return {}


def write(paths: Paths, id: str, topic: Topic, fields: dict[str, Any]) -> None:
    if read(paths, id, topic) != fields:
        write_record(file(paths, id, f"{topic}.json"), fields)


def forget(paths: Paths, id: str) -> None:
    for each in folder(paths).glob(f"{short_hash(id)}.*"):
        durable.remove(each)


def scripts_marker(paths: Paths) -> Path:
    """Changes when a script comes or goes. The order on a settings file may not watch scripts itself."""
    return folder(paths) / "scripts-changed"
