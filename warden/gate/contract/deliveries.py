"""Which deliveries a tool call makes, by the ledger."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from warden.analysis.commands import programs, scripts, verbs, web
from warden.analysis.commands.inline import Code
from warden.analysis.commands.result import Step
from warden.analysis.ledger import Ledger, Tool
from warden.gate.context import Context
from warden.gate.contract import attachments, connectors, messages
from warden.gate.effects import Effect, effect_of, shell_effect
from warden.model.event import Event, ToolCall

# A harness's one way to every chat service, which an argument names.
_MESSENGER_TOOLS = ("message", "send_message")
_MOST_SCRIPTS = 20


class Delivery(NamedTuple):
    tool: Tool
    formats: frozenset[str] = frozenset()  # of the files that go with it
    is_reply: bool = False  # into the conversation in which the user is speaking
    certain: bool = True  # False if a script file holds it, which may not have reached that line
    alone: bool = True  # nothing else in the call can have written its output
    is_guess: bool = False  # it may as well be another tool of that kind


def deliveries_of(event: Event, call: ToolCall, context: Context) -> list[Delivery]:
    if call.command:
        return list(_in_shell(call.command, event, context))
    name = f"mcp__{call.mcp_server}__{call.mcp_tool}" if call.mcp_tool else call.name
    inner = () if call.writes or call.reads else connectors.in_call(name, call.arguments)
    return [delivery for each in inner for delivery in _by_tool(each, event, context.ledger)]


def is_opaque(event: Event, call: ToolCall, context: Context) -> bool:
    """Whether it does more than read and change files, and so may deliver in a way that the ledger lacks."""
    if call.mcp_tool:
        return verbs.by_verb(call.mcp_tool, call.mcp_server or "").effect is not Effect.READ
    if not call.command:
        return not call.writes and effect_of(event._replace(tool=call), context).effect is not Effect.READ
    whole = shell_effect(call.command, event.folder, context)
    if whole.effect is not Effect.WRITE or len(whole.runs) > _MOST_SCRIPTS:
        return whole.effect is not Effect.READ
    # One by one, since a redirect makes a write of any command.
    texts = (shlex.join(word.text for word in each.words) for each in whole.runs)
    parts = (shell_effect(text, event.folder, context) for text in texts)
    return any(
        part.effect is not Effect.READ
        and (part.hosts or any(step.code for step in part.steps) or not (part.writes or part.deletes))
        for part in parts
    )


def passes_a_halt(event: Event, call: ToolCall, context: Context) -> bool:
    """A read does, and so does an answer in this conversation."""
    if effect_of(event, context).effect is Effect.READ:
        return True
    message = messages.sent_by_call(call.arguments) if call.name in _MESSENGER_TOOLS else None
    return bool(message and message.is_reply(event, context.ledger))


def _by_tool(call: connectors.Call, event: Event, ledger: Ledger) -> list[Delivery]:
    arguments, (tool, is_guess) = call.arguments, connectors.delivering(call, ledger)
    if tool is None and call.name not in _MESSENGER_TOOLS:
        return []
    message = messages.to_targets_in(arguments, tool.id) if tool else messages.sent_by_call(arguments)
    if message is None:
        return []
    formats, replies = attachments.formats_in_arguments(arguments), message.is_reply(event, ledger)
    if tool:
        return [Delivery(tool, formats, replies, is_guess=is_guess)]
    return [Delivery(each, formats, replies) for each in message.tools(event, ledger)]


def _by_command(step: Step, event: Event, context: Context) -> list[Delivery]:
    command, ledger = programs.unwrapped(step.command), context.ledger
    if calls := list(connectors.in_command(command)):
        return [delivery for each in calls for delivery in _by_tool(each, event, ledger)]
    words = [word.text for word in command.words]
    reached = [ledger.delivering_request(*request) for request in step.requests]
    tools = list(filter(None, [ledger.delivering_command(words), *reached]))
    if not (
        tools or any(each.sends_messages and command.program in each.programs for each in context.harnesses)
    ):
        return []
    formats = attachments.formats_in_command(words)
    if not tools and (message := messages.sent_by_command(command)):
        replies = message.is_reply(event, ledger)
        return [Delivery(tool, formats, replies) for tool in message.tools(event, ledger)]
    return [Delivery(tool, formats, messages.names_own_chat(tool, words, event, ledger)) for tool in tools]


def _in_shell(text: str, event: Event, context: Context) -> Iterator[Delivery]:
    """This follows script files too, where the reader stops."""
    pending = [(text, event.folder)]
    written: dict[str, str] = {}
    for count, source in enumerate(pending):
        if count > _MOST_SCRIPTS:
            return
        steps = shell_effect(*source, context).steps
        steps = [
            step for step in steps if step.command.program not in ("", "cd") and not step.command.is_wrapper
        ]
        for step in steps:
            command, found = step.command, _by_command(step, event, context)
            yield from (
                each._replace(certain=not count, alone=not count and len(steps) == 1) for each in found
            )
            if step.code:
                yield from () if found else _in_code(step.code, context.ledger, certain=not count)
            elif (
                step.is_local
                and not found
                and (script := scripts.script_of(command, context.commands, written))
            ):
                texts = [script.text]
                if not script.is_shell:
                    yield from _in_code(script.text, context.ledger, certain=False)
                    _, texts = Code(script.text).read(command.folder, str(context.paths.home))
                pending += [(each, command.folder) for each in texts]
            written |= scripts.files_written(step.accesses) if step.is_local else {}


def _in_code(code: str, ledger: Ledger, *, certain: bool) -> list[Delivery]:
    reached = (ledger.delivering_request(*request) for request in web.requests_in(code))
    tools = {tool.id: tool for tool in reached if tool}
    return [Delivery(tool, certain=certain, alone=False) for tool in tools.values()]
