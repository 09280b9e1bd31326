"""The orientation gate. It only injects text, as a conversation or a sub-agent starts."""

from warden.base.injection import wrap
from warden.coordination.entries import has_lost_context, run_id
from warden.gate.context import Context
from warden.model.event import Event, Moment
from warden.model.verdict import ABSTAIN, Verdict

NAME = "orientation"


def judge(event: Event, context: Context) -> Verdict:
    if event.moment not in (Moment.SESSION_START, Moment.SUBAGENT_START):
        return ABSTAIN
    from warden.gate.orientation import packet, wording  # the readers of logs, which no tool call needs

    # The id stands outside the wrapper, which would break up its escapes. It has no character that needs one.
    introduction = wording.introduction(run_id(event))
    if event.moment is Moment.SESSION_START and not has_lost_context(event):
        return Verdict(context=introduction)
    body = wording.text(packet.for_event(event, context))
    return Verdict(context=f"{wrap(NAME, body)}\n{introduction}")
