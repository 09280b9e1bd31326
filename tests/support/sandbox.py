"""Where a real agent program runs: no network but loopback, and the test's own machine-wide agent files.

Files are shared with the test, so a Unix socket with a path (the supervisor's) is reached from inside.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

from tests.support import isolation

_HOLDER = Path(__file__).with_name("sandbox_holder.py")
_AGENT_FOLDERS = [path.removeprefix("/") for path in isolation.FORBIDDEN if path.startswith("/etc/")]


class Sandbox:
    """Inside, /etc/claude-code and its like are the folders under `system_root`. Use it in a `with`."""

    def __init__(self, system_root):
        stand_ins = [system_root / folder for folder in _AGENT_FOLDERS]
        for folder in stand_ins:
            folder.mkdir(parents=True, exist_ok=True)
        is_root = os.geteuid() == 0
        unshare = ["unshare", "--net", "--mount", *([] if is_root else ["--map-current-user", "--keep-caps"])]
        self._started = []
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._holder = subprocess.Popen(
                [*unshare, sys.executable, "-IS", _HOLDER, str(theirs.fileno()), *stand_ins],
                pass_fds=[theirs.fileno()],
            )
        if not self._channel.recv(1):
            self.close()
            raise RuntimeError("Could not make Linux namespaces: it takes root, or user namespaces.")
        self._enter = ["nsenter", f"--target={self._holder.pid}", "--net", "--mount"]
        self._enter += [] if is_root else ["--user", "--preserve-credentials"]

    def socket(self):
        """A new TCP socket on the inner loopback: a server or a client in the test can use it."""
        self._channel.sendall(b".")
        _, (descriptor,), _, _ = socket.recv_fds(self._channel, 1, 1)
        os.set_inheritable(descriptor, False)
        return socket.socket(fileno=descriptor)

    def inside(self, command):
        return [*self._enter, *command]

    def start(self, command, *, cwd, env=None, **options):
        """As Popen, with `env` added to the test's cleared environment. It is ended with the sandbox."""
        process = subprocess.Popen(
            self.inside(["env", f"--chdir={cwd}", *command]),
            env={**os.environ, **(env or {})},
            start_new_session=True,
            **{"stdin": subprocess.DEVNULL, **options},
        )
        self._started.append(process)
        return process

    def run(self, command, *, cwd, env=None, timeout=120):
        pipe = subprocess.PIPE
        process = self.start(command, cwd=cwd, env=env, stdout=pipe, stderr=pipe, text=True)
        output, errors = process.communicate(timeout=timeout)
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def close(self):
        for process in self._started:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        self._channel.close()
        self._holder.wait()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()
