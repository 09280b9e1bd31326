"""Runs a shell command or a function under a time-out. Each returns what went wrong, or None."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

OUTPUT_LIMIT = 16_384
_POLL = 0.02

# A watcher in the command's group waits for our word that the command has ended. If we are killed, it
# reads the end of the pipe instead, and ends the group: no step of a dead trial races with its recovery.
_WATCHED = """exec 3<&0 </dev/null
( (read -r _ <&3 || kill -s KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-"""


def command(
    text: str, folder: Path, variables: Mapping[str, str], timeout: float, tick: Callable[[], None]
) -> tuple[str | None, str]:
    """Also returns the end of the output. What a command that ends in time leaves running, stays running."""
    deadline = time.monotonic() + timeout
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHED, "sh", text],
        cwd=folder,
        env=variables,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdin and process.stdout
        output = _Output(process.stdout.fileno())
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if output.open:
                    output.read(_POLL)
                else:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(_POLL)
                tick()
        finally:
            status = process.poll()
            with contextlib.suppress(ProcessLookupError, PermissionError, BrokenPipeError):
                if status is None:
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.stdin.write(b"\n")
            output.finish()
    if status is None:
        return f"`{text}` did not end within {timeout:.3g} s", output.text()
    ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
    return f"`{text}` {ending}" if status else None, output.text()


def function(call: Callable[[], None], timeout: float, tick: Callable[[], None]) -> str | None:
    """A thread cannot be killed, so a function that overruns is left behind, and its result ignored."""
    problems = []

    def run() -> None:
        try:
            call()
        except BaseException as error:
            problems.append((str(error) or type(error).__name__)[:OUTPUT_LIMIT])

    deadline = time.monotonic() + timeout
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        if time.monotonic() >= deadline:
            return f"it did not end within {timeout:.3g} s"
        thread.join(_POLL)
        tick()
    return problems[0] if problems else None


class _Output:
    def __init__(self, pipe: int) -> None:
        self.open = True
        self._pipe = pipe
        self._tail = b""
        self._size = 0
        self._poller = select.poll()
        self._poller.register(pipe, select.POLLIN)

    def read(self, wait: float) -> None:
        if self._poller.poll(wait * 1000):
            chunk = os.read(self._pipe, 1 << 20)
            self.open = bool(chunk)
            self._size += len(chunk)
            self._tail = (self._tail + chunk)[-OUTPUT_LIMIT:]

    def finish(self) -> None:
        self.read(0)  # All that the pipe holds,
        self.read(0)  # and then its end, unless a daemon has inherited it.
        if self.open:
            # Without a reader, the daemon would die of SIGPIPE. This one ends when the daemon does.
            subprocess.run(
                ["/bin/sh", "-c", "exec 3<&0; /bin/cat <&3 &"],
                cwd="/",
                stdin=self._pipe,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def text(self) -> str:
        dropped = self._size - len(self._tail)
        return (f"[{dropped} earlier bytes left out]\n" if dropped else "") + self._tail.decode(
            errors="replace"
        )
