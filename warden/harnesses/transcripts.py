"""A transcript that is kept as one JSON object a line."""

import contextlib
import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any

UNEXPECTED_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

_MOST_BYTES = 16 * 2**20  # from the end


def entries_since(file: str, offset: int, began: float) -> Iterator[dict[str, Any]]:
    """Those past an offset. A forked session copies older entries there, so their time counts too."""
    if not os.path.isfile(file):
        return
    with open(file, "rb") as stream:
        stream.seek(max(offset, os.path.getsize(file) - _MOST_BYTES))
        lines = stream.read(_MOST_BYTES).split(b"\n")
    for line in lines:
        with contextlib.suppress(*UNEXPECTED_SHAPE):
            entry = json.loads(line)
            written = entry.get("timestamp")
            if written is None or datetime.fromisoformat(written).timestamp() >= began:
                yield entry
