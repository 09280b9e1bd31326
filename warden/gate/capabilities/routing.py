"""Cues: the words by which one request in a chat goes to a workstream, whose limits are then added."""

import contextlib
import re
import unicodedata
from typing import Any

from rollback import durable
from warden.base.injection import quoted
from warden.base.records import DamagedRecord
from warden.coordination.state import RecordKind, StateRecord
from warden.coordination.workstreams import channel_of, sharing, workstreams_on
from warden.gate.context import Context
from warden.gate.exchange import message_before
from warden.model.event import Event, Moment, Speaker

# "to": the workstreams of the owner's last request, several on a tie. "apart": a turn that is no part of it.
ROUTES = RecordKind("routes")

_WORDS_IN_AN_ANSWER = 6
_GOING_ON = re.compile(
    r"(?i)(?:\W|please|continue|go on|carry on|keep going|try again|retry"
    r"|how(?: is|.?s) it going|any (?:news|updates?|progress)|status|are you done|done yet)++"
)
_UNSPACED = "\u2e80"  # scripts from here on put no spaces between words


def added(event: Event, context: Context) -> list[list[str]]:
    """Groups of workstreams. In each group, one has to allow the call."""
    if not _has_cues(context):
        return []
    route = _read(ROUTES.of(context.coordination_dir, event.conversation_key))
    is_apart = event.turn and route.get("apart") == event.turn and not event.agent_id
    shared = sharing(channel_of(event, context.coordination_dir), context.policy)
    return list(filter(None, ([] if is_apart else _known(route, context), shared)))


def follow(event: Event, context: Context) -> str:
    """Route the owner's request. Returns what the agent is told."""
    if event.moment not in (Moment.PROMPT, Moment.SESSION_START) or event.agent_id:
        return ""
    is_request = event.moment is Moment.PROMPT and event.speaker is Speaker.OWNER
    if not _has_cues(context):
        return _told([], [], context) if is_request else ""
    record = ROUTES.of(context.coordination_dir, event.conversation_key)
    before = _known(_read(record), context)
    if is_request:
        routed = _routed(event, context, before)
        if routed != before:
            with record.changing() as route:
                route["to"] = routed
        return _told(routed, before, context)
    if (
        before
        and event.moment is Moment.PROMPT
        and event.speaker is Speaker.SCHEDULE
        and not event.recognised
    ):
        with record.changing() as route:  # such as a heartbeat, which shares the chat's conversation
            route["apart"] = event.turn
    return _told(before, before, context) if before and event.start_reason == "compact" else ""


def _has_cues(context: Context) -> bool:
    return any(each.get("cues") for each in context.policy.workstreams.values())


def _read(record: StateRecord) -> dict[str, Any]:
    """Without the record, the channel's limits still hold."""
    try:
        return record.read()
    except DamagedRecord:
        with contextlib.suppress(OSError):
            durable.remove(record.file)
        return {}


def _known(route: dict[str, Any], context: Context) -> list[str]:
    return [name for name in route.get("to", ()) if context.policy.workstreams.get(name, {}).get("cues")]


def _routed(event: Event, context: Context, before: list[str]) -> list[str]:
    from warden.analysis.language import Mood, is_yes, own_prose, read_clauses  # no tool call needs these

    prose, tables = own_prose(event.prompt or ""), context.policy.workstreams
    if len(before) > 1 and len(chosen := [name for name in before if _says(prose, name)]) == 1:
        return chosen
    here = workstreams_on(channel_of(event, context.coordination_dir), context.policy)
    counts = {
        name: sum(_says(prose, cue) for cue in table.get("cues", ()))
        for name, table in tables.items()
        if name in (*here, context.workstream) or not table["channels"]
    }
    if most := max(counts.values(), default=0):
        return [name for name, count in counts.items() if count == most]
    is_answer = (
        len(prose.split()) <= _WORDS_IN_AN_ANSWER
        and message_before(event, context).rstrip().endswith("?")
        and all(each.mood is Mood.STATEMENT for each in read_clauses(prose))
    )
    return before if not prose.strip() or is_yes(prose) or is_answer or _GOING_ON.fullmatch(prose) else []


def _says(prose: str, cue: str) -> bool:
    """As whole words in any letter case, or with a plural's ending. A file's name does not count."""
    cue = unicodedata.normalize("NFC", cue).replace("\u2019", "'").casefold()
    words = r"[\s_-]+".join(map(re.escape, re.split(r"[\s_-]+", cue)))
    pattern = words if cue[:1] >= _UNSPACED else rf"(?<!\w){words}(?:e?s)?(?!\.?\w)"
    return bool(re.search(pattern, prose.casefold()))


def _told(routed: list[str], before: list[str], context: Context) -> str:
    if len(routed) > 1:
        names = " and ".join(map(quoted, routed))
        return f"warden: this request fits the workstreams {names} alike. Ask which is meant before you act."
    name = routed[0] if routed else context.workstream
    orchestrator = context.policy.workstreams.get(name, {}).get("orchestrator")
    if not (routed or before or orchestrator):
        return ""
    told = f"warden: this request belongs to the workstream {quoted(name)}."
    if orchestrator:
        told += f" Its orchestrator is {quoted(orchestrator)}: hand the request over, unless that is you."
    return told
