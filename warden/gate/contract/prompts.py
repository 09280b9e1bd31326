"""Before the model: what a prompt does to the contract, and when the directive is injected."""

import contextlib
import hashlib
import os

from warden.base.records import DamagedRecord
from warden.coordination.redaction import redact
from warden.gate.context import Context
from warden.gate.contract import halts, handover, store, terms, turn_end, turn_start, wording
from warden.gate.contract.model import Approval, Contract, Status, Turn, iso_time_in
from warden.gate.contract.pins import Pins, extract_pins
from warden.gate.contract.replies import Replies, read_replies
from warden.gate.exchange import message_before
from warden.model.event import Answer, Event, Moment, Speaker
from warden.model.verdict import ABSTAIN, Verdict, combine

_MOST_USED_APPROVALS = 20  # so that the record of an endless chat stays small


def on_prompt(event: Event, context: Context) -> Verdict:
    root, key = context.coordination_dir, event.conversation_key
    prompt = wording.without_own_messages(event.prompt or "")
    is_owner = event.speaker is Speaker.OWNER and not event.agent_id
    replies = read_replies(prompt, context.ledger) if is_owner else Replies()
    if replies.resume and not handover.id_in(prompt):
        halts.resume(root, key)
    try:
        before = store.contract_of(root, key)
    except DamagedRecord as error:
        if not replies.unpin:
            return Verdict(notice=wording.damaged(error))
        store.discard(root, key)
        before = None

    task = None if event.speaker is Speaker.GUEST or event.agent_id else handover.id_in(prompt)
    if task and not (before and before.is_open):
        return _take_over(task, event, context)
    # A prompt with a task's id may come from the agent that dispatched it, which must not change the terms.
    if task and before and before.taken_from:
        is_owner, replies = False, Replies()

    request = replies.rest if before and before.is_open else prompt
    pins = extract_pins(request, context.ledger) if is_owner else Pins()
    verdicts = []
    if pins.acceptable or (before and (before.is_open or before.injected or before.substitutes)):
        with store.changing(root, key) as held:
            if is_owner and _is_new_turn(event, replies, pins, held.contract):
                message = message_before(event, context)
                if held.contract and held.contract.is_open and not pins.acceptable:
                    answer = Answer(message, prompt)
                    replies.swaps |= turn_start.accept_offer(held.contract, answer, context.ledger)
                verdicts.append(_apply_replies(held.contract, replies, event, context))
                _start_turn(held, Answer(message, replies.rest), pins, event, context)
                verdicts.append(turn_start.offer_nouns(pins, context))
                is_unpinned = held.contract and held.contract.status == Status.UNPINNED
                if is_unpinned and before and before.is_open and context.policy.contract == "enforce":
                    verdicts.append(Verdict(notice=wording.called_off(before)))
            if held.contract:
                verdicts.append(_remind(held.contract, event, context))
    if is_owner and (reason := halts.reason_for(root, key)):
        verdicts.append(Verdict(notice=wording.halted(reason)))
    return combine(verdicts)


def on_answers(event: Event, context: Context) -> None:
    with store.changing(context.coordination_dir, event.conversation_key) as held:
        for answer in event.answers:
            if held.contract and held.contract.is_open and not answer.is_plan:
                swaps = turn_start.accept_offer(held.contract, answer, context.ledger)
                _approve(held.contract, swaps, event, context)


def on_start(event: Event, context: Context) -> Verdict:
    """A compaction or a resume may have lost the directive, and a sub-agent never had it."""
    if event.agent_id or event.moment is Moment.SUBAGENT_START:
        contract = store.contract_of(context.coordination_dir, event.conversation_key)
        return Verdict(context=wording.directive(contract)) if contract else ABSTAIN
    with store.changing(context.coordination_dir, event.conversation_key) as held:
        # A chat keeps its name when the owner begins anew.
        if held.contract and event.start_reason == "clear" and event.speaker is Speaker.OWNER:
            held.contract.status, held.contract.injected = Status.LAPSED, ""
            return ABSTAIN
        return _inject(held.contract, event, context) if held.contract else ABSTAIN


def _is_new_turn(event: Event, replies: Replies, pins: Pins, contract: Contract | None) -> bool:
    """A retry, a notification or an echoed block is no new turn, or a stop could be blocked for ever."""
    if contract and contract.turn.entry == event.id:
        return False
    if replies.swaps or replies.unknown_swaps or replies.unpin or replies.resume or any(pins):
        return True
    is_echo = wording.without_own_messages(event.prompt or "") != event.prompt
    return not is_echo and any(map(str.isalnum, replies.rest))


