"""Waiting for another program to finish with a file."""

import time
from pathlib import Path

from standing_orders.files import Signature, signature
from standing_orders.orders import NotYet


class Stillness:
    """How long a file has been as it is, by the monotonic clock, since this object first saw it so."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen: Signature | None = None
        self._since = 0.0

    def wait_for(self, seconds: float) -> None:
        """Raise NotYet until the file has been still for that long."""
        now, present = time.monotonic(), signature(self._path)
        if present != self._seen:
            self._seen, self._since = present, now
        if now < self._since + seconds:
            raise NotYet(self._since + seconds - now)

    def reset(self) -> None:
        self._seen = None
