"""The gate for holds. Where nothing is held, a tool call costs one look for a record."""

from warden.base.records import DamagedRecord
from warden.gate.context import Context
from warden.gate.holds import NAME as NAME
from warden.gate.holds.state import present_holds
from warden.model.event import Event, Moment
from warden.model.verdict import ABSTAIN, Decision, Verdict


def judge(event: Event, context: Context) -> Verdict:
    if event.owner_speaks:
        from warden.gate.holds import prompts  # the English readers, which no tool call needs

        return prompts.follow(event, context)
    if event.moment not in (Moment.BEFORE_TOOL, Moment.SESSION_START, Moment.SUBAGENT_START):
        return ABSTAIN
    try:
        holds = present_holds(event, context)
    except DamagedRecord:  # what was held is not known. The owner is told at the next prompt.
        return Verdict(observed=(f"{NAME}: the record is damaged",))
    if not holds:
        return ABSTAIN
    from warden.gate.holds import calls, wording  # the ledger and the matchers

    if not event.tool:
        return Verdict(context=wording.note(holds))
    for hold in holds:
        if part := calls.held_part(hold, event, event.tool, context):
            return Verdict(Decision.DENY, NAME, wording.refusal(hold, part))
    return ABSTAIN
