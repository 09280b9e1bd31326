"""A small record that a gate keeps for one conversation, such as its contract."""

import contextlib
import copy
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rollback import durable
from warden.base.records import decode_record, encode_record
from warden.coordination import directory

SPEAKERS = "speakers"  # a folder of records that belong to no one conversation

_LOCK_SECONDS = 2.0


class StateRecord:
    """`<kind>/<key>.json`. The supervisor and every fallback share it, so nothing is cached."""

    def __init__(self, root: Path, kind: str, key: str, marker: str = "") -> None:
        self._root, self._kind, self._name = root, kind, f"{directory.escape(key)}.json"
        self._marker = directory.escape(key) + marker

    @property
    def file(self) -> Path:
        return directory.inside(self._root, self._kind, self._name)

    @property
    def path(self) -> Path:
        """To watch, and not to open: unlike `file`, this does not ask the disk about links on the way."""
        return directory.path_of(self._root, self._kind, self._name)

    @property
    def is_marked(self) -> bool:
        return os.access(directory.path_of(self._root, self._kind, self._marker), os.F_OK)

    def mark(self, wanted: bool) -> None:
        marker = self.file.with_name(self._marker)
        if wanted:
            directory.create(self._root, marker)
        else:
            durable.remove(marker)

    def read(self) -> dict[str, Any]:
        """Empty if there is none. Takes no lock, and costs next to nothing then."""
        data = directory.read(self._root, self._kind, self._name)
        return {} if data is None else decode_record(data, self.path)

    @contextlib.contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        """The fields, to change in place under a lock. Durable when the block ends; none: removed."""
        with directory.locked(self._root, self._kind, _LOCK_SECONDS):
            before = self.read()
            fields = copy.deepcopy(before)
            yield fields
            if fields and fields != before:
                directory.write(self._root, self.file, encode_record(fields))
            elif before and not fields:
                durable.remove(self.file)


class RecordKind(NamedTuple):
    folder: str
    marker: str = ""  # the suffix of an empty file beside a record: it needs no room, and outlasts a loss

    def of(self, root: Path, conversation: str) -> StateRecord:
        return StateRecord(root, self.folder, conversation, self.marker)
