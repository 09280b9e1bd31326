"""Keeps a long-lived supervisor's memory from creeping."""

import ctypes
import platform

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Call before any thread starts.

    glibc gives threads heaps of their own, and each keeps its peak. Python's threads take turns anyway.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
