"""What goes into a log for a hook's event, and how runs are named."""

import hashlib
import re
from datetime import UTC, datetime

from warden.coordination.directory import escape
from warden.coordination.log import Entry
from warden.coordination.redaction import redact
from warden.model.event import Event, Moment
from warden.model.verdict import Verdict

LONGEST_TEXT = 2000
TEXT_NOT_KEPT = "text is not kept, as [logs] text = false"

_LONGEST_ID = 300
_LONGEST_AGENT = 64
_TYPES = {Moment.PROMPT: "prompt", Moment.STOP: "output"}
_WHO_OBSERVED = re.compile(r"[\w-]+ (?:would (?:deny|ask|say)|let a write pass|failed)(?=:)")
_CALL_FOR_OWN_RUN = re.compile(r"""\bwarden["']?\s+(note|orient)\b(?![^\n;&|]*\s--(?:run|workstream)\b)""")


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
    parts: Entry = {
        key: entry[key] for key in ("goal", "done", "next", "questions", "text_kept") if key in entry
    }
    return {"id": entry["id"], "time": entry["time"], "type": entry["type"], "text": text_of(entry), **parts}


def event_entry(event: Event, verdict: Verdict, answered_by: str, *, keep_text: bool = True) -> Entry:
    tool = event.tool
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
        "decision": verdict.decision,
        "gate": verdict.gate,
        **(_with_text(event, verdict) if keep_text else _without_text(event, verdict)),
        "answered_by": answered_by,
    }


def _with_text(event: Event, verdict: Verdict) -> Entry:
    subject = event.prompt or event.reply or ""
    if event.tool:
        subject = event.tool.command or " ".join(write.path for write in event.tool.writes)
    return {
        "subject": redact(subject, LONGEST_TEXT),
        "reason": redact(verdict.reason, LONGEST_TEXT, subject),
        "observed": [redact(note, LONGEST_TEXT, subject) for note in verdict.observed],
    }


def _without_text(event: Event, verdict: Verdict) -> Entry:
    """Reasons go too: a gate quotes prompts and commands, and a guard may print anything."""
    command = (event.tool and event.tool.command) or ""
    return {
        "text_kept": False,
        "subject": "",
        "reason": "",
        "observed": [
            found[0] if (found := _WHO_OBSERVED.match(note)) else "warden noted something"
            for note in verdict.observed
        ],
        "calls": _calls_for_own_run(command),
    }


def calls_of(entry: Entry) -> list[str]:
    """Which of `warden note` and `warden orient` the entry's command runs without naming a run."""
    return list(entry["calls"]) if "calls" in entry else _calls_for_own_run(text_of(entry))


def _calls_for_own_run(command: str) -> list[str]:
    return _CALL_FOR_OWN_RUN.findall(command[:LONGEST_TEXT]) if "warden" in command else []


def origin_of(event: Event) -> Entry:
    """What stays true of a run from its first event on."""
    return {
        "root": event.project[:LONGEST_TEXT],
        "transcript": (event.transcript or "")[:LONGEST_TEXT],
        "conversation": event.conversation_key[:LONGEST_TEXT],
    }


def has_lost_context(event: Event) -> bool:
    return event.moment is Moment.SESSION_START and event.start_reason in ("compact", "resume")
