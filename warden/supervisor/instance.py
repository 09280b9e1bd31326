"""One supervisor for each home."""

import contextlib
import os

import filelock

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths


class Instance:
    """Holds the lock, and says in a file which process does."""

    def __init__(self, paths: Paths) -> None:
        self._lock_file, self._pid_file = paths.run_dir / "supervisor.lock", paths.run_dir / "supervisor.pid"
        durable.make_folder(paths.run_dir)
        self._lock = filelock.FileLock(self._lock_file, mode=0o600)
        try:
            self._lock.acquire(timeout=0)
        except filelock.Timeout:
            raise WardenError(
                f"Another supervisor (process {self._recorded_pid() or 'unknown'}) holds {self._lock_file}, "
                "so this one exits. `warden status` shows how that one is doing."
            ) from None
        # A supervisor that stops in good order removes the file.
        self.crashed_pid = self._recorded_pid()
        self._inode = self._lock_file.stat().st_ino
        with contextlib.suppress(OSError):  # a full disk is no reason not to guard
            durable.write(self._pid_file, b"%d\n" % os.getpid())

    def holds(self) -> bool:
        """False once the lock file has been removed, after which anyone could take a new one."""
        with contextlib.suppress(OSError):
            return self._lock_file.stat().st_ino == self._inode
        return False

    def release(self) -> None:
        with contextlib.suppress(OSError):
            if self._recorded_pid() == os.getpid():
                durable.remove(self._pid_file)
        self._lock.release()

    def _recorded_pid(self) -> int | None:
        with contextlib.suppress(OSError, ValueError):
            return int(self._pid_file.read_bytes())
        return None
