"""Orientation: an agent that has lost its context is handed its own state, or is told that there is none."""

from warden.coordination.entries import has_lost_context, run_id
from warden.gate.context import Context
from warden.model.event import Event, Moment
from warden.model.verdict import ABSTAIN, Verdict


def judge(event: Event, context: Context) -> Verdict:
    if event.moment not in (Moment.SESSION_START, Moment.SUBAGENT_START):
        return ABSTAIN
    from warden.base.injection import wrap
    from warden.gate.orientation import packet, wording

    # The id stands outside the wrapper, which would break up its escapes. It has no character that needs one.
    introduction = wording.introduction(run_id(event))
    if event.moment is Moment.SESSION_START and not has_lost_context(event):
        return Verdict(context=introduction)
    body = wording.text(packet.for_event(event, context))
    return Verdict(context=f"{wrap('orientation', body)}\n{introduction}")
