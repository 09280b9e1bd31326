"""A small record that a gate keeps for one conversation, such as its contract."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback import durable
from warden.base.records import decode_record, encode_record
from warden.coordination import directory

_LOCK_SECONDS = 2.0


class StateRecord:
    """`<kind>/<key>.json`. The supervisor and every fallback share it, so nothing is cached."""

    def __init__(self, root: Path, kind: str, key: str) -> None:
        self._root, self._kind, self._name = root, kind, f"{directory.escape(key)}.json"

    @property
    def file(self) -> Path:
        return directory.inside(self._root, self._kind, self._name)

    def read(self) -> dict[str, Any]:
        """Empty if there is none. Takes no lock, and costs next to nothing then."""
        place = self._kind, self._name
        data = directory.read(self._root, *place)
        return {} if data is None else decode_record(data, directory.path_of(self._root, *place))

    @contextlib.contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        """The fields, to change in place under a lock. Durable when the block ends; none: removed."""
        import copy  # here, since most hook calls change nothing

        with directory.locked(self._root, self._kind, _LOCK_SECONDS):
            before = self.read()
            fields = copy.deepcopy(before)
            yield fields
            if fields and fields != before:
                directory.write(self._root, self.file, encode_record(fields))
            elif before and not fields:
                durable.remove(self.file)
