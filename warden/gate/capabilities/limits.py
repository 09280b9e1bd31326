"""The tools that an agent or a workstream has, and the folders that it may write in."""

from typing import Any, NamedTuple

from warden.analysis.commands.disk import Parts, parts
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN
from warden.config.policy import EVERY_AGENT, MAIN_AGENT
from warden.coordination.workstreams import places_of
from warden.gate.context import Context
from warden.gate.effects import Effect, effect_of
from warden.gate.tool_patterns import matches, names_of
from warden.model.event import Event, Moment, ToolCall

# They only lead to other tools, whose own calls are judged.
DOORS = frozenset({"toolsearch", "tool_search", "tool_describe", "tool_call"})
_SET_TOGETHER = (("tools",), ("max_calls",), ("cap_dispatch", "max_depth", "max_dispatches"))


class Limits(NamedTuple):
    """One table of warden.toml."""

    kind: str  # agent or workstream
    name: str
    fields: dict[str, Any]

    def __str__(self) -> str:
        return f"the {self.kind} {backticked(self.name)}"

    def way_out(self, key: str) -> str:
        name = f'"{self.name}"' if self.name == EVERY_AGENT else self.name
        return f"The owner can change {key} under [{self.kind}s.{name}] in warden.toml."


def limits_on(event: Event, context: Context) -> list[Limits]:
    """The agent's tables, each with only the limits that no closer one sets, and then the workstream's."""
    closest_first = [(event.agent_name or "").lower(), "" if event.agent_id else MAIN_AGENT, EVERY_AGENT]
    found, unset = [], list(_SET_TOGETHER)
    for limits in of_agents(context, *closest_first):
        own = [keys for keys in unset if limits.fields.get(keys[0]) is not None]
        unset = [keys for keys in unset if keys not in own]
        found.append(limits._replace(fields={key: limits.fields[key] for keys in own for key in keys}))
    return found + of_workstreams(context, context.workstream)


def of_agents(context: Context, *names: str) -> list[Limits]:
    return [
        Limits("agent", name, fields)
        for wanted in dict.fromkeys(filter(None, names))
        for name, fields in context.policy.agents.items()
        if name.lower() == wanted.lower()
    ]


def of_workstreams(context: Context, *names: str) -> list[Limits]:
    tables = context.policy.workstreams
    return [Limits("workstream", name, tables[name]) for name in names if name in tables]


def refusal(event: Event, context: Context, groups: list[list[Limits]]) -> str | None:
    """In each group, one has to allow the call."""
    if event.moment is not Moment.BEFORE_TOOL or event.tool is None:
        return None
    for group in groups:
        reasons = [_lacks_tool(each, event.tool) or _leaves_paths(each, event, context) for each in group]
        if all(reasons):
            return reasons[0]
    return None


def _lacks_tool(limits: Limits, call: ToolCall) -> str | None:
    tools, names = limits.fields.get("tools"), names_of(call)
    if tools is None or (tools and names & DOORS) or any(matches(tool, names) for tool in tools):
        return None
    has = f"only these tools: {backticked(', '.join(tools))}" if tools else "no tools"
    return (
        f"warden refused {backticked(call.name)}: {limits} has {has}. Work with what you have, or say what "
        f"is missing. {limits.way_out('tools')}"
    )


def _leaves_paths(limits: Limits, event: Event, context: Context) -> str | None:
    if not limits.fields.get("confine"):
        return None
    found = effect_of(event, context)
    if found.effect is not Effect.WRITE:
        return None
    roots = [parts(root) for path in limits.fields["paths"] for root in places_of(path, context.paths)]
    for path in found.paths:
        if not any(_may_lie_in(root, path) for root in roots):
            return (
                f"warden refused a change to {backticked(path)}: {limits} may write only in "
                f"{backticked(', '.join(limits.fields['paths']))}. {limits.way_out('paths')}"
            )
    return None


def _may_lie_in(root: Parts, path: str) -> bool:
    """Of a path that is partly unknown, the folders before that part are compared."""
    if UNKNOWN not in path:
        return parts(path)[: len(root)] == root
    known = parts(path.partition(UNKNOWN)[0].rpartition("/")[0])
    return known[: len(root)] == root[: len(known)]