def _apply_replies(contract: Contract | None, replies: Replies, event: Event, context: Context) -> Verdict:
    if contract and contract.substitutes and contract.turn.substitute_block:
        # The harness ignored the blocked stop, so the last turn ended without being concluded.
        if replies.unpin or replies.resume:
            contract.substitutes.clear()
        else:
            turn_end.conclude(contract, context)
    if not (contract and contract.is_open):
        return ABSTAIN
    if replies.unpin:
        contract.status = Status.UNPINNED
    _approve(contract, replies.swaps, event, context)
    return (
        Verdict(notice=wording.unknown_swap(replies.unknown_swaps[0])) if replies.unknown_swaps else ABSTAIN
    )


def _approve(contract: Contract, swaps: dict[str, str], event: Event, context: Context) -> None:
    for value, words in swaps.items():
        if all(each.entry != event.id or each.value != value for each in contract.approvals):
            contract.approvals = [each for each in contract.approvals if each.call or each.value != value]
            kept = redact(words, terms.LONGEST_WORDS) if context.policy.logs_text else ""
            contract.approvals.append(Approval(value, kept, event.id))


def _start_turn(held: store.Held, answer: Answer, pins: Pins, event: Event, context: Context) -> None:
    contract, lifetime = held.contract, context.policy.contract_seconds
    if contract and contract.is_open:
        turn_start.close_if_over(contract, answer.text, pins, context.ledger)
    if pins.acceptable and not (contract and contract.is_open):
        unanswered = contract.substitutes if contract else []
        contract = held.contract = Contract.new(event.conversation_key, context.workstream, lifetime)
        contract.substitutes = unanswered
    if contract:
        if contract.is_open and any(pins):
            terms.amend(
                contract,
                pins,
                answer.text,
                context.ledger,
                event.id,
                lifetime,
                keep_text=context.policy.logs_text,
            )
        is_owed = contract.is_open and turn_start.enter_requests(contract, answer.text, pins, context.ledger)
        contract.turn = _turn(event)
        contract.turn.let_go = not is_owed
        contract.job = turn_start.job_after(contract, answer, pins)
        old = [each for each in contract.approvals if each.used][:-_MOST_USED_APPROVALS]
        contract.approvals = [each for each in contract.approvals if each not in old]
        for approval in contract.approvals:
            if approval.used:  # some harnesses give no call ids, or use them again
                approval.call = "earlier"


def _take_over(id: str, event: Event, context: Context) -> Verdict:
    source = handover.find(context.coordination_dir, id)
    if source is None:
        return Verdict(notice=wording.unknown_task(id))
    with store.changing(context.coordination_dir, event.conversation_key) as held:
        held.contract = handover.copy_for(source, event.conversation_key, context.workstream)
        held.contract.turn = _turn(event)
        return _inject(held.contract, event, context)


def _turn(event: Event) -> Turn:
    size = 0
    with contextlib.suppress(OSError, ValueError):
        size = os.path.getsize(event.transcript or "")
    return Turn(event.id, iso_time_in(0), size)


def _remind(contract: Contract, event: Event, context: Context) -> Verdict:
    """Repeats the directive. If the harness keeps injected text, only when it changed or is due."""
    if event.agent_id:
        is_needed = contract.is_open and not event.keeps_context
        return Verdict(context=wording.directive(contract)) if is_needed else ABSTAIN
    if not contract.is_open and (not contract.injected or contract.status == Status.DELIVERED):
        contract.injected = ""
        return ABSTAIN
    contract.prompts_since += 1
    is_due = not event.keeps_context or contract.prompts_since >= context.policy.remind_every
    if is_due or contract.injected_by == event.invocation or contract.injected != _hash(contract):
        return _inject(contract, event, context)
    return ABSTAIN


def _inject(contract: Contract, event: Event, context: Context) -> Verdict:
    if context.policy.contract != "enforce":
        return ABSTAIN
    contract.injected = _hash(contract) if contract.is_open else ""
    contract.injected_by, contract.prompts_since = event.invocation, 0
    return Verdict(context=wording.directive(contract))


def _hash(contract: Contract) -> str:
    return hashlib.sha256(wording.directive(contract).encode()).hexdigest()[:16]
