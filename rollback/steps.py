"""The caller's own steps of a trial: check, restart, health and prove."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rollback import process_runner
from rollback.errors import RollbackError
from rollback.links import real_path
from rollback.report import Progress

# Gets the folder that a command would run in, and fails the step by raising.
Probe = Callable[[Path], None]

OUTPUT_LIMIT = 16_384

_HEALTH_PAUSES = (0.05, 0.1, 0.25, 0.5, 1.0)
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Steps:
    check: str | Probe | None = None
    restart: str | None = None
    health: str | None = None
    prove: str | Probe | None = None
    timeout: float = 300.0
    health_timeout: float = 30.0
    # Recorded with restart and health, as a service that recovers the trial has a PATH of its own.
    search_path: str = field(default_factory=lambda: os.environ.get("PATH", os.defpath))


class StepFailed(RollbackError):
    def __init__(self, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.output = output


class Runner:
    """Runs steps, and knows which one is under way. `pulse` is called often, and stops a step by raising."""

    def __init__(
        self, steps: Steps, target: Path, progress: Progress | None, pulse: Callable[[], None] = lambda: None
    ) -> None:
        self.step = "stage"
        self._steps = steps
        self._target = target
        self._progress = progress
        self._pulse = pulse
        self._started = self._told = time.monotonic()

    def begin(self, step: str) -> None:
        self.step = step
        self._started = time.monotonic()
        self._tell(0.0)
        self._pulse()

    def tick(self) -> None:
        self._pulse()
        if time.monotonic() - self._told >= 1:
            self._tell(time.monotonic() - self._started)

    def run(self, action: str | Probe, folder: Path | None = None, timeout: float | None = None) -> None:
        # The target may be a release's link, which a trial can remove.
        folder = Path(real_path(folder or next(filter(Path.is_dir, (self._target, *self._target.parents)))))
        timeout = timeout or self._steps.timeout
        if isinstance(action, str):
            variables = os.environ | {
                "PATH": self._steps.search_path,
                "PWD": str(folder),
                "TRIAL_STEP": self.step,
                "TRIAL_TARGET": str(self._target),
            }
            _run_command(action, folder, variables, timeout, self.tick)
        else:
            _run_function(lambda: action(folder), timeout, self.tick)

    def restart_and_confirm_health(self) -> None:
        if self._steps.restart:
            self.begin("restart")
            self.run(self._steps.restart)
        if self._steps.health:
            self.begin("health")
            self._await_health(self._steps.health)

    def _await_health(self, command: str) -> None:
        limit = self._steps.health_timeout
        deadline = time.monotonic() + limit
        pauses = iter(_HEALTH_PAUSES)
        while True:
            try:
                # The last try gets a second, so that it ends with its own complaint and not with ours.
                return self.run(command, timeout=max(deadline - time.monotonic(), 1))
            except StepFailed as failure:
                left = deadline - time.monotonic()
                if left <= 0:
                    raise StepFailed(f"not healthy within {limit:g} s: {failure}", failure.output) from None
            time.sleep(min(next(pauses, _HEALTH_PAUSES[-1]), left))
            self.tick()

    def _tell(self, seconds: float) -> None:
        self._told = time.monotonic()
        if self._progress:
            # A closed terminal must not stop a trial, least of all on its way back.
            with contextlib.suppress(OSError):
                self._progress(self.step, seconds)


def _run_command(
    text: str, folder: Path, variables: Mapping[str, str], timeout: float, tick: Callable[[], None]
) -> None:
    size = 0

    def count(printed: int) -> None:
        nonlocal size
        size = printed
        tick()

    command = ["/bin/sh", "-c", 'exec /bin/sh -c "$1" </dev/null 2>&1', "sh", text]
    status, output, _ = process_runner.run(command, variables, timeout, folder=folder, tick=count)
    if status == 0:
        return
    if status is None:
        ending = f"did not end within {timeout:.3g} s"
    else:
        ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
    left_out = f"[{size - OUTPUT_LIMIT} earlier bytes left out]\n" if size > OUTPUT_LIMIT else ""
    raise StepFailed(f"`{text}` {ending}", left_out + output[-OUTPUT_LIMIT:].decode(errors="replace"))


def _run_function(call: Callable[[], None], timeout: float, tick: Callable[[], None]) -> None:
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
            raise StepFailed(f"it did not end within {timeout:.3g} s")
        thread.join(_POLL_SECONDS)
        tick()
    if problems:
        raise StepFailed(problems[0])
