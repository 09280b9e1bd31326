"""The gates, in the order in which they speak."""

import contextlib
from functools import partial
from pathlib import Path

from warden.gate import orientation, self_protection
from warden.gate.authority import gate as authority
from warden.gate.capabilities import gate as capabilities
from warden.gate.context import Context, Gate
from warden.gate.contract import gate as contract
from warden.gate.failures import contained
from warden.gate.probe import is_probe
from warden.model.event import Event
from warden.model.verdict import Verdict, combine

# Self-protection is not among these: it also holds during a pause, or an agent could make one last.
GATES: tuple[Gate, ...] = (authority.judge, contract.judge, orientation.judge, capabilities.judge)


def judge(event: Event, context: Context) -> Verdict:
    gates = () if context.paused or is_probe(event) else GATES
    return combine(
        contained(partial(gate, event, context), event.moment, context.policy)
        for gate in (self_protection.judge, *gates)
    )


def hand_back(event: Event, coordination_dir: Path) -> None:
    """For a call that is denied after all: return the approval or the dispatch that it spent."""
    for gate in (contract, capabilities):
        with contextlib.suppress(Exception):  # at worst the owner has to approve again
            gate.hand_back(event, coordination_dir)
