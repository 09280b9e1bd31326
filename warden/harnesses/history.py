"""Past conversations, as the hook calls that they would have made. It is not on the hook path.

A harness whose transcripts can be read has a module `history` with `HISTORY`, a subclass of `History`.
"""

import contextlib
import importlib
import importlib.util
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from warden import harnesses
from warden.harnesses.transcripts import UNEXPECTED_SHAPE
from warden.model.event import Moment

Entry = dict[str, Any]

LONGEST_LINE = 32 * 2**20
_PIECE = 2**20


class Past(NamedTuple):
    """One hook call."""

    time: float
    moment: Moment
    payload: dict[str, Any]
    failed: bool = False  # where the payload cannot say so


class History:
    """Reads one transcript, an entry at a time."""

    harness: ClassVar[str]
    folders: ClassVar[tuple[str, ...]]  # in the harness's home, where it keeps transcripts

    def __init__(self) -> None:
        self.dialect = harnesses.dialect(self.harness)
        self.time = 0.0
        self.conversation = ""  # empty until an entry shows that this is the harness's transcript
        self.folder = ""
        self.agent: dict[str, str] = {}  # the payload's fields in a sub-agent's transcript

    def read(self, entry: Entry) -> Iterator[Past]:
        """May raise any of UNEXPECTED_SHAPE."""
        raise NotImplementedError

    def end(self) -> Iterator[Past]:
        """What is still owed at the end of the file."""
        yield from ()

    def follow(self, entry: Entry) -> list[Past]:
        found: list[Past] = []
        with contextlib.suppress(*UNEXPECTED_SHAPE):
            self.time = datetime.fromisoformat(entry["timestamp"]).timestamp()
        with contextlib.suppress(*UNEXPECTED_SHAPE):
            found.extend(self.read(entry))
        return found

    def past(self, moment: Moment, *, failed: bool = False, **fields: Any) -> Past:
        name = self.dialect.event_name(moment, failed)
        common = {"hook_event_name": name, "session_id": self.conversation, "cwd": self.folder}
        return Past(self.time, moment, common | self.agent | fields, failed)


def readers() -> list[type[History]]:
    names = (f"{harnesses.__name__}.{each.name}.history" for each in harnesses.KNOWN)
    return [importlib.import_module(name).HISTORY for name in names if importlib.util.find_spec(name)]


def entries_in(
    file: Path, on_line: Callable[[int, bool], None] = lambda size, sound: None
) -> Iterator[Entry]:
    """`on_line` is given each line's size, and False if it is torn or too long."""
    with open(file, "rb") as stream:
        while line := stream.readline(LONGEST_LINE):
            size, entry = len(line), None
            if size < LONGEST_LINE:
                with contextlib.suppress(ValueError, RecursionError):
                    entry = json.loads(line.decode(errors="replace").removeprefix("\ufeff"))
            else:
                while line and not line.endswith(b"\n"):
                    size += len(line := stream.readline(_PIECE))
            on_line(size, isinstance(entry, dict) or (size < LONGEST_LINE and line.isspace()))
            if isinstance(entry, dict):
                yield entry
