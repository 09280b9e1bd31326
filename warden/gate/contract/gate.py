"""The contract gate. Most calls meet no contract, so the fallback imports the rest only when it must."""

from pathlib import Path

from warden.base.records import DamagedRecord
from warden.gate.context import Context
from warden.gate.contract import NAME as NAME
from warden.gate.contract import halts, store
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import ABSTAIN, Decision, Verdict


def judge(event: Event, context: Context) -> Verdict:
    try:
        return _judge(event, context)
    except Exception as error:
        if event.moment is Moment.BEFORE_TOOL:
            raise  # `on_failure` decides
        trouble = f"{type(error).__name__}: {error}"
        notice = f"warden's contract gate failed, and may have missed a pin or a delivery. {trouble}"
        return Verdict(notice=notice, observed=(f"{NAME} failed: {trouble}",))


def hand_back(event: Event, root: Path) -> None:
    """Call it when a tool call is denied after all, so that the owner need not approve it again."""
    key = event.conversation_key
    contract = store.contract_of(root, key)
    if not (contract and any(each.invocation == event.invocation for each in contract.approvals)):
        return
    with store.changing(root, key) as held:
        for approval in held.contract.approvals if held.contract else ():
            if approval.invocation == event.invocation:
                approval.call = approval.invocation = ""


def _judge(event: Event, context: Context) -> Verdict:
    if event.moment is Moment.PROMPT:
        from warden.gate.contract import prompts  # the English readers

        return prompts.on_prompt(event, context)
    if event.moment is Moment.BEFORE_TOOL and event.tool:
        return _before_tool(event, event.tool, context)
    contract = store.contract_of(context.coordination_dir, event.conversation_key)
    if not (contract and (contract.is_open or contract.substitutes)):
        return ABSTAIN
    from warden.gate.contract import calls, prompts, turn_end  # the English readers

    if event.moment is Moment.STOP:
        return ABSTAIN if event.agent_id else turn_end.on_stop(contract, event, context)
    if event.answers and event.owner_speaks:
        prompts.on_answers(event, context)
    if event.tool:
        calls.after(contract, event, event.tool, context)
        return ABSTAIN
    return prompts.on_start(event, context)


def _before_tool(event: Event, call: ToolCall, context: Context) -> Verdict:
    root, key = context.coordination_dir, event.conversation_key
    halt = halts.reason_for(root, key)
    if not (halt or store.may_be_open(root, key)):
        return ABSTAIN
    from warden.gate.contract import deliveries, forgery  # the ledger

    if halt and deliveries.passes_a_halt(event, call, context):
        halt = None
    found = [] if halt else deliveries.deliveries_of(event, call, context)
    forges = not halt and forgery.forges_a_reply(event, call, context)
    if not (halt or found or forges):
        return ABSTAIN
    from warden.gate.contract import calls, wording  # dataclasses and the English readers

    if halt:
        return Verdict(Decision.DENY, NAME, wording.halted(halt))
    try:
        contract = store.contract_of(root, key)
    except DamagedRecord as error:
        is_refused = forges or any(not each.is_reply for each in found)
        return Verdict(Decision.DENY, NAME, wording.damaged(error)) if is_refused else ABSTAIN
    if not (contract and contract.is_open):
        return ABSTAIN
    if forges:
        return Verdict(Decision.DENY, NAME, wording.forgery())
    return calls.before(contract, found, event, call, context)
