"""What goes into a log for a hook's event, and how runs are named."""

import hashlib
from datetime import UTC, datetime

from warden.coordination.directory import escape
from warden.coordination.log import Entry
from warden.coordination.redaction import redact
from warden.gate.event import Event, Moment
from warden.gate.verdict import Verdict

LONGEST_TEXT = 2000

_LONGEST_ID = 300
_LONGEST_AGENT = 64
_TYPES = {Moment.PROMPT: "prompt", Moment.STOP: "output"}


def run_id(event: Event) -> str:
    """The conversation's, then a dot and the sub-agent's. It is safe as a file name and as a shell word."""
    conversation = escape(event.conversation_key)
    if not event.agent_id:
        return conversation
    agent = escape(event.agent_id)
    if len(agent) > _LONGEST_AGENT:
        agent = f"+{hashlib.sha256(agent.encode()).hexdigest()[:32]}"
    return f"{conversation}.{agent}"


def main_run(run: str) -> str:
    """The run of the conversation itself."""
    return run.partition(".")[0]


def timestamp(seconds: float | None = None) -> str:
    moment = datetime.now(UTC) if seconds is None else datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="microseconds")


def text_of(entry: Entry) -> str:
    return str(entry.get("text") or entry.get("subject") or "")


def brief(entry: Entry | None) -> Entry | None:
    """An entry without its bookkeeping."""
    if entry is None:
        return None
    parts: Entry = {key: entry[key] for key in ("goal", "done", "next", "questions") if key in entry}
    return {"id": entry["id"], "time": entry["time"], "type": entry["type"], "text": text_of(entry), **parts}


def event_entry(event: Event, verdict: Verdict, answered_by: str) -> Entry:
    tool = event.tool
    subject = event.prompt or event.reply
    if tool:
        subject = tool.command or " ".join(write.path for write in tool.writes)
    source = {
        "conversation": event.conversation,
        "turn": event.turn,
        "message": event.message,
        "agent": event.agent_id,
        "call": tool and tool.id,
    }
    return {
        "id": event.id,
        "time": timestamp(),
        "type": _TYPES.get(event.moment, "verdict"),
        "harness": event.harness,
        "moment": event.moment,
        "source": {name: value[:_LONGEST_ID] for name, value in source.items() if value},
        **({"speaker": event.speaker} if event.moment is Moment.PROMPT else {}),
        "folder": event.folder[:LONGEST_TEXT],
        "tool": tool and tool.name[:_LONGEST_ID],
        "subject": redact(subject or "", LONGEST_TEXT),
        "decision": verdict.decision,
        "gate": verdict.gate,
        "reason": redact(verdict.reason, LONGEST_TEXT) if verdict.reason else "",
        "observed": [redact(note, LONGEST_TEXT) for note in verdict.observed],
        "answered_by": answered_by,
    }


def origin_of(event: Event) -> Entry:
    """What stays true of a run from its first event on."""
    return {
        "root": event.project[:LONGEST_TEXT],
        "transcript": (event.transcript or "")[:LONGEST_TEXT],
        "conversation": event.conversation_key[:LONGEST_TEXT],
    }


def has_lost_context(event: Event) -> bool:
    return event.moment is Moment.SESSION_START and event.start_reason in ("compact", "resume")
