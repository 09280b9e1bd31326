"""The end of a conversation so far: the owner's last request, and the agent's last message."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from warden.base.errors import WardenError
from warden.base.records import DamagedRecord
from warden.coordination.redaction import redact
from warden.coordination.state import RecordKind
from warden.gate.context import Context
from warden.model.event import Event, Moment, Speaker

EXCHANGES = RecordKind("exchange")

_LONGEST = 1000


class Exchange(NamedTuple):
    """Both texts are redacted, and empty where `logs.text` is off."""

    request: str = ""  # its beginning
    reply: str = ""  # its end, where an agent asks what to do next
    answered_in: str = ""  # the run of the hook that brought the owner's first prompt after that reply


def last_exchange(coordination_dir: Path, conversation_key: str) -> Exchange:
    """It only informs, so a record that cannot be read counts as none."""
    with contextlib.suppress(OSError, WardenError):
        fields = EXCHANGES.of(coordination_dir, conversation_key).read()
        return Exchange(*(str(fields.get(name, "")) for name in Exchange._fields))
    return Exchange()


def message_before(event: Event, context: Context) -> str:
    """What a prompt replies to. Empty if the owner broke off the last turn, which then had no stop."""
    last = last_exchange(context.coordination_dir, event.conversation_key)
    return last.reply if last.answered_in in ("", event.invocation) else ""


def remember(event: Event, context: Context) -> None:
    is_cleared = event.start_reason == "clear"
    if not (event.moment in (Moment.PROMPT, Moment.STOP) or is_cleared) or event.agent_id:
        return
    if event.moment is not Moment.STOP and event.speaker is not Speaker.OWNER:
        return
    if not context.policy.logs_text or event.speaker in (Speaker.GUEST, Speaker.SCHEDULE):
        return
    # It only informs, so no prompt or stop waits for the disk.
    with contextlib.suppress(OSError, WardenError), durable.scratch():
        record = EXCHANGES.of(context.coordination_dir, event.conversation_key)
        if is_cleared:
            durable.remove(record.file)
            return
        try:
            with record.changing() as fields:
                fields.update(_changes(event, fields.get("answered_in", "")))
        except DamagedRecord:
            durable.remove(record.file)


def _changes(event: Event, answered_in: str) -> dict[str, str]:
    if event.moment is Moment.PROMPT:
        request = redact(event.prompt or "", _LONGEST)
        return {"request": request, "answered_in": answered_in or event.invocation}
    # More is redacted than is kept, so that a secret which the cut runs through is still recognised.
    end = (event.reply or "")[-2 * _LONGEST :]
    return {"reply": redact(end, 4 * _LONGEST)[-_LONGEST:], "answered_in": ""}
