"""Before a tool call: deny what goes against the contract. After it: note what really happened."""

import hashlib
import json
from typing import NamedTuple

from warden.gate.context import Context
from warden.gate.contract import NAME, handover, outcomes, store, undo, wording
from warden.gate.contract.deliveries import Delivery, deliveries_of, is_opaque
from warden.gate.contract.model import Approval, Contract, Status, Substitute, seconds_at
from warden.gate.effects import Effect, effect_of
from warden.model.event import Event, Speaker, ToolCall
from warden.model.verdict import ABSTAIN, Decision, Verdict


class Breach(NamedTuple):
    value: str  # what a SWAP must name
    what: str


def before(
    contract: Contract, deliveries: list[Delivery], event: Event, call: ToolCall, context: Context
) -> Verdict:
    if not _breaches(contract, deliveries):
        return ABSTAIN
    with store.changing(context.coordination_dir, event.conversation_key) as held:
        contract = held.contract or contract
        breaches = _breaches(contract, deliveries) if contract.is_open else []
        approvals = [_approval_for(contract, breach, event) for breach in breaches]
        for breach, approval in zip(breaches, approvals, strict=True):
            if approval is None:
                contract.turn.tried = True
                # No reply reaches a job's run.
                swap = "" if event.speaker is Speaker.SCHEDULE else breach.value
                return Verdict(Decision.DENY, NAME, wording.denial(contract, breach.what, swap))
        for approval in filter(None, approvals):
            approval.call, approval.invocation = _identity(call), event.invocation
    return Verdict(observed=tuple(f"{NAME}: spent the approval for {each.value}" for each in breaches))


def after(contract: Contract, event: Event, call: ToolCall, context: Context) -> None:
    deliveries = deliveries_of(event, call, context)
    if deliveries and call.id and call.command:  # a hook may not be told a command's exit status
        call = next(
            (each for each in ran(contract, event, context) if each.id == call.id and each.failed), call
        )
    changes_files = not (contract.turn.changed_files or outcomes.has_failed(call)) and (
        bool(call.writes) or (call.command is not None and effect_of(event, context).effect is Effect.WRITE)
    )
    unsure = leaves_unsure(contract, call, deliveries, event, context)
    makes_format = not contract.tools and any(outcomes.formats_made(contract, call, event.folder))
    if not (deliveries or changes_files or unsure or makes_format):
        return
    with store.changing(context.coordination_dir, event.conversation_key) as held:
        contract = held.contract or contract
        contract.turn.changed_files |= changes_files
        contract.turn.unsure |= unsure
        account_for(contract, call, deliveries, event.folder)
    handover.credit_dispatchers(context.coordination_dir, contract)


def leaves_unsure(
    contract: Contract, call: ToolCall, deliveries: list[Delivery], event: Event, context: Context
) -> bool:
    """Whether the call may have met the pin unnoticed. Even one that failed may have got that far."""
    if contract.turn.unsure or (deliveries and all(_breach(contract, each) for each in deliveries)):
        return False
    return bool(deliveries) or is_opaque(event, call, context)


def ran(contract: Contract, event: Event, context: Context) -> list[ToolCall]:
    """This turn's finished calls, by the harness's transcript."""
    turn = contract.turn
    has_transcript = contract.is_open and turn.began
    return context.calls_since(event, turn.transcript_from, seconds_at(turn.began)) if has_transcript else []


def account_for(contract: Contract, call: ToolCall, deliveries: list[Delivery], folder: str) -> None:
    """Enter a finished call, whether a hook reported it or the transcript."""
    identity = _identity(call)
    # With its tools, since some models number every call alike.
    entered = " ".join([identity, *sorted({each.tool.id for each in deliveries})])
    if not contract.is_open or (call.id and entered in contract.turn.deliveries):
        return
    approvals = [each for each in contract.approvals if deliveries and each.call == identity]
    is_sent = bool(deliveries) and not (outcomes.has_failed(call) or outcomes.looks_unsent(call))
    contract.turn.tried |= not is_sent and any(contract.pin_met_by(each.tool) for each in deliveries)
    if outcomes.has_failed(call):
        for approval in approvals:
            if not approval.used:
                approval.call = approval.invocation = ""
        return
    # A try at the pinned tool that sent nothing may be followed by one that does, under the same id.
    if (is_sent or _breaches(contract, deliveries)) and entered not in contract.turn.deliveries:
        contract.turn.deliveries.append(entered)
    for approval in approvals:
        approval.used = contract.turn.delivered = True
    for delivery in deliveries:
        breach = _breach(contract, delivery)
        if (
            breach
            and delivery.certain
            and not delivery.is_guess
            and all(each.value != breach.value for each in approvals)
        ):
            substitute = Substitute(delivery.tool.id, breach.what, undo.resource_of(delivery, call))
            if substitute not in contract.substitutes:
                contract.substitutes.append(substitute)
        elif is_sent and not breach:
            for value in (*delivery.formats, contract.pin_met_by(delivery.tool) or ""):
                contract.turn.delivered |= contract.credit(value)
    if not contract.tools:
        for format in outcomes.formats_made(contract, call, folder):
            contract.turn.delivered |= contract.credit(format)
    if approvals and is_sent and contract.is_open:
        contract.status = Status.SWAPPED


def _breaches(contract: Contract, deliveries: list[Delivery]) -> list[Breach]:
    return list(dict.fromkeys(filter(None, (_breach(contract, delivery) for delivery in deliveries))))


def _breach(contract: Contract, delivery: Delivery) -> Breach | None:
    if delivery.is_reply:
        return None
    tool, has_pinned_format = delivery.tool, not contract.formats.isdisjoint(delivery.formats)
    if not contract.pin_met_by(tool):
        if delivery.is_guess and contract.has_kind(tool.kind):
            return None
        is_other_work = contract.leaves_open(tool)
        if is_other_work and (contract.tools or tool.kind == "hosting"):
            return None
        # Whoever asks only for a PDF has left open how it travels.
        is_left_open = not contract.tools and delivery.formats and tool.id not in contract.ruled_out
        if not (is_other_work or is_left_open):
            way = f"a connector that looks like {tool.name}" if delivery.is_guess else tool.name
            return Breach(tool.id, f"through {way}")
    if contract.formats and delivery.formats and not has_pinned_format:
        return Breach(min(delivery.formats), f"in the format {min(delivery.formats)}")
    return None


def _approval_for(contract: Contract, breach: Breach, event: Event) -> Approval | None:
    """A slow supervisor and the fallback may both judge one run of the hook, and must agree."""
    fitting = [each for each in contract.approvals if each.value == breach.value]
    spent_here = [each for each in fitting if each.call and each.invocation == event.invocation]
    return next(iter(spent_here or [each for each in fitting if not each.call]), None)


def _identity(call: ToolCall) -> str:
    """Some harnesses do not number their calls."""
    named = json.dumps(call.id or [call.name, call.arguments], sort_keys=True)
    return hashlib.sha256(named.encode()).hexdigest()[:16]
