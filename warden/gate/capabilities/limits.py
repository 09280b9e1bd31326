"""The tools that an agent or a workstream has, and the folders that it may write in."""

from typing import Any, NamedTuple

from warden.analysis.commands.disk import Parts, parts
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN
from warden.coordination.workstreams import places_of
from warden.gate.context import Context
from warden.gate.effects import Effect, effect_of
from warden.gate.tool_patterns import matches, names_of
from warden.model.event import Event, Moment, ToolCall

# They only lead to other tools, whose own calls are judged.
_DOORS = frozenset({"toolsearch", "tool_search", "tool_describe", "tool_call"})


class Limits(NamedTuple):
    """One table of warden.toml."""

    kind: str  # agent or workstream
    name: str
    fields: dict[str, Any]

    def __str__(self) -> str:
        return f"the {self.kind} {backticked(self.name)}"

    def way_out(self, key: str) -> str:
        return f"The owner can change {key} under [{self.kind}s.{self.name}] in warden.toml."


def limits_on(context: Context, *agent_names: str | None) -> list[Limits]:
    policy, names = context.policy, {name.lower() for name in agent_names if name}
    found = [Limits("agent", name, fields) for name, fields in policy.agents.items() if name.lower() in names]
    if context.workstream in policy.workstreams:
        found.append(Limits("workstream", context.workstream, policy.workstreams[context.workstream]))
    return found


def refusal(event: Event, context: Context) -> str | None:
    if event.moment is not Moment.BEFORE_TOOL or event.tool is None:
        return None
    for limits in limits_on(context, event.agent_name):
        if reason := _lacks_tool(limits, event.tool) or _leaves_paths(limits, event, context):
            return reason
    return None


def _lacks_tool(limits: Limits, call: ToolCall) -> str | None:
    tools, names = limits.fields["tools"], names_of(call)
    if tools is None or (tools and names & _DOORS) or any(matches(tool, names) for tool in tools):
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
