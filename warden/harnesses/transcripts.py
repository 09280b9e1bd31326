"""A transcript that is kept as one JSON object a line."""

import contextlib
import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any

UNEXPECTED_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

_MOST_BYTES = 16 * 2**20  # from the end
_FIRST_BYTES = 2**20
_MOST_FOLLOWED = 256

_read_up_to: dict[str, int] = {}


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


def last_entries(file: str, mark: bytes) -> Iterator[Any]:
    """Those near the end that have this mark, the newest first."""
    if not os.path.isfile(file):
        return
    with open(file, "rb") as stream:
        stream.seek(max(os.path.getsize(file) - _FIRST_BYTES, 0))
        lines = stream.read(_MOST_BYTES).split(b"\n")
    for line in (line for line in reversed(lines) if mark in line):
        with contextlib.suppress(ValueError, RecursionError):
            yield json.loads(line)


def new_entries_with(file: str, *marks: bytes) -> list[Any]:
    """Those with one of these marks that this process has not yet read. It begins near the end.

    Every hook call comes here, so the cost follows what was added, and only marked lines are parsed.
    """
    try:
        size, start = os.stat(file).st_size, _read_up_to.get(file)
    except (FileNotFoundError, ValueError):
        return []
    if size in (0, start):  # a pipe or a device has no size
        return []
    start = max(size - _FIRST_BYTES if start is None or start > size else start, size - _MOST_BYTES, 0)
    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
    try:
        data = os.pread(descriptor, size - start, start)
    finally:
        os.close(descriptor)
    if len(_read_up_to) >= _MOST_FOLLOWED:
        _read_up_to.clear()
    _read_up_to[file] = start + data.rfind(b"\n") + 1  # the last line may be half written
    found = []
    for line in data.split(b"\n") if any(mark in data for mark in marks) else ():
        if any(mark in line for mark in marks):
            with contextlib.suppress(*UNEXPECTED_SHAPE):
                found.append(json.loads(line))
    return found
