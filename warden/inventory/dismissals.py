"""The findings that the user wants to hear no more of. A file for each, so that no lock is needed."""

import contextlib
from collections.abc import Iterable
from pathlib import Path

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, short_hash, write_record


def folder(paths: Paths) -> Path:
    return paths.state_dir / "dismissed"


def load(paths: Paths) -> dict[str, frozenset[str]]:
    """The kinds of fault that are dismissed, by id. A record that cannot be read dismisses nothing."""
    found = {}
    for file in folder(paths).glob("*.json"):
        with contextlib.suppress(WardenError, OSError, KeyError, TypeError):
            record = read_record(file) or {}
            found[record["id"]] = frozenset(record["kinds"])
    return found


def save(paths: Paths, id: str, kinds: Iterable[str]) -> None:
    """With no kinds, the dismissal is undone."""
    file = folder(paths) / f"{short_hash(id)}.json"
    if kinds := sorted(kinds):
        write_record(file, {"id": id, "kinds": kinds})
    else:
        durable.remove(file)
