"""What is said on the socket. launcher/client.py speaks it too, and imports nothing.

The supervisor greets with one byte. The caller sends a header line and a payload, then closes its side.
The answer ends with a NUL byte, so that one which was cut short is not taken for "no objection".
While a long guard runs, a space comes before it several times a second, so that a caller can tell a
supervisor that works from one that hangs.
"""

import contextlib
import errno
import json
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warden.base.paths import Paths

GREETING = b"+"
BEAT = b" "
END = b"\0"
CALL_VERSION = "1"  # the header of a hook call is "1 HARNESS MOMENT", then a random id if it has one
STATUS_HEADER = "status"

_LONGEST_ADDRESS = 103  # macOS; Linux allows 107


@contextlib.contextmanager
def address(path: Path) -> Iterator[str]:
    """A name for the socket that is short enough to bind or connect to."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
        return
    try:
        previous = os.getcwd()
    except FileNotFoundError:
        previous = "/"  # a folder that was deleted cannot be gone back to
    os.chdir(path.parent)
    try:
        yield path.name
    finally:
        os.chdir(previous)


def is_listening(paths: Paths) -> bool:
    """True also of a supervisor that is stopped or hung."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        with address(paths.socket) as name:
            return connection.connect_ex(name) in (0, errno.EAGAIN)
    return False


def ask_status(paths: Paths, seconds: float = 2.0) -> dict[str, Any] | None:
    """What the supervisor says of itself, or None if it does not answer. It also takes a fresh look."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(seconds)
            with address(paths.socket) as name:
                connection.connect(name)
            connection.sendall(f"{STATUS_HEADER}\n".encode())
            connection.shutdown(socket.SHUT_WR)
            with connection.makefile("rb") as stream:
                return dict(json.loads(stream.read().removeprefix(GREETING).removesuffix(END)))
    except (OSError, ValueError):
        return None
