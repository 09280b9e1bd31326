"""The gates' way to the reader of calls. It adds what is known of the harnesses' own tools."""

import os
import re

from rollback.links import real_path
from warden.analysis.commands import tools, verbs
from warden.analysis.commands.model import NOT_KNOWN, READS, Effect, Reason
from warden.analysis.commands.reader import read_shell
from warden.analysis.commands.result import CallEffect
from warden.config.policy import Policy
from warden.gate.context import Context
from warden.gate.tool_patterns import matches, names_of
from warden.model.event import Event, ToolCall
from warden.model.harness import folder_pattern

__all__ = ["CallEffect", "Effect", "effect_of", "shell_effect"]

_REPLYING = ("send", "reply", "react", "thread-reply")
_POLLING = ("poll", "poll-vote")  # in a chat, the word is no reading verb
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
    reason = listed or (None if call.writes or call.mcp_tool else _built_in(call, event, context))
    if call.writes and _are_plans(found.paths, event.folder, context):
        reason = Reason(Effect.READ, "writes the agent's plan")
    found = found._replace(steps=[*found.steps, *shell.steps]) if shell else found
    return found._replace(effect=reason.effect, why=reason.why) if reason else found


def shell_effect(text: str, folder: str, context: Context) -> CallEffect:
    if (text, folder) not in context.effects:
        found = read_shell(text, folder, context.paths, context.commands, context.harnesses.programs)
        context.effects[text, folder] = found
    return context.effects[text, folder]


def _listed(call: ToolCall, policy: Policy) -> Reason | None:
    """The longest pattern that matches counts."""
    for pattern in sorted(policy.tool_effects, key=len, reverse=True):
        if matches(pattern, names_of(call)):
            effect = Effect(policy.tool_effects[pattern])
            return Reason(effect, f"is listed as {effect} in warden.toml")
    return None


def _built_in(call: ToolCall, event: Event, context: Context) -> Reason:
    names, action = names_of(call), call.arguments.get("action")
    if names & context.harnesses.tools("harmless", "dispatching"):
        return READS
    if names & context.harnesses.tools("writing"):
        return Reason(Effect.WRITE, "makes changes")
    if call.name == "message" and action in _REPLYING:
        return _message(call, event)
    if call.name == "message" and action in _POLLING:
        return Reason(Effect.WRITE, "creates a poll, or votes in one")
    if names & context.harnesses.tools("by_action") and isinstance(action, str):
        return verbs.by_verb(action)
    return NOT_KNOWN


def _message(call: ToolCall, event: Event) -> Reason:
    here = f"{event.conversation}:{event.channel}:{event.sender}".lower().split(":")
    addresses = [str(call.arguments[key]) for key in _ADDRESSES if call.arguments.get(key)]
    if all(address.rpartition(":")[2].lower() in here for address in addresses):
        return Reason(Effect.READ, "replies in this conversation")
    return Reason(Effect.WRITE, "sends a message outside this conversation")


def _are_plans(files: tuple[str, ...], folder: str, context: Context) -> bool:
    """Whether each file is a plan, in a folder that a harness keeps for them."""
    if not (files and all(file.endswith(".md") for file in files)):
        return False
    roots = {"./": [real_path(folder or "/")], "~/": [real_path(context.paths.home)]}
    folders = [
        folder_pattern(root, plans.removeprefix("~/"))
        for harness in context.harnesses
        for plans in harness.plans
        for root in roots.get(plans[:2]) or context.homes_of(harness)
    ]
    return all(any(re.fullmatch(each, os.path.dirname(file)) for each in folders) for file in files)
