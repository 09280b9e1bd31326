"""Stored JSON. Each record carries the version of its format, and a newer one is refused."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback.errors import Damaged

VERSION = 1


def encode(fields: dict[str, Any]) -> bytes:
    return json.dumps({"version": VERSION, **fields}).encode() + b"\n"


@contextlib.contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """A record's fields. A field that the block finds missing or of the wrong shape counts as damage."""
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("version") > VERSION:
            raise Damaged(f"{path} was written by a newer version of this program. Upgrade it.")
        yield fields
    except OSError as error:
        raise Damaged(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Damaged(f"{path} is damaged.") from error
