"""Which deliveries a tool call makes, by the ledger."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from warden import lazy_regex
from warden.gate import shell
from warden.gate.changes import inline
from warden.gate.context import Context
from warden.gate.contract import scripts, web
from warden.gate.event import Event, ToolCall
from warden.gate.ledger import Tool

# A harness's own tool for every chat service, which an argument names.
_MESSENGERS = ("message", "send_message")
_SENDING = lazy_regex.compile(r"send|reply|post|upload|broadcast", re.IGNORECASE)
_TARGETS = ("target", "targets", "to", "chat_id", "chatId", "channel_id", "channelId")
_ATTACHING_KEY = lazy_regex.compile(r"attach|file|path|media|document", re.IGNORECASE)
_BODY_OPTION = lazy_regex.compile(r"-d|-o|--output|--data.*|--json|--.*(?:body|template).*")
_MOST_SCRIPTS = 20


class Delivery(NamedTuple):
    tool: Tool
    formats: frozenset[str] = frozenset()  # of the files that go with it
    is_reply: bool = False  # into the conversation in which the user is speaking
    certain: bool = True  # False if a script file holds it, which may not have reached that line
    alone: bool = True  # nothing else in the call can have written its output


def deliveries_of(event: Event, call: ToolCall, context: Context) -> list[Delivery]:
    found: list[Delivery] = []
    if call.command:
        with contextlib.suppress(shell.LimitError):  # self-protection refuses a command past the limits
            found.extend(_in_shell(call.command, event, context))
    elif not (call.writes or call.reads) and (tool := _tool_called(call, event, context)):
        is_reply = _is_own_channel(tool, event) and _targets(call) <= {_chat(event)}
        found.append(Delivery(tool, _formats(_attached(call.arguments)), is_reply))
    return found


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a call's arguments or result."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)


def is_reply(event: Event, call: ToolCall) -> bool:
    """Whether a harness's own message tool only answers in this conversation."""
    service = call.arguments.get("channel") or _service(event)
    sends = call.name in _MESSENGERS and _SENDING.search(str(call.arguments.get("action", "send")))
    return bool(sends) and service == _service(event) and _targets(call) <= {_chat(event)}


def _tool_called(call: ToolCall, event: Event, context: Context) -> Tool | None:
    ledger, arguments = context.ledger, call.arguments
    if call.name in _MESSENGERS:
        if not _SENDING.search(str(arguments.get("action", "send"))):
            return None
        prefix, colon, _ = str(arguments.get("target", "")).partition(":")
        addressed = ledger.named(prefix) if colon else None
        return addressed or ledger.named(str(arguments.get("channel") or _service(event)))
    url = arguments.get("url")
    return ledger.delivering_call(call.name) or (
        ledger.delivering_request(str(arguments.get("method", "GET")), url, json.dumps(arguments))
        if isinstance(url, str)
        else None
    )


def _in_shell(text: str, event: Event, context: Context) -> Iterator[Delivery]:
    ledger, pending = context.ledger, [(text, event.folder, True)]
    written: dict[str, str] = {}
    for count, (source, folder, certain) in enumerate(pending):
        if count > _MOST_SCRIPTS:
            return
        commands = [each for each in shell.parse(source, folder, context.paths).commands if each.words]
        commands = [each for each in commands if not each.is_wrapper and each.program != "cd"]
        for command in commands:
            words = scripts.unwrapped(command)
            tools = [ledger.delivering_command(words)]
            tools += [ledger.delivering_request(*request) for request in web.requests_of(command)]
            for tool in filter(None, tools):
                own_chat = re.compile(rf"(?<![\w-]){re.escape(_chat(event))}(?!\w)")
                replies = _is_own_channel(tool, event) and _chat(event) and any(map(own_chat.search, words))
                alone = count == 0 and len(commands) == 1
                yield Delivery(tool, _formats(_named_files(words)), bool(replies), certain, alone)
            script = None if any(tools) else scripts.script_of(command, written)
            written |= scripts.files_written(command)
            if script is None:
                continue
            sure = certain and not script.from_file
            if script.is_shell:
                pending.append((script.text, command.folder, sure))
                continue
            reached = (ledger.delivering_request(*request) for request in web.requests_in(script.text))
            for tool in {tool.id: tool for tool in reached if tool}.values():
                yield Delivery(tool, certain=sure, alone=False)
            if started := inline.effects(_as_inline(command, script), str(context.paths.home)):
                pending += [(each, command.folder, sure) for each in started.shell_texts]


def _as_inline(command: shell.Command, script: scripts.Script) -> shell.Command:
    if not script.from_file:
        return command
    return shell.Command((shell.Word("python"),), command.folder, {}, input=shell.Stream(script.text))


def _named_files(words: list[str]) -> Iterator[str]:
    """Not a file that only holds the message's body."""
    for before, word in pairwise(words):
        is_body = any(_BODY_OPTION.fullmatch(each[:40]) for each in (before, word.partition("=")[0]))
        if not is_body and "://" not in word and ("=@" in word or " " not in word):
            yield word.partition(";")[0]


def _attached(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _attached(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from texts_in(each) if _ATTACHING_KEY.search(key) else _attached(each)


def _formats(names: Iterable[str]) -> frozenset[str]:
    from warden.gate.contract.pins import format_of

    return frozenset(filter(None, map(format_of, names)))


def _targets(call: ToolCall) -> set[str]:
    given = [call.arguments[key] for key in _TARGETS if call.arguments.get(key)]
    listed = [each for value in given for each in (value if isinstance(value, list) else [value])]
    return {str(each).rpartition(":")[2] for each in listed}


def _is_own_channel(tool: Tool, event: Event) -> bool:
    return tool.is_channel and _service(event) in map(str.lower, tool.names)


def _service(event: Event) -> str:
    return (event.channel or "").partition(":")[0].lower()


def _chat(event: Event) -> str:
    return (event.channel or "").partition(":")[2].rpartition(":")[2]
