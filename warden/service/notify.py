"""Tells systemd that the supervisor is ready, alive or stopping (sd_notify). Elsewhere it does nothing."""

import contextlib
import math
import os
import socket
import time


class Notifier:
    """Takes systemd's variables out of the environment, so make it before starting any child."""

    def __init__(self) -> None:
        address = os.environ.pop("NOTIFY_SOCKET", "")
        microseconds = os.environ.pop("WATCHDOG_USEC", "")
        watched = os.environ.pop("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._address = "\0" + address[1:] if address.startswith("@") else address
        # Pinging at a fifth of the limit leaves most of it for one slow turn of the loop.
        self._interval = int(microseconds) / 5e6 if microseconds.isdecimal() else 0
        self._next_ping = -math.inf if watched and self._interval else math.inf

    def ready(self) -> None:
        self._send(b"READY=1", patience=5)

    def alive(self) -> None:
        """Call this from the loop itself, on every turn: a hang must stop the pings."""
        now = time.monotonic()
        if now >= self._next_ping:
            self._next_ping = now + self._interval
            self._send(b"WATCHDOG=1", patience=0)

    def stopping(self) -> None:
        self._send(b"STOPPING=1", patience=0)

    def _send(self, message: bytes, patience: float) -> None:
        if self._address:
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.settimeout(patience)
                channel.connect(self._address)
                channel.send(message)
