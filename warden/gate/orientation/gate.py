"""The orientation gate. It only injects text, as a conversation or a sub-agent starts."""

from warden.base.injection import wrap
from warden.coordination.entries import has_lost_context, run_id
from warden.gate.context import Context
from warden.model.event import Event, Moment, Speaker
from warden.model.verdict import ABSTAIN, Verdict

NAME = "orientation"


def judge(event: Event, context: Context) -> Verdict:
    if event.moment not in (Moment.SESSION_START, Moment.SUBAGENT_START):
        return ABSTAIN
    from warden.gate.orientation import packet, unfinished, wording  # no tool call needs these

    # The id stands outside the wrapper, which would break up its escapes. It has no character that needs one.
    introduction = wording.introduction(run_id(event))
    if event.moment is Moment.SESSION_START and not has_lost_context(event):
        pointer = unfinished.pointer(event, context) if event.speaker is Speaker.OWNER else ""
        return Verdict(context=f"{introduction} {pointer}".strip())
    body = wording.text(packet.for_event(event, context))
    return Verdict(context=f"{wrap(NAME, body, wording.LONGEST_PACKET)}\n{introduction}")
