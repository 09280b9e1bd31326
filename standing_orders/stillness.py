"""Waiting for another program to finish with a file."""

import contextlib
import time
from pathlib import Path

from standing_orders.files import Signature, last_change, signature
from standing_orders.orders import NotYet

_TICK_SECONDS = 0.01  # by which a file's time can lag


class Stillness:
    """How long a file has been as it is, by the monotonic clock, since this object first saw it so."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen: Signature | None = None
        self._since = 0.0

    def look(self) -> None:
        if (present := signature(self._path)) != self._seen:
            self._seen, self._since = present, time.monotonic()

    def wait_for(self, seconds: float, *, backdated: bool = False) -> None:
        """Raise NotYet until the file has been still for that long.

        backdated: count from the file's own time, since on a busy machine the first look comes late. That
        takes at most half off the wait, as another machine's clock may have stamped the file.
        """
        self.look()
        still = time.monotonic() - self._since
        if backdated:
            still = max(still, min(self._age(), still + seconds / 2))
        if still < seconds:
            raise NotYet(seconds - still)

    def reset(self) -> None:
        self._seen = None

    def _age(self) -> float:
        with contextlib.suppress(OSError):
            return max(time.time() - last_change(self._path) - _TICK_SECONDS, 0.0)
        return 0.0
