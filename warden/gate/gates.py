"""The registry of gates, and the verdict that they reach together."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from warden.coordination.state import RecordKind
from warden.gate.authority import gate as authority
from warden.gate.authority.state import AUTHORITY
from warden.gate.capabilities import dispatch
from warden.gate.capabilities import gate as capabilities
from warden.gate.context import Context
from warden.gate.contract import gate as contract
from warden.gate.contract.halts import HALTS
from warden.gate.contract.store import CONTRACTS
from warden.gate.exchange import EXCHANGES, remember
from warden.gate.failures import contained
from warden.gate.holds import gate as holds
from warden.gate.holds.state import HOLDS
from warden.gate.orientation import gate as orientation
from warden.gate.probe import is_probe
from warden.gate.self_protection import gate as self_protection
from warden.gate.speakers import gate as speakers
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Verdict, combine


class Gate(NamedTuple):
    name: str  # also that of its mode in Policy, and of its file in the selftest's corpus
    judge: Callable[[Event, Context], Verdict]  # as if it enforced
    hand_back: Callable[[Event, Path], None] | None = None  # what a call spent, if it is denied after all
    stores: tuple[RecordKind, ...] = ()
    pauses: bool = True

    def verdict(self, event: Event, context: Context) -> Verdict:
        mode = context.policy.mode_of(self.name)
        if mode == "off":
            return ABSTAIN
        verdict = contained(partial(self.judge, event, context), event.moment, context.policy)
        return verdict if mode == "enforce" else verdict.as_observed()


# In the order of their injected text. Self-protection holds during a pause, or an agent could make one last.
# So does the speakers gate, since a job outlasts a pause. It hands a run its pins before the others look.
GATES = (
    Gate(self_protection.NAME, self_protection.judge, pauses=False),
    Gate(holds.NAME, holds.judge, stores=(HOLDS,)),  # first, as its reply also lifts a ban
    Gate(speakers.NAME, speakers.judge, speakers.hand_back, pauses=False),
    Gate(authority.NAME, authority.judge, stores=(AUTHORITY, EXCHANGES)),
    Gate(contract.NAME, contract.judge, contract.hand_back, (CONTRACTS, HALTS)),
    Gate(orientation.NAME, orientation.judge),
    Gate(capabilities.NAME, capabilities.judge, dispatch.hand_back, capabilities.STORES),
)
STORED_KINDS = [kind for gate in GATES for kind in gate.stores]


def judge(event: Event, context: Context) -> Verdict:
    return combine(verdicts(event, context).values())


def verdicts(event: Event, context: Context) -> dict[str, Verdict]:
    """By the gate's name."""
    is_paused = context.paused or is_probe(event)
    found = {gate.name: gate.verdict(event, context) for gate in GATES if not (is_paused and gate.pauses)}
    if not is_probe(event):
        remember(event, context)
    return found


def hand_back(event: Event, coordination_dir: Path) -> None:
    for each in filter(None, (gate.hand_back for gate in GATES)):
        with contextlib.suppress(Exception):  # at worst the owner has to approve again
            each(event, coordination_dir)
