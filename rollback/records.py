"""The one kind of stored JSON record. It carries the version of its format, and a newer one is refused."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback.errors import Damaged

VERSION = 1


class Newer(Exception):
    """The record is in a later format."""


def encode(fields: dict[str, Any], indent: int | None = None) -> bytes:
    return json.dumps({"version": VERSION, **fields}, indent=indent).encode() + b"\n"


def decode(data: bytes) -> dict[str, Any]:
    """Raises Newer, or ValueError if this is no record."""
    try:
        fields: dict[str, Any] = json.loads(data)
        if fields.pop("version") > VERSION:
            raise Newer
    except (TypeError, KeyError, AttributeError) as error:
        raise ValueError("not a record") from error
    return fields


@contextlib.contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """A record's fields. A field that the block finds missing or of the wrong shape counts as damage."""
    try:
        yield decode(path.read_bytes())
    except Newer:
        raise Damaged(f"{path} was written by a newer version of this program. Upgrade it.") from None
    except OSError as error:
        raise Damaged(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Damaged(f"{path} is damaged.") from error
