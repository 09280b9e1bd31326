"""What a gate may know besides the event."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from warden.analysis.commands.result import CallEffect
from warden.analysis.commands.table import Table, shipped_sections
from warden.gate.event import Event, ToolCall
from warden.gate.verdict import Verdict
from warden.gate.workstreams import DEFAULT_WORKSTREAM
from warden.paths import Paths
from warden.policy import Policy

if TYPE_CHECKING:
    from warden.gate.ledger import Ledger


class SwitchFile(NamedTuple):
    """A harness's file in which an edit can turn hooks off."""

    # Absolute, or relative to match in any folder (a project's file). `*` matches within a name.
    pattern: Path
    # True if warden's wiring lives here, so that a write whose result cannot be seen is refused as well.
    holds_wiring: bool
    # Given the text before (None for a new file) and after: how the change stops the guards, or None.
    objection: Callable[[str | None, str], str | None]


class OffSwitches(NamedTuple):
    """The ways to turn one harness's hooks off, as data, so that the gates need not know the harness."""

    files: tuple[SwitchFile, ...] = ()
    # Words that give a switch away in a command whose result cannot be worked out.
    keys: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    # Given one of those programs' arguments: the flag or subcommand that leaves it without hooks, or None.
    disarming_argument: Callable[[list[str]], str | None] = lambda arguments: None
    # Environment variables that start one of those programs without the hooks.
    variables: tuple[str, ...] = ()


def _catalogue() -> "Ledger":
    from warden.gate.ledger import catalogue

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

    @property
    def off_switches(self) -> Sequence[OffSwitches]:
        return self.get_off_switches()

    @property
    def ledger(self) -> "Ledger":
        return self.get_ledger()


Gate = Callable[[Event, Context], Verdict]
