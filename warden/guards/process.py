"""One run of a guard, bounded in time and in output. It writes no file, so a full disk does not stop it."""

import contextlib
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

MOST_OUTPUT = 2**20

_LOOK_SECONDS = 0.02


class Ended(NamedTuple):
    status: int
    output: str
    errors: str


class Broken(Exception):
    """The message goes on from "it". `said` is the guard's own text, which may quote the payload."""

    def __init__(self, trouble: str, said: str = "") -> None:
        super().__init__(trouble)
        self.said = said


def run(
    words: Sequence[str], given: bytes, folder: str, environment: Mapping[str, str], deadline: float
) -> Ended:
    seconds, pipe = deadline - time.monotonic(), subprocess.PIPE
    if seconds <= 0:
        raise Broken("timed out before it could start")
    # Through sh, as in Claude Code: a script with no #! line runs, and a failure to start is explained.
    command = ["/bin/sh", "-c", 'exec "$@"', "guard", *words]
    try:
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise Broken(f"could not be started ({error})") from error
    with process:
        try:
            output, errors = _converse(process, given, deadline)
            status = process.wait(deadline - time.monotonic())
        except (TimeoutError, subprocess.TimeoutExpired):
            raise Broken(f"timed out after {seconds:.1f} s") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Ended(status, output.decode("utf-8-sig", "replace"), errors.decode(errors="replace"))


def _converse(process: "subprocess.Popen[bytes]", given: bytes, deadline: float) -> list[bytearray]:
    assert process.stdin and process.stdout and process.stderr
    printed = {process.stdout.fileno(): bytearray(), process.stderr.fileno(): bytearray()}
    unsent = memoryview(given)
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.PollSelector() as selector:
        selector.register(process.stdin.fileno(), selectors.EVENT_WRITE)
        for descriptor in printed:
            selector.register(descriptor, selectors.EVENT_READ)
        while selector.get_map():
            if time.monotonic() >= deadline:
                raise TimeoutError
            # A child that it left running may keep the pipes open, so their end is not waited for.
            ended = process.poll() is not None
            ready = selector.select(0 if ended else _LOOK_SECONDS)
            if ended and not ready:
                break
            for key, _ in ready:
                if key.fd not in printed:
                    if not (unsent := _send(key.fd, unsent)):
                        selector.unregister(key.fd)
                        process.stdin.close()
                elif chunk := os.read(key.fd, 65536):
                    printed[key.fd] += chunk
                else:
                    selector.unregister(key.fd)
            if sum(map(len, printed.values())) > MOST_OUTPUT:
                raise Broken(f"printed more than {MOST_OUTPUT // 2**20} MiB")
    return list(printed.values())


def _send(descriptor: int, unsent: memoryview) -> memoryview:
    try:
        return unsent[os.write(descriptor, unsent) :]
    except BlockingIOError:
        return unsent
    except BrokenPipeError:  # a guard need not read its input
        return unsent[:0]
