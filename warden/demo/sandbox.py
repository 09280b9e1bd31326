"""A real warden in a throw-away home, for the demo and the benchmarks."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.harnesses.claude import entries
from warden.harnesses.claude.dialect import dialect
from warden.state.installation import Runtime
from warden.supervisor.protocol import ask_status


class Sandbox:
    def __init__(self, root: Path) -> None:
        self.environment = {
            "HOME": str(root / "home"),
            "WARDEN_SYSTEM_ROOT": str(root / "system"),
            "PATH": "/usr/bin:/bin",
        }
        self.paths = Paths.from_environment(self.environment)
        self.settings = self.paths.home / ".claude" / "settings.json"
        self.settings.parent.mkdir(parents=True)
        self.paths.config_dir.mkdir(parents=True)
        self.paths.config_file.write_text("[alerts]\ndesktop = false\n")

    def warden(self, *arguments: str, may_fail: bool = False) -> str:
        finished = self._run(Runtime.current().command(*arguments))
        if finished.returncode and not (may_fail and finished.stdout):
            raise WardenError(f"`warden {' '.join(arguments)}` failed: {finished.stdout}{finished.stderr}")
        return finished.stdout

    @contextlib.contextmanager
    def supervised(self) -> Iterator[subprocess.Popen[bytes]]:
        command = Runtime.current().command("run")
        with subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL) as supervisor:
            try:
                if seconds_until(lambda: ask_status(self.paths) is not None, limit=30, step=0.02) is None:
                    raise WardenError("The supervisor did not start.")
                yield supervisor
            finally:
                supervisor.terminate()

    def own_handlers(self) -> dict[str, Any]:
        """warden's handler for each event, if the settings are in force."""
        try:
            settings = json.loads(self.settings.read_bytes())
        except (OSError, ValueError):
            return {}
        found = {event: handler for event, _, handler in entries.own_entries(settings)}
        return {} if settings.get("disableAllHooks") else found

    def is_wired(self) -> bool:
        return self.own_handlers().keys() == entries.EVENTS.keys()

    def wired_command(self) -> list[str]:
        handler = self.own_handlers()["PreToolUse"]
        return [handler["command"], *handler["args"]]

    def denial(self, command: str) -> str | None:
        """What the wired hook says to an agent that wants to run this shell command. It is not run."""
        finished = self.hook(command, self.paths.home)
        return finished.stderr if finished.returncode else dialect.denial(json.loads(finished.stdout or "{}"))

    def hook(self, command: str, folder: Path) -> subprocess.CompletedProcess[str]:
        return self._run(self.wired_command(), json.dumps(dialect.shell_call(command, "demo", str(folder))))

    def git(self, folder: Path, *arguments: str) -> None:
        identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
        self._run(["git", "-C", str(folder), *identity, "-c", "gc.auto=0", *arguments]).check_returncode()

    def replace_settings(self, text: str) -> None:
        temporary = self.settings.with_suffix(".tmp")
        temporary.write_text(text)
        os.replace(temporary, self.settings)

    def _run(self, command: list[str], given: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, input=given, env=self.environment, cwd=self.paths.home, capture_output=True, text=True
        )


@contextlib.contextmanager
def sandbox() -> Iterator[Sandbox]:
    # A probe that the supervisor had started can outlive it by a moment, and write as the folder is removed.
    with tempfile.TemporaryDirectory(prefix="warden-", ignore_cleanup_errors=True) as root:
        yield Sandbox(Path(root))


def seconds_until(condition: Callable[[], bool], limit: float = 5.0, step: float = 0.0005) -> float | None:
    start = time.perf_counter()
    while not condition():
        if time.perf_counter() - start > limit:
            return None
        time.sleep(step)
    return time.perf_counter() - start
