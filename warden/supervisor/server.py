"""Listens on the socket, with a thread for each call so that no caller can hold up another."""

import contextlib
import logging
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path

from rollback import durable
from standing_orders.files import signature
from warden.hook.payload import MAX_PAYLOAD_BYTES
from warden.supervisor import protocol

_CALLER_SECONDS = 10.0
_LONGEST_HEADER = 256

_log = logging.getLogger(__name__)


class Server:
    """`respond` gets the header and the payload. If it raises, the caller gets no answer and falls back."""

    def __init__(self, path: Path, respond: Callable[[str, bytes], bytes]) -> None:
        self._path, self._respond = path, respond
        self._listener = socket.socket(socket.AF_UNIX)
        self._closed = False
        with durable.writing(path):
            path.parent.chmod(0o700)
            path.unlink(missing_ok=True)
            with protocol.address(path) as name:
                self._listener.bind(name)
            path.chmod(0o600)
        self._identity = signature(path)
        self._listener.listen(socket.SOMAXCONN)
        threading.Thread(target=self._accept, name="server", daemon=True).start()

    def reachable(self) -> bool:
        return signature(self._path) == self._identity

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(OSError):
            if self.reachable():
                self._path.unlink()
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # wakes the thread in accept()
        self._listener.close()

    def _accept(self) -> None:
        while not self._closed:
            try:
                connection, _ = self._listener.accept()
                # Before anything that can wait: a caller that is not greeted falls back, which adds load.
                with contextlib.suppress(OSError):
                    connection.sendall(protocol.GREETING)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()
            except (OSError, RuntimeError):
                time.sleep(0.05)  # out of descriptors or threads, or closed

    def _serve(self, connection: socket.socket) -> None:
        with connection, connection.makefile("rb") as stream:
            try:
                connection.settimeout(_CALLER_SECONDS)
                header = stream.readline(_LONGEST_HEADER).decode().strip()
                payload = bytearray()
                while chunk := stream.read1(2**20):
                    if len(payload) <= MAX_PAYLOAD_BYTES:
                        payload += chunk
                if header:
                    connection.sendall(self._respond(header, bytes(payload)) + protocol.END)
            except (ConnectionError, TimeoutError):
                return  # the caller has given up and decides by itself
            except Exception:
                _log.exception("could not answer a call")
