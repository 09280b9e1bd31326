"""Running a command under a deadline."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

_MOST_OUTPUT = 2**20


class Finished(NamedTuple):
    status: int | None  # None after a time-out
    output: bytes
    errors: bytes


def bare_environment(home: Path) -> dict[str, str]:
    """The least that a harness could give a hook."""
    return {"PATH": "/usr/bin:/bin", "HOME": str(home)}


def run(
    command: Sequence[str], environment: Mapping[str, str], seconds: float, given: bytes = b""
) -> Finished:
    """Run in `/`. At the deadline the command's whole process group is killed."""
    # Files, not pipes: a daemon that the command leaves behind would keep a pipe open,
    # and the input would be cut short if warden ended first.
    with TemporaryFile() as source, TemporaryFile() as output, TemporaryFile() as errors:
        source.write(given)
        source.seek(0)
        process = subprocess.Popen(
            command,
            stdin=source,
            stdout=output,
            stderr=errors,
            env=environment,
            cwd="/",
            start_new_session=True,
        )
        try:
            status: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        return Finished(status, *(os.pread(file.fileno(), _MOST_OUTPUT, 0) for file in (output, errors)))
