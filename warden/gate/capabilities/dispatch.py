"""The cap on a tree of sub-agents: all that one prompt sets off, however deep.

The count is on disk and changes under a lock, so the supervisor and any number of fallbacks agree on it.
"""

import contextlib
from pathlib import Path
from typing import Any

from rollback import durable
from warden.base.records import DamagedRecord
from warden.coordination.state import RecordKind, StateRecord
from warden.gate.capabilities.limits import Limits, of_agents
from warden.gate.context import Context
from warden.gate.tool_patterns import names_of
from warden.model.event import Event, Moment, Speaker, ToolCall

DISPATCHES = RecordKind("dispatch", marker=".counted")

_STARTS_A_TREE = (Speaker.OWNER, Speaker.GUEST, Speaker.SCHEDULE)
_MOST_DEPTHS = 500
_COUNT_IS_LOST = (
    "warden refused this dispatch: its count of dispatches is damaged or lost. Do this part yourself. "
    "The count starts again with the next prompt."
)

# "dispatches" by event id, "depths" by agent id, and the capped "agents" that have dispatched.
Tree = dict[str, Any]


def follow(event: Event, context: Context, everyone: list[Limits]) -> str | None:
    """Keep the count, and say why if this dispatch would pass a cap."""
    call, record = event.tool, DISPATCHES.of(context.coordination_dir, event.conversation_key)
    if event.moment is Moment.PROMPT and event.speaker in _STARTS_A_TREE and not event.agent_id:
        _start_again(record, event)
    elif event.moment is Moment.SUBAGENT_START and record.read():
        with record.changing() as tree:
            _depth_of(event, tree)
    elif call and names_of(call) & context.harnesses.tools("dispatching"):
        if event.moment is Moment.BEFORE_TOOL:
            try:
                return _spend(record, call, event, context, everyone)
            except DamagedRecord:
                return _COUNT_IS_LOST
        if call.failed and call.id:
            _refund(record, "call", f"{event.agent_id}:{call.id}")
    return None


def hand_back(event: Event, coordination_dir: Path) -> None:
    _refund(DISPATCHES.of(coordination_dir, event.conversation_key), "invocation", event.invocation)


def _start_again(record: StateRecord, event: Event) -> None:
    try:
        if not _tree_in(record).get("dispatches"):
            return
    except DamagedRecord:
        record.mark(False)
        durable.remove(record.file)
        return
    from warden.analysis.language.prose import own_prose  # the English readers, which no tool call needs

    if own_prose(event.prompt or "").strip():  # a sub-agent's report can come as a prompt, in tags
        with record.changing() as tree:
            tree["dispatches"] = {}  # the depths stay, for those that still run


def _tree_in(record: StateRecord) -> Tree:
    was_counted = record.is_marked  # first, since the record is written before its marker
    if not (tree := record.read()) and was_counted:
        raise DamagedRecord(record.file)
    return tree


def _caps(everyone: list[Limits], context: Context, tree: Tree) -> list[Limits]:
    above = of_agents(context, *tree.get("agents", ()))
    return [limits for limits in (*above, *everyone) if limits.fields.get("cap_dispatch")]


def _spend(
    record: StateRecord, call: ToolCall, event: Event, context: Context, everyone: list[Limits]
) -> str | None:
    if not _caps(everyone, context, _tree_in(record)):
        return None
    tasks = call.arguments.get("tasks")
    count = len(tasks) if isinstance(tasks, list) and tasks else 1
    with record.changing() as tree:
        dispatches, caps = tree.setdefault("dispatches", {}), _caps(everyone, context, tree)
        if event.id in dispatches:  # judged before: by a slow supervisor, or before a retry
            return None
        depth, spent = _depth_of(event, tree) + 1, sum(each["count"] for each in dispatches.values())
        for limits in caps:
            if reason := _past_cap(limits, depth, spent, count):
                return reason
        tree["agents"] = sorted({limits.name for limits in caps if limits.kind == "agent"})
        dispatches[event.id] = {
            "call": f"{event.agent_id}:{call.id}",
            "invocation": event.invocation,
            "depth": depth,
            "count": count,
            "waiting": count,
        }
    record.mark(True)
    return None


def _past_cap(limits: Limits, depth: int, spent: int, count: int) -> str | None:
    deepest, most = limits.fields["max_depth"], limits.fields["max_dispatches"]
    if depth > deepest:
        return (
            f"warden refused a sub-agent at depth {depth}: {limits} is capped at depth {deepest}. "
            f"Do this part yourself. {limits.way_out('max_depth')}"
        )
    if spent + count > most:
        return (
            f"warden refused this dispatch: {limits} is capped at {most} for each prompt, and {spent} are "
            "spent. Do the rest yourself. The count starts again with the next prompt. "
            f"{limits.way_out('max_dispatches')}"
        )
    return None


def _depth_of(event: Event, tree: Tree) -> int:
    """No harness names a sub-agent's parent. Where it could be one of several, the deepest counts."""
    if not event.agent_id:
        return 0
    depths = tree.setdefault("depths", {})
    if event.agent_id not in depths:
        waiting = [each for each in tree.get("dispatches", {}).values() if each["waiting"]]
        depths[event.agent_id] = max((each["depth"] for each in waiting), default=1)
        if waiting:
            min(waiting, key=lambda each: each["depth"])["waiting"] -= 1
        if len(depths) > _MOST_DEPTHS:
            del depths[next(iter(depths))]
    return int(depths[event.agent_id])


def _refund(record: StateRecord, key: str, value: str) -> None:
    """Gives back what never started. A sub-agent that ran and was cancelled has been dispatched."""
    with contextlib.suppress(DamagedRecord):
        if not any(each[key] == value for each in record.read().get("dispatches", {}).values()):
            return
        with record.changing() as tree:
            dispatches = tree.get("dispatches", {})
            for id, each in list(dispatches.items()):
                if each[key] == value:
                    each.update(count=each["count"] - each["waiting"], waiting=0)
                    if not each["count"]:
                        del dispatches[id]
