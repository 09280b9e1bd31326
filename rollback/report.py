"""What a trial tells its caller, while it runs and afterwards."""

import enum
import shlex
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rollback.errors import printable

# Called with a step's name and the seconds that it has taken: at its start, then each second of waiting.
Progress = Callable[[str, float], None]


class Outcome(enum.StrEnum):
    COMMITTED = "committed"
    UNCHANGED = "unchanged"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled back"
    UNHEALTHY = "unhealthy"
    STUCK = "stuck"


LIVE = "The change is live."
_STATES = {
    Outcome.COMMITTED: LIVE,
    Outcome.UNCHANGED: "Everything was already in place, so nothing was changed.",
    Outcome.REJECTED: "Nothing was changed.",
    Outcome.ROLLED_BACK: "Rolled back: the original files are in place, and their checksums match.",
    Outcome.UNHEALTHY: "The original files are in place, but what runs them is not known to be well. "
    "This needs a person.",
    Outcome.STUCK: "The files may be partly old and partly new. This needs a person.",
}


class Failure(NamedTuple):
    step: str
    reason: str
    output: str = ""

    def __str__(self) -> str:
        return f"{self.step} failed: {self.reason}\n{textwrap.indent(self.output, '    ')}".rstrip()


class StaleProcess(NamedTuple):
    """A process that was running before the switch, from `path`, and so still carries the old code."""

    pid: int
    name: str
    path: str


@dataclass(frozen=True)
class Report:
    outcome: Outcome
    label: str
    bundle: Path | None = None
    failure: Failure | None = None
    way_back_failure: Failure | None = None
    interrupted: bool = False
    stale_processes: tuple[StaleProcess, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.outcome in (Outcome.COMMITTED, Outcome.UNCHANGED)

    @property
    def needs_person(self) -> bool:
        return self.outcome in (Outcome.UNHEALTHY, Outcome.STUCK)

    def __str__(self) -> str:
        outcome = "done" if self.outcome is Outcome.COMMITTED else self.outcome  # not a commit in git
        lines = [f"{self.label}: {self.failure or outcome}"]
        if self.way_back_failure:
            lines.append(f"On the way back, {self.way_back_failure}")
        lines += [_STATES[self.outcome], *self.notes]
        if self.bundle and self.outcome is Outcome.STUCK:
            lines.append(f"Mend the cause, then run: sh {shlex.quote(str(self.bundle / 'recover.sh'))}")
        elif self.bundle:
            lines.append(f"Backup: {self.bundle}")
        lines += [
            f"Process {process.pid} ({process.name}) still runs the old {process.path}. Restart it."
            for process in self.stale_processes
        ]
        return printable("\n".join(lines))
