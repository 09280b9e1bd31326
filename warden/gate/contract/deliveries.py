"""Which deliveries a tool call makes, by the ledger. Most make none, and load no more than this needs."""

import contextlib
import json
from collections.abc import Iterator
from typing import NamedTuple

from warden.gate import shell
from warden.gate.changes import inline
from warden.gate.context import Context
from warden.gate.contract import scripts, web
from warden.gate.event import Event, ToolCall
from warden.gate.ledger import Ledger, Tool

# A harness's one way to every chat service, which an argument names.
MESSENGER_TOOLS = ("message", "send_message")
_MESSENGER_PROGRAMS = ("openclaw", "hermes")
_MOST_SCRIPTS = 20


class Delivery(NamedTuple):
    tool: Tool
    formats: frozenset[str] = frozenset()  # of the files that go with it
    is_reply: bool = False  # into the conversation in which the user is speaking
    certain: bool = True  # False if a script file holds it, which may not have reached that line
    alone: bool = True  # nothing else in the call can have written its output


class _Source(NamedTuple):
    """Shell text that the call runs."""

    text: str
    folder: str
    certain: bool = True
    is_local: bool = True  # False on another host or in a container, whose files cannot be read


def deliveries_of(event: Event, call: ToolCall, context: Context) -> list[Delivery]:
    found: list[Delivery] = []
    if call.command:
        with contextlib.suppress(shell.LimitError):  # self-protection refuses a command past the limits
            found.extend(_in_shell(call.command, event, context))
    elif not (call.writes or call.reads):
        found = _by_tool(call, event, context.ledger)
    return found


def _by_tool(call: ToolCall, event: Event, ledger: Ledger) -> list[Delivery]:
    arguments, url = call.arguments, call.arguments.get("url")
    tool = ledger.delivering_call(call.name)
    if tool is None and isinstance(url, str):
        tool = ledger.delivering_request(str(arguments.get("method", "GET")), url, json.dumps(arguments))
    if tool is None and call.name not in MESSENGER_TOOLS:
        return []
    from warden.gate.contract import attachments, messages

    message = messages.to_targets_in(arguments, tool.id) if tool else messages.sent_by_call(arguments)
    if message is None:
        return []
    formats, replies = attachments.formats_in_arguments(arguments), message.is_reply(event, ledger)
    return [Delivery(each, formats, replies) for each in ([tool] if tool else message.tools(event, ledger))]


def _by_command(command: shell.Command, event: Event, ledger: Ledger) -> list[Delivery]:
    words = [word.text for word in command.words]
    reached = [ledger.delivering_request(*request) for request in web.requests_of(command)]
    tools = list(filter(None, [ledger.delivering_command(words), *reached]))
    if not (tools or command.program in _MESSENGER_PROGRAMS):
        return []
    from warden.gate.contract import attachments, messages

    formats = attachments.formats_in_command(words)
    if not tools and (message := messages.sent_by_command(command)):
        replies = message.is_reply(event, ledger)
        return [Delivery(tool, formats, replies) for tool in message.tools(event, ledger)]
    return [Delivery(tool, formats, messages.names_own_chat(tool, words, event, ledger)) for tool in tools]


def _in_shell(text: str, event: Event, context: Context) -> Iterator[Delivery]:
    ledger, pending = context.ledger, [_Source(text, event.folder)]
    written: dict[str, str] = {}
    for count, source in enumerate(pending):
        if count > _MOST_SCRIPTS:
            return
        listed = shell.parse(source.text, source.folder, context.paths).commands
        commands = [each for each in listed if each.words and not each.is_wrapper and each.program != "cd"]
        for command in commands:
            found = _by_command(scripts.unwrapped(command), event, ledger)
            alone = count == 0 and len(commands) == 1
            yield from (each._replace(certain=source.certain, alone=alone) for each in found)
            pending += [
                _Source(each, shell.UNKNOWN, source.certain, is_local=False)
                for each in _run_elsewhere(command, context)
            ]
            script = None if found else scripts.script_of(command, written)
            written |= scripts.files_written(command) if source.is_local and command.redirects else {}
            if script is None or (script.from_file and not source.is_local):
                continue
            certain = source.certain and not script.from_file
            inner = _Source(script.text, command.folder, certain, source.is_local)
            if script.is_shell:
                pending.append(inner)
                continue
            reached = (ledger.delivering_request(*request) for request in web.requests_in(script.text))
            for tool in {tool.id: tool for tool in reached if tool}.values():
                yield Delivery(tool, certain=certain, alone=False)
            if started := inline.effects(_as_inline(command, script), str(context.paths.home)):
                pending += [inner._replace(text=each) for each in started.shell_texts]


def _run_elsewhere(command: shell.Command, context: Context) -> list[str]:
    """The table of commands is loaded only for `ssh`, `docker exec` and their like."""
    if command.program != "ssh" and all(word.text != "exec" for word in command.arguments):
        return []
    from warden.gate.effects.scripts import run_elsewhere

    return run_elsewhere(command, context.get_commands())


def _as_inline(command: shell.Command, script: scripts.Script) -> shell.Command:
    if not script.from_file:
        return command
    return shell.Command((shell.Word("python"),), command.folder, {}, input=shell.Stream(script.text))
