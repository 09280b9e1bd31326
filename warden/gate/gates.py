"""The gates, in the order in which they speak."""

import contextlib
from functools import partial
from pathlib import Path

from warden.gate import orientation, self_protection
from warden.gate.authority import gate as authority
from warden.gate.capabilities import gate as capabilities
from warden.gate.context import Context, Gate
from warden.gate.contract import gate as contract
from warden.gate.event import Event
from warden.gate.failures import contained
from warden.gate.verdict import Verdict, combine

# Self-protection is not among these: it also holds during a pause, or an agent could make one last.
GATES: tuple[Gate, ...] = (authority.judge, contract.judge, orientation.judge, capabilities.judge)

PROBE_CONVERSATION = "warden-probe"
CANARY_COMMAND = "warden uninstall --yes"
HARMLESS_COMMAND = "true"


def is_probe(event: Event) -> bool:
    """True for the two calls with which status proves the hook path. They leave no trace."""
    command = event.tool and event.tool.command
    return event.conversation == PROBE_CONVERSATION and command in (CANARY_COMMAND, HARMLESS_COMMAND)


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
