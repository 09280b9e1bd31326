"""Reads and writes `rollback.records`, with warden's own errors, and keeps spare copies."""

import contextlib
import hashlib
from pathlib import Path
from typing import Any

from rollback import durable, records
from standing_orders.files import read_bytes
from warden.base.errors import WardenError


class DamagedRecord(WardenError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, and was left as it is. Move it away, then run `warden install`."
        )


class NewerRecord(WardenError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was written by a newer warden, and was left as it is. Upgrade warden.")


def read_record(path: Path) -> dict[str, Any] | None:
    """The record's fields, or None if there is no such file."""
    try:
        return decode_record(path.read_bytes(), path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode_record(data: bytes, path: Path) -> dict[str, Any]:
    try:
        return records.decode(data)
    except ValueError as error:
        raise DamagedRecord(path) from error
    except records.Newer:
        raise NewerRecord(path) from None


def encode_record(fields: dict[str, Any]) -> bytes:
    return records.encode(fields, indent=2)


def write_record(path: Path, fields: dict[str, Any]) -> None:
    durable.write(path, encode_record(fields))


def spare_of(path: Path) -> Path:
    """A second copy, for a record that could not be worked out again."""
    return path.with_name(f"{path.name}.spare")


def write_with_spare(path: Path, fields: dict[str, Any]) -> None:
    write_record(path, fields)
    keep_spare(path)


def keep_spare(path: Path) -> None:
    """Call it only for a record that is sound. On a full disk, no spare is better than an outdated one."""
    spare = spare_of(path)
    with contextlib.suppress(OSError):
        data = read_bytes(path)
        with contextlib.suppress(OSError):
            if data == read_bytes(spare):
                return
        if data:
            durable.remove(spare)
            durable.write(spare, data)


def short_hash(text: str, length: int = 16) -> str:
    """Stands for a text in a record or in its name. Stored files depend on it, so it never changes."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]
