"""Where a guard came from, and in which projects it holds.

This is a file of the guard's release, so it goes live, and is rolled back, together with the guard.
"""

from pathlib import Path
from typing import NamedTuple

from warden.base.records import decode_record, encode_record

ORIGIN_NAME = ".warden-origin.json"


class Origin(NamedTuple):
    source: str = ""  # a shipped name, a folder, or a git URL without its password
    commit: str = ""
    table: str = ""  # the NAME of [guards.NAME]; empty for a guard that was added by hand
    paths: tuple[str, ...] = ()
    together: tuple[str, ...] = ()  # every guard of that table

    def encode(self) -> bytes:
        return encode_record(self._asdict())

    @classmethod
    def decode(cls, data: bytes, file: Path) -> "Origin":
        found = decode_record(data, file)
        texts = found["source"], found["commit"], found["table"]
        return cls(*texts, tuple(found["paths"]), tuple(found["together"]))
