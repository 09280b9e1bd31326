"""Where a chat message goes: through which service, and whether only to the chat that the user is in."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from warden.analysis.ledger import Ledger, Tool
from warden.analysis.ledger.patterns import is_rehearsal
from warden.analysis.shell import Command, split_arguments
from warden.model.event import Event

_SENDING = re.compile(r"send|reply|post|upload|broadcast", re.IGNORECASE)
_TARGET_KEYS = ("target", "targets", "to", "chat_id", "chatId", "channel_id", "channelId")
_TARGET_OPTIONS = ("-t", "--to", "--target", "--targets")
_OTHER_OPTIONS = ("--channel", "--account", "--media", "-m", "--message", "-p", "--profile")
_MOST_TARGETS = 100


class Message(NamedTuple):
    service: str  # empty if a target names it, or it is this conversation's
    targets: list[str]  # each a chat, perhaps after `SERVICE:`; none means this conversation

    def tools(self, event: Event, ledger: Ledger) -> list[Tool]:
        found = (ledger.named(each) for each in self._services(event, ledger))
        return list({tool.id: tool for tool in found if tool}.values())

    def is_reply(self, event: Event, ledger: Ledger) -> bool:
        in_service = all(_is_own_service(each, event, ledger) for each in self._services(event, ledger))
        return in_service and all(target.rpartition(":")[2] == event.chat for target in self.targets)

    def _services(self, event: Event, ledger: Ledger) -> list[str]:
        def service_of(target: str) -> str:
            prefix, colon, _ = target.partition(":")
            named = ledger.named(prefix) if colon or not self.service else None
            return prefix if named and named.is_channel else self.service or event.service

        return [service_of(target) for target in dict.fromkeys(self.targets or [""])]


def to_targets_in(arguments: Mapping[str, Any], service: str) -> Message:
    given = [arguments[key] for key in _TARGET_KEYS if arguments.get(key)]
    targets = [each for value in given for each in (value if isinstance(value, list) else [value])]
    return Message(service, list(map(str, targets[:_MOST_TARGETS])))


def sent_by_call(arguments: Mapping[str, Any]) -> Message | None:
    """By a harness's own message tool."""
    sends = _SENDING.search(str(arguments.get("action", "send")))
    return to_targets_in(arguments, str(arguments.get("channel") or "")) if sends else None


def sent_by_command(command: Command) -> Message | None:
    """As by `AGENT message send --channel slack --target C1` and `AGENT send --to slack:#sales`."""
    parsed = split_arguments(command.arguments, (*_TARGET_OPTIONS, *_OTHER_OPTIONS))
    first, *rest = [word.text for word in parsed.operands] or [""]
    sends = first == "send" or (first == "message" and any(map(_SENDING.fullmatch, rest[:2])))
    targets = [word.text for word in parsed.values(*_TARGET_OPTIONS)]
    if not (sends and targets) or is_rehearsal([word.text for word in command.arguments]):
        return None
    if parsed.has("--targets"):  # it takes several words
        targets += rest[1:]
    return Message("".join(word.text for word in parsed.values("--channel")[-1:]), targets)


def names_own_chat(tool: Tool, words: list[str], event: Event, ledger: Ledger) -> bool:
    """For any other command that delivers through the tool."""
    chat = rf"(?<![\w-]){re.escape(event.chat)}(?!\w)"
    is_own = bool(event.chat) and _is_own_service(tool.id, event, ledger)
    return is_own and any(re.search(chat, word) for word in words)


def _is_own_service(name: str, event: Event, ledger: Ledger) -> bool:
    """A harness may have another name for it than the ledger has, such as `msteams`."""
    tool = ledger.named(name)
    return tool.is_channel and tool is ledger.named(event.service) if tool else name.lower() == event.service
