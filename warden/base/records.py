"""warden's stored JSON records. Each carries the version of its format, and a newer one is refused."""

import contextlib
import json
from pathlib import Path
from typing import Any

from rollback import durable
from standing_orders.files import read_bytes
from warden.base.errors import WardenError


class DamagedRecord(WardenError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, and was left as it is. Move it away, then run `warden install`."
        )


class NewerRecord(WardenError):
    pass


def read_record(path: Path, version: int = 1) -> dict[str, Any] | None:
    """The record's fields, or None if there is no such file."""
    try:
        return decode_record(path.read_bytes(), path, version)
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode_record(data: bytes, path: Path, version: int = 1) -> dict[str, Any]:
    try:
        fields = json.loads(data)
        newer = fields.pop("version") > version
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise DamagedRecord(path) from error
    if newer:
        raise NewerRecord(f"{path} was written by a newer warden, and was left as it is. Upgrade warden.")
    return dict(fields)


def encode_record(fields: dict[str, Any], version: int = 1) -> bytes:
    return json.dumps({"version": version, **fields}, indent=2).encode() + b"\n"


def write_record(path: Path, fields: dict[str, Any], version: int = 1) -> None:
    durable.write(path, encode_record(fields, version))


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
