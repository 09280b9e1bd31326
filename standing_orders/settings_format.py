"""What one program's settings mean, as far as keeping and restoring them needs to know."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from standing_orders.document import Document, JsonPath, same, show_path
from standing_orders.json_document import JsonDocument


class SettingsFormat:
    """Plain JSON. Subclass it to teach a SettingsFile more about a particular program."""

    def parse(self, data: bytes) -> Document:
        return JsonDocument.parse(data)

    def blank(self) -> Document:
        """What a missing file starts from."""
        return self.parse(b"{}\n")

    def lock(self, path: Path) -> contextlib.AbstractContextManager[object]:
        """The lock that the file's own program takes to write it, if it has one."""
        return contextlib.nullcontext()

    def theirs(self, document: Document) -> dict[str, Any]:
        """The settings without the entries that orders put back by themselves."""
        return document.value

    def indivisible(self, path: JsonPath) -> bool:
        """True for an object whose members belong together, so that old ones are never mixed with new."""
        return False

    def equivalent(self, earlier: dict[str, Any], later: dict[str, Any]) -> bool:
        """True if the earlier settings can take the place of the later, and nothing changes in effect."""
        return same(earlier, later)

    def missing_items(self, path: JsonPath, old: list[Any], new: list[Any]) -> list[Any]:
        return [item for item in old if not any(same(item, other) for other in new)]

    def names(self, path: JsonPath, lost: Any) -> Iterator[str]:
        """What to call a lost value, without quoting it."""
        yield show_path(path)
