"""Settings that are read only to look for off switches, so that a broken file is no error."""

import contextlib
from pathlib import Path
from typing import Any

from standing_orders import Document, JsonDocument, ParseError
from standing_orders.files import read_bytes

Settings = dict[str, Any]


def parse(text: str, syntax: type[Document] = JsonDocument) -> Settings | None:
    with contextlib.suppress(ParseError):
        return dict(syntax.parse(text.encode(errors="replace")).value)
    return None


def read(file: Path, syntax: type[Document] = JsonDocument) -> Settings:
    """Empty if the file is missing, unreadable or broken."""
    with contextlib.suppress(OSError, ParseError):
        return dict(syntax.parse(data).value) if (data := read_bytes(file)) else {}
    return {}


def text_of(file: Path) -> str:
    """Without a byte order mark. Empty if the file is missing or unreadable."""
    with contextlib.suppress(OSError):
        return (read_bytes(file) or b"").decode("utf-8-sig", errors="replace")
    return ""
