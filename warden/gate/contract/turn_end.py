"""At the end of a turn: compare what really ran with the contract.

An unmet pin blocks one stop in all, and a substitute one for each prompt of the owner's. The count is the
contract's own, and is stored before the answer, so no harness can be made to loop.
"""

import contextlib
import re
import time

from warden.alerts.delivery import send_detached
from warden.alerts.store import Alerts
from warden.analysis.language import own_prose
from warden.gate.context import Context
from warden.gate.contract import NAME, calls, halts, handover, outcomes, store, undo, wording
from warden.gate.contract.deliveries import deliveries_of
from warden.gate.contract.model import Contract, iso_time_in
from warden.gate.holds.state import holds_back
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Decision, Verdict

_ASKING = re.compile(
    r"\?(?!\w)|\blet me know\b|\bplease (?:confirm|choose|tell|send|provide)\b", re.IGNORECASE
)
_ADMITTING = re.compile(
    r"\b(?:could ?n[o']t|can ?not|can't|unable|not able|n[o']t (?:yet )?(?:been )?sent)\b", re.I
)


def on_stop(contract: Contract, event: Event, context: Context) -> Verdict:
    root, ran = context.coordination_dir, calls.ran(contract, event, context)
    found = [(call, deliveries_of(event, call, context)) for call in ran]
    unsure = any(calls.leaves_unsure(contract, *each, event, context) for each in found)
    with store.changing(root, event.conversation_key) as held:
        contract = held.contract or contract
        contract.turn.unsure |= unsure
        for call, deliveries in found:
            contract.turn.changed_files |= bool(call.writes) and not call.failed
            calls.account_for(contract, call, deliveries, event.folder)
        _credit_reply(contract, event, context)
        is_first = bool(contract.substitutes) and not contract.turn.substitute_block
        if is_first:
            contract.turn.substitute_block = event.invocation
        verdict = None if contract.substitutes else _if_unmet(contract, event, context)
    handover.credit_dispatchers(root, contract)
    return verdict or _answer_for_substitutes(contract, event, context, is_first=is_first)


def conclude(contract: Contract, context: Context) -> Verdict:
    """The agent has had its chance. Even if it has met the pin since, the substitute is out there."""
    message = wording.halt_notice(contract)
    if context.policy.contract == "enforce":
        reason = wording.substitution(contract)
        halts.halt(context.coordination_dir, contract.conversation, contract.id, reason, iso_time_in(0))
        if not context.rehearsal:
            _alert(f"In {contract.conversation}, {message}", context)
    note = f"{NAME}{'' if context.policy.contract == 'enforce' else ' would say'}: {message}"
    contract.substitutes.clear()
    contract.turn.let_go, contract.turn.tried = True, False
    return Verdict(notice=message, observed=(note,))


def _answer_for_substitutes(contract: Contract, event: Event, context: Context, *, is_first: bool) -> Verdict:
    # Outside the lock, as it takes time. The stop is already counted, so nothing is undone twice.
    deadline, enforces = time.monotonic() + undo.PATIENCE_SECONDS, context.policy.contract == "enforce"
    undone = [undo.run(each, context, deadline) for each in contract.substitutes if is_first and enforces]
    with store.changing(context.coordination_dir, event.conversation_key) as held:
        contract = held.contract or contract
        for substitute, sentence in zip(contract.substitutes, undone, strict=False):
            substitute.undo = sentence
        if not contract.substitutes:
            return ABSTAIN
        if contract.turn.substitute_block == event.invocation and event.can_revise and enforces:
            return Verdict(Decision.DENY, NAME, wording.substitute_block(contract))
        return conclude(contract, context)


def _credit_reply(contract: Contract, event: Event, context: Context) -> None:
    """The reply itself travels by the conversation's channel, and may name a file that a script has made."""
    channel = context.ledger.named(event.service) if event.service and not _asks(event) else None
    values = [channel.id] if channel else []
    if not contract.tools:
        values += outcomes.formats_on_disk(contract, event.reply or "", event.folder)
    for value in values if contract.is_open else ():
        contract.turn.delivered |= contract.credit(value)


def _if_unmet(contract: Contract, event: Event, context: Context) -> Verdict:
    """Sends the agent back if it surely has not delivered. Otherwise the user gets one line."""
    turn = contract.turn
    is_owed = turn.changed_files and not (turn.let_go or turn.delivered)
    if not (contract.is_open and (is_owed or turn.tried)) or turn.told_by not in ("", event.invocation):
        return ABSTAIN
    if holds_back({tool.kind for tool in map(context.ledger.named, contract.tools) if tool}, event, context):
        return ABSTAIN
    is_candid = _asks(event) or _ADMITTING.search(own_prose(event.reply or ""))
    may_block = event.can_revise and turn.unmet_block in ("", event.invocation)
    if is_owed and may_block and not (turn.unsure or is_candid):
        turn.unmet_block = event.invocation
        return Verdict(Decision.DENY, NAME, wording.unmet_block(contract))
    turn.told_by = event.invocation
    return Verdict(notice=wording.unmet_notice(contract))


def _asks(event: Event) -> bool:
    return bool(_ASKING.search(own_prose(event.reply or "")))


def _alert(message: str, context: Context) -> None:
    with contextlib.suppress(OSError):  # the user still gets the notice
        Alerts(context.paths.alerts_dir).notice(NAME, "halt", message)
        send_detached(context.paths, context.policy)
