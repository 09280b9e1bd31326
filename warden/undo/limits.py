"""How much one call may keep, and for how long it may try."""

import math
import time

SECONDS = 2.0
MOST_BYTES = 100 * 2**20


class CannotKeep(Exception):
    """Its text completes "warden cannot keep what this would discard: ..."."""


class Budget:
    def __init__(self, *, limited: bool = True) -> None:
        self._deadline = time.monotonic() + (SECONDS if limited else 86400)
        self._bytes = MOST_BYTES if limited else math.inf

    def seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise CannotKeep(f"that takes more than {SECONDS:g} s")
        return left

    def has_room_for(self, size: int) -> bool:
        """For what is not needed. It leaves time to write what is."""
        return size < self._bytes and self.seconds_left() > SECONDS / 3

    def spend(self, size: int = 0) -> None:
        self.seconds_left()
        self._bytes -= size
        if self._bytes < 0:
            raise CannotKeep(f"it is more than {MOST_BYTES // 2**20} MiB")
