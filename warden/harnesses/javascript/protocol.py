"""What session.js sends and understands, for descriptors. Its payloads have the default fields."""

from warden.model.event import Moment, Speaker
from warden.model.harness import TEXT, Answers

EVENTS = {moment: moment.value for moment in Moment}
FAILED_EVENT = "tool-failed"
ANSWERS = Answers(
    deny={"block": True, "blockReason": TEXT},
    ask={"question": TEXT},
    block={"refusal": TEXT},
    context={"context": TEXT},
    notices_at=frozenset(Moment),
)
SPEAKERS = {
    Speaker.OWNER: {},
    Speaker.SUBAGENT: {"agent_id": "helper"},
    Speaker.HARNESS: {"speaker": "harness"},
}
