"""`max_calls`: how many tool calls one sub-agent may try for its task. A refused call counts too."""

from rollback import durable
from warden.base.records import DamagedRecord
from warden.coordination.state import RecordKind, StateRecord
from warden.gate.capabilities.limits import DOORS, Limits
from warden.gate.context import Context
from warden.gate.tool_patterns import names_of
from warden.model.event import Event, Moment

# "agents" by id, each with its "count", the ids of its "last" calls, and the "turn" that gave it its task.
CALLS = RecordKind("calls")

_UNCOUNTED = DOORS | {"structuredoutput", "complete_task", "sessions_yield"}  # by these a sub-agent ends
_MOST_AGENTS = 100
_MOST_IDS = 20


def follow(event: Event, context: Context, everyone: list[Limits]) -> str | None:
    """Keep the count, and say why if this call is one too many."""
    capped = [limits for limits in everyone if limits.fields.get("max_calls") is not None]
    is_call = event.moment is Moment.BEFORE_TOOL and event.tool and not names_of(event.tool) & _UNCOUNTED
    if not (event.agent_id and capped and (is_call or event.moment is Moment.PROMPT)):
        return None
    limits = min(capped, key=lambda each: each.fields["max_calls"])
    record, most = CALLS.of(context.coordination_dir, event.conversation_key), limits.fields["max_calls"]
    try:
        fits = _count(record, event, most)
    except DamagedRecord:
        durable.remove(record.file)
        fits = _count(record, event, most)
    if fits:
        return None
    return (
        f"warden refused this call: under {limits}, a sub-agent may make {most} tool calls, and they are "
        f"spent. Stop now, and report what you have found and what is left. {limits.way_out('max_calls')}"
    )


def _count(record: StateRecord, event: Event, most: int) -> bool:
    with record.changing() as fields:
        agents = fields.setdefault("agents", {})
        own = agents[event.agent_id] = agents.pop(event.agent_id, {"count": 0, "last": [], "turn": None})
        if len(agents) > _MOST_AGENTS:
            del agents[next(iter(agents))]
        if event.moment is Moment.PROMPT:
            if event.turn != own["turn"] and (event.prompt or "").strip():  # a new task, and not a retry
                own.update(count=0, turn=event.turn)
        elif event.id not in own["last"]:  # a slow supervisor, or a retry, may have counted it
            if own["count"] >= most:
                return False
            own.update(count=own["count"] + 1, last=[*own["last"], event.id][-_MOST_IDS:])
    return True
