"""The lock that keeps install, uninstall and heals from undoing one another."""

import contextlib
from collections.abc import Iterator

import filelock

from rollback import durable
from warden.paths import Paths


@contextlib.contextmanager
def wiring_lock(paths: Paths, patience: float = 5.0) -> Iterator[None]:
    """Held only while files are written, never while waiting for a person or a program.

    So a holder that outlasts `patience` is stopped, and the work goes on without the lock. That can repeat
    a heal, but loses nothing: each settings file is compared again as it is replaced.
    """
    lock = filelock.FileLock(paths.run_dir / "wiring.lock", mode=0o600)
    with contextlib.suppress(OSError):  # a time-out is one
        durable.make_folder(paths.run_dir)
        lock.acquire(timeout=patience, poll_interval=0.005)
    try:
        yield
    finally:
        lock.release()
