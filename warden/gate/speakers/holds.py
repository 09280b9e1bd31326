"""What the owner held back when an agent wrote a prompt stays held back wherever that prompt runs."""

from warden.gate.context import Context
from warden.gate.holds import wording
from warden.gate.holds.prompts import not_ended
from warden.gate.holds.state import HOLDS, holds_in, set_holds
from warden.gate.speakers import written
from warden.gate.speakers.written import Written
from warden.model.event import Answer, Event

_CARRIED = "carried"


def carry(origin: Written, event: Event, context: Context) -> None:
    """Afresh at each prompt, so that a hold which the owner has ended there ends here too."""
    if origin.conversation == event.conversation_key:
        return
    there, here = (
        HOLDS.of(context.coordination_dir, key) for key in (origin.conversation, event.conversation_key)
    )
    carried = [each._replace(set_by=_CARRIED) for each in holds_in(there.read()) if each.since <= origin.time]
    if carried or here.read():
        with here.changing() as fields:
            own = [each for each in holds_in(fields) if each.set_by != _CARRIED]
            set_holds(fields, [*own, *carried])


def release(event: Event, context: Context) -> str:
    """Ends the holds that the owner asks to end in the chat's earlier conversations. Returns the notice."""
    ended = []
    for conversation in written.earlier_conversations(event, context.coordination_dir):
        record = HOLDS.of(context.coordination_dir, conversation)
        if any(not each.has_expired(context) for each in holds_in(record.read())):
            with record.changing() as fields:
                before = holds_in(fields)
                after = list(not_ended(before, Answer("", event.prompt or "")))
                set_holds(fields, after)
            ended += [each for each in before if each not in after]
    return wording.news([], ended)
