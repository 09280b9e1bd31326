"""What a gate may know besides the event."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rollback.links import real_path
from warden.analysis.commands.result import CallEffect
from warden.analysis.commands.table import Table, shipped_sections
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.coordination.workstreams import DEFAULT_WORKSTREAM
from warden.model.event import Event, ToolCall
from warden.model.harness import Harness, Harnesses
from warden.model.off_switches import OffSwitches

if TYPE_CHECKING:
    from warden.analysis.ledger import Ledger


def _catalogue() -> "Ledger":
    from warden.analysis.ledger import catalogue  # most calls need no ledger

    return catalogue()


class _Given(NamedTuple):
    paths: Paths
    policy: Policy
    coordination_dir: Path
    agent_programs: frozenset[str] = frozenset()  # those of all the off switches
    paused: bool = False
    workstream: str = DEFAULT_WORKSTREAM
    # Functions, so that a call loads only what it needs.
    get_off_switches: Callable[[], Sequence[OffSwitches]] = tuple
    get_ledger: Callable[[], "Ledger"] = _catalogue
    get_commands: Callable[[], Table] | None = None
    # The finished calls in the event's transcript, past an offset and a time.
    calls_since: Callable[[Event, int, float], list[ToolCall]] = lambda event, offset, began: []
    rehearsal: bool = False  # a selftest: nothing may be written or run outside the coordination directory
    harnesses: Harnesses = Harnesses()  # all that warden knows, wired or not
    wired_homes: Sequence[tuple[str, str]] = ()  # each with its harness's name first


class Context(_Given):
    @cached_property
    def effects(self) -> dict[tuple[str, str], CallEffect]:
        """By shell text and folder. A context lives for one call, about which several gates ask."""
        return {}

    @cached_property
    def commands(self) -> Table:
        return (
            self.get_commands()
            if self.get_commands
            else Table(self.policy.command_effects, **shipped_sections())
        )

    def homes_of(self, harness: Harness) -> list[str]:
        """The usual one, and each that is wired: a moved home, or a profile."""
        wired = (home for name, home in self.wired_homes if name == harness.name)
        return [real_path(home) for home in {str(self.paths.home / harness.home), *wired}]

    @property
    def off_switches(self) -> Sequence[OffSwitches]:
        return self.get_off_switches()

    @property
    def ledger(self) -> "Ledger":
        return self.get_ledger()
