"""Which deliveries a tool call makes, by the ledger."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from warden.analysis.commands import programs, scripts, web
from warden.analysis.commands.inline import Code
from warden.analysis.commands.result import Step
from warden.analysis.ledger import Ledger, Tool
from warden.gate.context import Context
from warden.gate.contract import attachments, messages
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


def deliveries_of(event: Event, call: ToolCall, context: Context) -> list[Delivery]:
    if call.command:
        return list(_in_shell(call.command, event, context))
    return [] if call.writes or call.reads else _by_tool(call, event, context.ledger)


def passes_a_halt(event: Event, call: ToolCall, context: Context) -> bool:
    """A read does, and so does an answer in this conversation."""
    if effect_of(event, context).effect is Effect.READ:
        return True
    message = messages.sent_by_call(call.arguments) if call.name in _MESSENGER_TOOLS else None
    return bool(message and message.is_reply(event, context.ledger))


def _by_tool(call: ToolCall, event: Event, ledger: Ledger) -> list[Delivery]:
    arguments, url = call.arguments, call.arguments.get("url")
    tool = ledger.delivering_call(call.name)
    if tool is None and isinstance(url, str):
        tool = ledger.delivering_request(str(arguments.get("method", "GET")), url, json.dumps(arguments))
    if tool is None and call.name not in _MESSENGER_TOOLS:
        return []
    message = messages.to_targets_in(arguments, tool.id) if tool else messages.sent_by_call(arguments)
    if message is None:
        return []
    formats, replies = attachments.formats_in_arguments(arguments), message.is_reply(event, ledger)
    return [Delivery(each, formats, replies) for each in ([tool] if tool else message.tools(event, ledger))]


def _by_command(step: Step, event: Event, context: Context) -> list[Delivery]:
    command, ledger = programs.unwrapped(step.command), context.ledger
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
