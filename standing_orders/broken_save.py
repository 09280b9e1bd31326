"""A save that did not parse, and that a heal replaced. It may be a person's edit with a comma missing."""

import hashlib
import re
import time
from collections.abc import Callable

from rollback import durable
from standing_orders.history import KEEP_SECONDS, History

_TEXT = "broken-save"
_HANDED_BACK = "handed-back"


class BrokenSave:
    def __init__(self, history: History) -> None:
        self._history = history
        self.copy = history.folder / _TEXT

    def record(self, text: bytes, *, replaced_by: bytes) -> None:
        if replaced_by.startswith(text.rstrip(b"\0")):
            return  # a write that was cut short, with nothing new in it
        self._history.save_copy(_TEXT, text)
        self._history.note(broken_at=time.time(), broken_replaced_by=_digest(replaced_by))

    def text(self) -> bytes | None:
        """None once it has been handed back, or saved again without the mistake."""
        recent = time.time() - self._history.notes().get("broken_at", 0) < KEEP_SECONDS
        return self._history.copy(_TEXT) if recent else None

    def is_latest(self, data: bytes | None) -> bool:
        """Whether the file, which holds `data`, is still as the heal left it."""
        return data is not None and _digest(data) == self._history.notes().get("broken_replaced_by")

    def hand_back(self) -> None:
        """Call once the text is in the file again. No heal then replaces it until the file has parsed."""
        durable.move(self.copy, self._history.folder / _HANDED_BACK)

    def is_being_mended(self, data: bytes | None) -> bool:
        return bool(data and data.strip()) and (self._history.folder / _HANDED_BACK).exists()

    def forget(self) -> None:
        for name in (_TEXT, _HANDED_BACK):
            self._history.save_copy(name, None)

    def settle(self, good: bytes, is_still_there: Callable[[], bool]) -> None:
        """Take note that the file held this good version a moment ago."""
        if (self._history.folder / _HANDED_BACK).exists() and is_still_there():
            self._history.save_copy(_HANDED_BACK, None)
        text = self._history.copy(_TEXT)
        if text and not self.is_latest(good) and _words(text) <= _words(good):
            self._history.save_copy(_TEXT, None)


def _words(data: bytes) -> set[str]:
    return set(re.findall(r"\w+", data.decode(errors="replace")))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
