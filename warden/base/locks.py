"""Locks between threads and processes, which nobody waits on for long. The hook path cannot load filelock."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path

from rollback import durable
from warden.base.paths import Paths


@contextlib.contextmanager
def try_lock(path: Path, patience: float) -> Iterator[bool]:
    """Yield whether the lock was had within `patience` seconds."""
    durable.make_folder(path.parent)
    with durable.writing(path):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        with try_lock_open(descriptor, patience) as held:
            yield held
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def try_lock_open(descriptor: int, patience: float) -> Iterator[bool]:
    try:
        deadline = time.monotonic() + patience
        while not (held := _acquire(descriptor)) and time.monotonic() < deadline:
            time.sleep(0.002)
        yield held
    finally:
        # A child between fork and exec shares the descriptor, so closing it might not release the lock.
        fcntl.flock(descriptor, fcntl.LOCK_UN)


@contextlib.contextmanager
def wiring_lock(paths: Paths, patience: float = 5.0) -> Iterator[None]:
    """Keeps install, uninstall and heals from undoing one another.

    It is held only while files are written, never while waiting for a person or a program.
    So a holder that outlasts `patience` is stopped, and the work goes on without the lock. That can repeat
    a heal, but loses nothing: each settings file is compared again as it is replaced.
    """
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):
            held.enter_context(try_lock(paths.run_dir / "wiring.lock", patience))
        yield


def _acquire(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
