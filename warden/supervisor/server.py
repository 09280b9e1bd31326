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
from warden.base.waiting_caller import Cancelled, keep_waiting
from warden.hook.payload import MAX_PAYLOAD_BYTES
from warden.supervisor import protocol

_CALLER_SECONDS = 10.0
_LONGEST_HEADER = 256
_MOST_IDLE = 2
_BEAT_SECONDS = 0.25

_log = logging.getLogger(__name__)


class _Beats:
    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._last = connection, time.monotonic()

    def __call__(self, longer: bool) -> None:
        """An empty send fails too, once the caller has gone."""
        is_due = longer and time.monotonic() - self._last > _BEAT_SECONDS
        try:
            self._connection.send(protocol.BEAT if is_due else b"")
        except OSError:
            raise Cancelled from None
        if is_due:
            self._last = time.monotonic()


class Server:
    """`respond` gets the header and the payload. If it raises, the caller gets no answer and falls back."""

    def __init__(self, path: Path, respond: Callable[[str, bytes], bytes]) -> None:
        self._path, self._respond = path, respond
        self._listener = socket.socket(socket.AF_UNIX)
        self._closed = False
        self._idle: set[int] = set()  # the threads that wait for a call
        with durable.writing(path):
            path.parent.chmod(0o700)
            path.unlink(missing_ok=True)
            with protocol.address(path) as name:
                self._listener.bind(name)
            path.chmod(0o600)
        self._identity = signature(path)
        self._listener.listen(socket.SOMAXCONN)
        self._start_worker()

    def reachable(self) -> bool:
        return signature(self._path) == self._identity

    def close(self) -> None:
        self._closed = True
        with contextlib.suppress(OSError):
            if self.reachable():
                self._path.unlink()
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # wakes the threads in accept()
        self._listener.close()

    def _start_worker(self) -> None:
        threading.Thread(target=self._work, name="server", daemon=True).start()

    def _work(self) -> None:
        """The thread that accepts a call also answers it, so that a caller seldom waits for one to start."""
        while not self._closed and len(self._idle) < _MOST_IDLE:
            if connection := self._accept():
                with connection:
                    self._serve(connection)

    def _accept(self) -> socket.socket | None:
        me = threading.get_ident()
        self._idle.add(me)
        try:
            connection, _ = self._listener.accept()
        except OSError:
            time.sleep(0.05)  # out of descriptors, or closed
            return None
        finally:
            self._idle.remove(me)
        # Before anything that can wait: a caller that is not greeted falls back, which adds load.
        with contextlib.suppress(OSError):
            connection.sendall(protocol.GREETING)
        if not self._idle:
            with contextlib.suppress(RuntimeError):  # out of threads: this one comes back
                self._start_worker()
        return connection

    def _serve(self, connection: socket.socket) -> None:
        try:
            connection.settimeout(_CALLER_SECONDS)
            request = bytearray()
            while chunk := connection.recv(65536):
                if len(request) <= _LONGEST_HEADER + MAX_PAYLOAD_BYTES:
                    request += chunk
            header, _, payload = bytes(request).partition(b"\n")
            if header.strip():
                keep_waiting.set(_Beats(connection))
                reply = self._respond(header[:_LONGEST_HEADER].decode().strip(), payload)
                connection.sendall(reply + protocol.END)
        except (ConnectionError, TimeoutError, Cancelled):
            return  # the caller has given up and decides by itself
        except Exception:
            _log.exception("could not answer a call")
