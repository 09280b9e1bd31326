"""What the last selftest found, and when the next is due."""

import dataclasses
import hashlib
import time
from dataclasses import dataclass, field
from pathlib import Path

from standing_orders.files import signature
from warden.base.paths import Paths
from warden.base.records import DamagedRecord, read_record, write_record
from warden.config.policy import Policy
from warden.guards.store import store_of

WEEK_SECONDS = 7 * 86400
_SHOWN_BY = {"speakers": "contract"}  # its conversation shows only that a pin still holds


@dataclass(frozen=True)
class Miss:
    harness: str
    gate: str
    conversation: str
    step: int
    trouble: str

    def __str__(self) -> str:
        return f'{self.harness}, "{self.conversation}", step {self.step}: {self.trouble.rstrip(".")}.'

    @property
    def switch(self) -> str:
        """The gate whose mode in the config can cause this miss."""
        return _SHOWN_BY.get(self.gate, self.gate)

    def is_by_choice(self, policy: Policy) -> bool:
        """Whether the user's config keeps this gate from enforcing."""
        return policy.mode_of(self.switch) != "enforce"


@dataclass
class Result:
    time: float
    fingerprint: str  # of the files whose change calls for another run
    conversations: dict[str, int] = field(default_factory=dict)  # how many each harness was given
    misses: list[Miss] = field(default_factory=list)

    @property
    def summary(self) -> str:
        total = sum(self.conversations.values())
        return (
            f"{total - len(self.misses)} of {total} conversations passed on {', '.join(self.conversations)}"
        )

    def save(self, paths: Paths) -> None:
        write_record(paths.selftest_record, dataclasses.asdict(self))


def last_result(paths: Paths) -> Result | None:
    try:
        fields = read_record(paths.selftest_record)
        return Result(**{**fields, "misses": [Miss(**each) for each in fields["misses"]]}) if fields else None
    except (DamagedRecord, KeyError, TypeError):
        return None


def is_due(paths: Paths) -> bool:
    """By the wall clock, which goes on while the machine sleeps. Before the first run, from the install."""
    if last := last_result(paths):
        return last.fingerprint != fingerprint(paths) or abs(time.time() - last.time) > WEEK_SECONDS
    installed = paths.installation_file.stat().st_mtime
    has_changed = any(file.exists() and file.stat().st_mtime > installed for file in triggers(paths))
    return has_changed or time.time() - installed > WEEK_SECONDS


def triggers(paths: Paths) -> list[Path]:
    """Every publish leaves a bundle."""
    return [paths.config_file, paths.ledger_file, store_of(paths).bundles]


def fingerprint(paths: Paths) -> str:
    return hashlib.sha256(repr([signature(file) for file in triggers(paths)]).encode()).hexdigest()[:16]
