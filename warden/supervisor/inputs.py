"""Spares the supervisor's tick from reading the files that its orders follow from, while none has changed."""

import math
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from standing_orders.tripwire import Tripwire

_LINGER_SECONDS = 1.0  # longer than an emptied config is taken for a save in progress


class Inputs:
    def __init__(self, files: Callable[[], Iterable[Path]]) -> None:
        self._files, self._tripwire = files, Tripwire()
        self._read_until = -math.inf
        self._tripwire.follow(frozenset(files()))
        self.start, self.stop = self._tripwire.start, self._tripwire.stop

    def may_have_changed(self) -> bool:
        """If so, read them after this call."""
        now = time.monotonic()
        if suspects := self._tripwire.suspects():
            self._read_until = now + _LINGER_SECONDS
            # A folder is covered before it is listed, so that nothing new in it goes unheard.
            if sum(map(self._tripwire.cover, suspects)):
                self._tripwire.follow(frozenset(self._files()))
        return now < self._read_until
