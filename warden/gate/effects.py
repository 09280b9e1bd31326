"""The gates' way to the reader of calls. It adds what is known of the harnesses' own tools."""

import re

from rollback.links import real_path
from warden.analysis.commands import tools, verbs
from warden.analysis.commands.model import NOT_KNOWN, READS, Effect, Reason
from warden.analysis.commands.reader import read_shell
from warden.analysis.commands.result import CallEffect
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.gate import tool_names
from warden.gate.context import Context
from warden.gate.tool_patterns import matches
from warden.model.event import Event, ToolCall

__all__ = ["CallEffect", "Effect", "effect_of", "shell_effect"]

_REPLYING = ("send", "reply", "react", "thread-reply")
_ADDRESSES = ("target", "targets", "to", "channelId")


def effect_of(event: Event, context: Context) -> CallEffect:
    """An event with no tool call is a read."""
    call = event.tool
    if call is None:
        return CallEffect(Effect.READ)
    listed = _listed(call, context.policy)
    shell = None if call.command is None else shell_effect(call.command, event.folder, context)
    if shell and not (call.writes or listed):
        return shell
    found = tools.read_tool(call, event.folder, str(context.paths.home))
    reason = listed or (None if call.writes or call.mcp_tool else _built_in(call, event))
    if call.writes and _are_plans(found.paths, event.folder, context.paths):
        reason = Reason(Effect.READ, "writes the agent's plan")
    found = found._replace(steps=[*found.steps, *shell.steps]) if shell else found
    return found._replace(effect=reason.effect, why=reason.why) if reason else found


def shell_effect(text: str, folder: str, context: Context) -> CallEffect:
    if (text, folder) not in context.effects:
        found = read_shell(text, folder, context.paths, context.commands, tool_names.AGENT_PROGRAMS)
        context.effects[text, folder] = found
    return context.effects[text, folder]


def _listed(call: ToolCall, policy: Policy) -> Reason | None:
    """The longest pattern that matches counts."""
    for pattern in sorted(policy.tool_effects, key=len, reverse=True):
        if matches(pattern, tool_names.names_of(call)):
            effect = Effect(policy.tool_effects[pattern])
            return Reason(effect, f"is listed as {effect} in warden.toml")
    return None


def _built_in(call: ToolCall, event: Event) -> Reason:
    names, action = tool_names.names_of(call), call.arguments.get("action")
    if names & tool_names.HARMLESS or names & tool_names.DISPATCHING:
        return READS
    if names & tool_names.WRITING:
        return Reason(Effect.WRITE, "makes changes")
    if call.name == "message" and action in _REPLYING:
        return _message(call, event)
    if names & tool_names.BY_ACTION and isinstance(action, str):
        return verbs.by_verb(action)
    return NOT_KNOWN


def _message(call: ToolCall, event: Event) -> Reason:
    here = f"{event.conversation}:{event.channel}:{event.sender}".lower().split(":")
    addresses = [str(call.arguments[key]) for key in _ADDRESSES if call.arguments.get(key)]
    if all(address.rpartition(":")[2].lower() in here for address in addresses):
        return Reason(Effect.READ, "replies in this conversation")
    return Reason(Effect.WRITE, "sends a message outside this conversation")


def _are_plans(files: tuple[str, ...], folder: str, paths: Paths) -> bool:
    """Whether each file is a plan, in a folder that a harness keeps for them."""
    claude, gemini = (re.escape(real_path(paths.home / name)) for name in (".claude", ".gemini"))
    folders = rf"{claude}|{gemini}/tmp(?:/[^/]+){{1,2}}|{re.escape(real_path(folder or '/'))}/\.hermes"
    return bool(files) and all(re.fullmatch(rf"(?:{folders})/plans/[^/]+\.md", file) for file in files)
