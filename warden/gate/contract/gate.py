"""The contract gate. A conversation with no contract and no halt loads nothing more than this."""

from pathlib import Path

from warden.base.records import DamagedRecord
from warden.gate.context import Context
from warden.gate.contract import NAME, halts, store
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import ABSTAIN, Decision, Verdict


def judge(event: Event, context: Context) -> Verdict:
    if context.policy.contract == "off":
        return ABSTAIN
    enforces = context.policy.contract == "enforce"
    try:
        verdict = _judge(event, context)
    except Exception as error:
        if enforces and event.moment is Moment.BEFORE_TOOL:
            raise  # `on_failure` decides
        trouble = f"{type(error).__name__}: {error}"
        notice = f"warden's contract gate failed, and may have missed a pin or a delivery. {trouble}"
        verdict = Verdict(notice=notice, observed=(f"{NAME} failed: {trouble}",))
    return verdict if enforces else verdict.as_observed()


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
        from warden.gate.contract import prompts

        return prompts.on_prompt(event, context)
    if event.moment is Moment.BEFORE_TOOL and event.tool:
        return _before_tool(event, event.tool, context)
    contract = store.contract_of(context.coordination_dir, event.conversation_key)
    if not (contract and (contract.is_open or contract.substitutes)):
        return ABSTAIN
    from warden.gate.contract import calls, prompts, turn_end

    if event.moment is Moment.STOP:
        return ABSTAIN if event.agent_id else turn_end.on_stop(contract, event, context)
    if event.tool:
        calls.after(contract, event, event.tool, context)
        return ABSTAIN
    return prompts.on_start(event, context)


def _before_tool(event: Event, call: ToolCall, context: Context) -> Verdict:
    root, key = context.coordination_dir, event.conversation_key
    if reason := halts.reason_for(root, key):
        from warden.gate.contract import wording

        if not _passes_a_halt(event, call, context):
            return Verdict(Decision.DENY, NAME, wording.halted(reason))
    if not store.may_be_open(root, key):
        return ABSTAIN
    from warden.gate.contract import deliveries, forgery

    found = deliveries.deliveries_of(event, call, context)
    forges = forgery.forges_a_reply(event, call, context)
    if not (found or forges):
        return ABSTAIN
    from warden.gate.contract import calls, wording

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


def _passes_a_halt(event: Event, call: ToolCall, context: Context) -> bool:
    """A read does, and so does an answer in this conversation."""
    from warden.gate.contract import deliveries, messages
    from warden.gate.effects import Effect, effect_of

    if effect_of(event, context).effect is Effect.READ:
        return True
    message = messages.sent_by_call(call.arguments) if call.name in deliveries.MESSENGER_TOOLS else None
    return bool(message and message.is_reply(event, context.ledger))
