"""Whether a program has a file open for writing. One that only reads it does not count."""

import contextlib
import fcntl
import os
import signal
import sys
import threading
from pathlib import Path

from rollback import process_runner
from standing_orders.files import Signature, signature

# These refuse a lease whenever the server has not granted one, so there a refusal proves nothing.
_NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb")
_LSOF_SECONDS = 2.0


def has_writer(path: Path) -> bool | None:
    """Linux grants a read lease only on a file that nobody has open for writing. None if it cannot tell."""
    if sys.platform != "linux":
        return None
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return False
    try:
        # A writer that arrives during the lease raises a signal here, and the usual one would be fatal.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except BlockingIOError:
        return None if _is_on_the_network(os.fstat(descriptor).st_dev) else True
    except OSError:
        return None
    finally:
        os.close(descriptor)
    return False


class WriterSearch:
    """Asks lsof where `has_writer` cannot tell. That is slow, so it runs on a thread of its own."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._thread: threading.Thread | None = None
        self._closed: Signature | None = None

    def may_be_open(self) -> bool:
        """True until it is known that nobody is writing this version. It never waits."""
        version = signature(self._path)
        if version == self._closed or has_writer(self._path) is not None:
            return False
        if not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._search, args=[version], daemon=True)
            self._thread.start()
        return True

    def _search(self, version: Signature) -> None:
        command = ["lsof", "-w", "-n", "-P", "-F", "a", "--", str(self._path)]
        environment = os.environ | {"PATH": f"{os.environ.get('PATH', os.defpath)}:/usr/sbin"}
        with contextlib.suppress(OSError):
            listing = process_runner.run(command, environment, _LSOF_SECONDS)
            if {b"aw", b"au"} & set(listing.output.split()):  # access: write, or read and write
                return
        self._closed = version


def _is_on_the_network(device: int) -> bool:
    with contextlib.suppress(OSError):
        for mount in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
            if mount.split()[2] == f"{os.major(device)}:{os.minor(device)}":
                return mount.partition(" - ")[2].startswith(_NETWORK_FILE_SYSTEMS)
    return False
