"""How far a reader has read each log. The reader keeps that itself, so no log is ever marked."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warden.base.records import DamagedRecord, encode_record, read_record
from warden.coordination import directory
from warden.coordination.log import Entry, Log
from warden.coordination.runs import Run

FOLDER = "cursors"


class Cursor:
    """Use it in `held`. `kept` is the reader's own; `save` stores it and the position in one step."""

    def __init__(self, root: Path, reader: str) -> None:
        self._root, self._name = root, directory.escape(reader)
        self._file = directory.inside(root, FOLDER, f"{self._name}.json")
        self._positions: dict[str, Any] = {}
        self.kept: dict[str, Any] = {}
        self._load()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        with directory.locked(self._root, FOLDER, 0, f".{self._name}.lock"):
            self._load()
            yield

    def unread(self, run: Run) -> Iterator[Entry]:
        """Moves on as it yields. A log that is not the one that was read is read again from its start."""
        with contextlib.suppress(FileNotFoundError), Log(run.file) as log:
            for line in log.forwards(self._resume_at(log, run.id)):
                if line.entry:
                    self._positions[run.id] = {"at": line.at, "id": line.entry["id"]}
                    yield line.entry

    def forget_all_but(self, runs: list[Run]) -> None:
        self._positions = {run.id: self._positions[run.id] for run in runs if run.id in self._positions}

    def save(self) -> None:
        directory.write(self._root, self._file, encode_record({"runs": self._positions, "kept": self.kept}))

    def _load(self) -> None:
        try:
            record = read_record(self._file) or {}
        except DamagedRecord:
            record = {}  # to read everything again skips nothing
        self._positions, self.kept = record.get("runs", {}), record.get("kept", {})

    def _resume_at(self, log: Log, run: str) -> int:
        position = self._positions.get(run)
        line = next(log.forwards(position["at"]), None) if position else None
        return line.end if position and line and line.entry and line.entry["id"] == position["id"] else 0
