"""Tells the system that Python's threads take turns. Call both functions before any thread starts."""

import contextlib
import ctypes
import os
import platform
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps its peak. So memory would creep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def wake_without_preempting() -> None:
    """A thread that wakes would push aside the one that holds the interpreter's lock, and then wait for it.

    With many calls and heals at once, that doubles the time of each. The share of the CPU stays the same.
    """
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a sandbox may forbid it
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
