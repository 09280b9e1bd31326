"""What an agent or a person writes down on purpose. It is on the disk before these functions return."""

import os
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from warden.base.errors import UsageError, WardenError
from warden.coordination.directory import escape
from warden.coordination.entries import LONGEST_TEXT, main_run, timestamp
from warden.coordination.log import Entry
from warden.coordination.recall import Unavailable, recall
from warden.coordination.redaction import redact
from warden.coordination.runs import RunLogs, newest_first
from warden.coordination.workstreams import DEFAULT_WORKSTREAM

_PATIENCE_SECONDS = 20.0
_LONGEST_NAME = 100


class Handoff(NamedTuple):
    goal: str
    done: Sequence[str] = ()
    next: Sequence[str] = ()
    questions: Sequence[str] = ()


def note(type: str, text: str, name: str | None = None) -> Entry:
    return {"type": type, "text": checked_text(text), **({"name": checked_name(name)} if name else {})}


def handoff_note(handoff: Handoff) -> Entry:
    _refuse_if_long("".join([handoff.goal, *handoff.done, *handoff.next, *handoff.questions]))
    goal = checked_text(handoff.goal)
    done, steps, questions = ([checked_text(text) for text in part] for part in handoff[1:])
    labelled = {"Goal": [goal], "Done": done, "Next": steps, "Open question": questions}
    text = "\n".join(f"{label}: {each}" for label, part in labelled.items() for each in part)
    return {
        "type": "handoff",
        "text": text,
        "goal": goal,
        "done": done,
        "next": steps,
        "questions": questions,
    }


def add_to_run(logs: RunLogs, run: str, fields: Entry) -> Entry:
    file, origin = logs.find(run), logs.origin(run)
    if not (file or origin):
        raise WardenError(
            f"There is no run {run}, so nothing was recorded. Check the id, or leave --run out."
        )
    last = next(newest_first(file), {}) if file else {}
    source = {key: value for key, value in last.get("source", {}).items() if key != "call"}
    workstream = origin.pop("workstream", DEFAULT_WORKSTREAM)
    origin = {"root": "", "transcript": "", "conversation": unquote(main_run(run)), **origin}
    return _add(logs, run, workstream, fields | {"source": source}, origin)


def add_to_workstream(logs: RunLogs, workstream: str, fields: Entry) -> Entry:
    """A person has one run in each workstream."""
    key = f"person-{os.getuid()}-{workstream}"
    origin = {"root": os.getcwd(), "transcript": "", "conversation": key}
    return _add(logs, escape(key), workstream, fields | {"source": {}}, origin)


def checked_text(text: str) -> str:
    if not text.strip():
        raise UsageError("The text is empty, so nothing was recorded.")
    _refuse_if_long(text)
    return redact(text.strip(), 2 * LONGEST_TEXT)


def checked_name(name: str) -> str:
    if len(name) > _LONGEST_NAME:
        raise UsageError(f"A name has at most {_LONGEST_NAME} characters, so nothing was recorded.")
    return " ".join(name.casefold().split())


def _refuse_if_long(text: str) -> None:
    if len(text) > LONGEST_TEXT:
        raise UsageError(f"The text is over the limit of {LONGEST_TEXT} characters, so nothing was recorded.")


def _add(logs: RunLogs, run: str, workstream: str, fields: Entry, origin: Entry) -> Entry:
    entry = {"id": os.urandom(8).hex(), "time": timestamp(), **fields}
    if fields["type"] == "handoff":
        try:
            recall(logs, run, lock=False)
        except Unavailable:
            entry |= origin  # a hand-off says all that a packet needs, so the record starts again from it
    return logs.record(run, workstream, entry, origin, patience=_PATIENCE_SECONDS, sync=True)
