"""A guest's ban, hold or pin does not count. The chat is told, as it may be an owner not yet named."""

import contextlib
import shlex

from warden.base import injection
from warden.base.errors import WardenError
from warden.gate.authority.reading import Authority, read_authority
from warden.gate.context import Context
from warden.gate.contract.pins import extract_pins
from warden.gate.holds.beginning import clauses_of, holds_begun
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Verdict
from warden.state import guests


def on_prompt(event: Event, context: Context) -> Verdict:
    if not (event.service and event.sender):
        return ABSTAIN
    is_named = any(owner.startswith(f"{event.service}:") for owner in context.policy.owners)
    if not is_named:
        with contextlib.suppress(OSError, WardenError):  # the line below matters more
            guests.remember(context.coordination_dir, event.harness, event.service, event.sender)
    if not (dropped := _dropped(event.prompt or "", context)):
        return ABSTAIN
    sender = injection.inert(f"{event.service}:{event.sender}", 100)
    notice = f"warden: that {dropped} is not in force, as {sender} is not known as the owner."
    if not is_named:
        notice += f" If that is you, run `warden owner {shlex.quote(sender)}` on the agent's machine."
    return Verdict(notice=notice, observed=(notice,))


def _dropped(prompt: str, context: Context) -> str:
    policy = context.policy
    kinds = {
        "ban": policy.authority == "enforce" and read_authority(prompt).authority is Authority.FORBID,
        "hold": policy.mode_of("holds") == "enforce" and holds_begun(clauses_of(prompt)),
        "pin": policy.contract == "enforce" and extract_pins(prompt, context.ledger).acceptable,
    }
    return " or ".join(kind for kind, is_there in kinds.items() if is_there)
