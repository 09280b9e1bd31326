"""Runs a command, bounded in time and in output. It writes no file, so a full disk does not stop it."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple

MOST_OUTPUT = 2**20

_POLL_SECONDS = 0.02
# The command waits for an empty line, which is sent once its watchdog runs. So it never runs unwatched.
_WHEN_WATCHED = 'read -r _ && exec "$@"'
# Nothing is written to the watchdog. Its input ends when this process dies, even by SIGKILL.
_WATCHDOG = 'trap "" HUP INT TERM; read -r _; kill -9 "-$1"'


class Finished(NamedTuple):
    status: int | None  # None after a time-out
    output: bytes  # the last MOST_OUTPUT bytes
    errors: bytes


def run(
    command: Sequence[str],
    environment: Mapping[str, str],
    seconds: float,
    given: bytes = b"",
    *,
    folder: str | os.PathLike[str] = "/",
    tick: Callable[[int], None] = lambda printed: None,
) -> Finished:
    """The command's process group is killed after `seconds`, on an exception, and if this process dies.

    What a command that ends in time leaves running, stays running. One that cannot be started ends as in sh,
    with 126 or 127. `tick` is called often with the number of bytes printed, and may stop the run by raising.
    """
    deadline, pipe = time.monotonic() + seconds, subprocess.PIPE
    with (
        subprocess.Popen(
            ["/bin/sh", "-c", _WHEN_WATCHED, "sh", *command],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            bufsize=0,
            cwd=folder,
            env=environment,
            start_new_session=True,
        ) as process,
        _watched(process),
    ):
        pipes = _Pipes(process, b"\n" + given)
        while process.poll() is None and time.monotonic() < deadline:
            if pipes.any_open:
                pipes.exchange(_POLL_SECONDS)
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            tick(pipes.printed)
        status = process.poll()
        # A daemon may have inherited the pipes, so their end is not waited for.
        pipes.exchange(0)  # all that they hold
        pipes.exchange(0)  # and then their end
        tick(pipes.printed)
        if status is not None:
            pipes.discard_the_rest()
    return Finished(status, *map(bytes, pipes.kept.values()))


@contextlib.contextmanager
def _watched(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    # A child of this process, which reaps it. In a container there may be nobody to reap an orphan.
    with _start_helper(_WATCHDOG, str(process.pid), stdin=subprocess.PIPE) as watchdog:
        try:
            yield
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            watchdog.kill()


def _start_helper(script: str, *arguments: str, stdin: int) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that a signal to the caller's process group misses it."""
    return subprocess.Popen(
        ["/bin/sh", "-c", script, "sh", *arguments],
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )


class _Pipes:
    def __init__(self, process: "subprocess.Popen[bytes]", given: bytes) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.kept = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
        self.printed = 0
        self._input: IO[bytes] = process.stdin
        self._unsent = memoryview(given)
        self._selector = selectors.PollSelector()
        os.set_blocking(self._input.fileno(), False)
        self._selector.register(self._input.fileno(), selectors.EVENT_WRITE)
        for descriptor in self.kept:
            self._selector.register(descriptor, selectors.EVENT_READ)

    @property
    def any_open(self) -> bool:
        return bool(self._selector.get_map())

    def exchange(self, wait: float) -> None:
        for key, _ in self._selector.select(wait):
            if key.fd in self.kept:
                self._receive(key.fd)
            else:
                self._send(key.fd)

    def discard_the_rest(self) -> None:
        """Without a reader, a daemon would die of SIGPIPE. This one ends when the daemon does."""
        for descriptor in self.kept:
            if descriptor in self._selector.get_map():
                _start_helper("exec 3<&0; /bin/cat <&3 &", stdin=descriptor).wait()

    def _receive(self, descriptor: int) -> None:
        if chunk := os.read(descriptor, MOST_OUTPUT):
            self.printed += len(chunk)
            self.kept[descriptor] += chunk
            del self.kept[descriptor][:-MOST_OUTPUT]
        else:
            self._selector.unregister(descriptor)

    def _send(self, descriptor: int) -> None:
        try:
            self._unsent = self._unsent[os.write(descriptor, self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:  # a command need not read its input
            self._unsent = self._unsent[:0]
        if not self._unsent:
            self._selector.unregister(descriptor)
            self._input.close()
