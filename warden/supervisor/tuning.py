"""What a long-lived process with many of Python's threads asks of glibc and of the kernel."""

import contextlib
import ctypes
import os
import platform
import sys

_M_ARENA_MAX = -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call before any thread starts. glibc gives threads heaps of their own, and each keeps its peak."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """By itself glibc gives back only the end of its heap, so memory would creep with each busy spell."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def wake_without_preempting() -> None:
    """A thread that wakes would push aside the one that holds the interpreter's lock, and then wait for it.

    With many calls and heals at once, that doubles the time of each. The share of the CPU stays the same.
    Call this before any thread starts.
    """
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # a sandbox may forbid it
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
