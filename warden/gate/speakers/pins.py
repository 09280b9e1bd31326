"""The owner's pins follow a prompt that an agent wrote, into whichever conversation runs it."""

import dataclasses
from typing import Any

from warden.gate.context import Context
from warden.gate.contract import handover, store
from warden.gate.contract.model import Contract, Job, Status, Term, Turn, iso_time_in
from warden.gate.contract.pins import extract_pins
from warden.gate.contract.replies import read_replies
from warden.gate.speakers import written
from warden.gate.speakers.written import Written
from warden.model.event import Event, Speaker


def asked_with(text: str, contract: Contract, event: Event, context: Context) -> list[dict[str, Any]]:
    """A job's pins: those of this turn, and those that it names. Any other is for other work."""
    named = {pin.value for pin in extract_pins(text, context.ledger).acceptable}
    turn = contract.turn.entry if event.speaker is Speaker.OWNER else None
    is_awaited = bool(turn and contract.job == Job.AWAITED)
    terms = [each for each in contract.terms if is_awaited or each.entry == turn or each.value in named]
    return [dataclasses.asdict(dataclasses.replace(each, delivered=False)) for each in terms]


def hand_over(job: Written, context: Context) -> None:
    with store.changing(context.coordination_dir, job.conversation) as held:
        if held.contract and held.contract.id == job.contract and held.contract.job == Job.AWAITED:
            held.contract.job = Job.MADE


def summary(origin: Written) -> str:
    return Contract.summary_of([Term(**each) for each in origin.terms])


def carry(origin: Written, event: Event, context: Context) -> None:
    """A job's own pins bind each run. The writing agent's pins bind it only while they are still open."""
    root, key = context.coordination_dir, event.conversation_key
    source = None if origin.conversation == key else store.contract_of(root, origin.conversation)
    source = source if source and source.is_open and source.id == origin.contract else None
    if not (source or origin.terms) or handover.id_in(event.prompt or ""):
        return
    terms = [Term(**each) for each in origin.terms]
    with store.changing(root, key) as held:
        if held.contract and (held.contract.is_open or held.contract.turn.entry == event.id):
            kinds = {each.kind for each in held.contract.terms}
            held.contract.terms += [each for each in terms if each.kind not in kinds]
            return
        unanswered = held.contract.substitutes if held.contract else []
        if source:
            held.contract = handover.copy_for(source, key, context.workstream)
        else:
            held.contract = Contract.new(key, context.workstream, context.policy.contract_seconds)
        contract = held.contract
        contract.id = origin.contract
        contract.terms = terms or contract.terms
        contract.job = Job.MADE if terms else Job.NONE
        contract.substitutes = unanswered
        contract.also = list(origin.also) or contract.also
        # Only a job that was asked for with the pin owes a delivery. Other work just may not substitute.
        contract.turn = Turn(event.id, iso_time_in(0), let_go=not origin.terms)


def release(event: Event, context: Context) -> list[Written]:
    """On the owner's `UNPIN`, frees the jobs that were asked for here, unless it is meant for a newer pin."""
    if not read_replies(event.prompt or "", context.ledger).unpin:
        return []
    present = store.contract_of(context.coordination_dir, event.conversation_key)

    def is_meant(each: Written) -> bool:
        # A chat outlives its conversations.
        is_here = each.conversation == event.conversation_key or each.channel == event.channel
        return bool(
            each.terms and is_here and not (present and present.is_open and present.id != each.contract)
        )

    left = (
        [] if present and present.is_open else written.earlier_conversations(event, context.coordination_dir)
    )
    for conversation in left:
        with store.changing(context.coordination_dir, conversation) as held:
            if held.contract and held.contract.is_open:
                held.contract.status = Status.UNPINNED
    with written.changing(context.coordination_dir) as entries:
        freed = list(filter(is_meant, entries))
        # In answer to the line about one job, it leaves the pins of older jobs alone.
        if fresh := {each.contract for each in freed if each.is_fresh and not each.is_removed}:
            freed = [each for each in freed if each.contract in fresh]
        entries[:] = [each._replace(terms=()) if each in freed else each for each in entries]
    return [each for each in freed if not each.is_removed]
