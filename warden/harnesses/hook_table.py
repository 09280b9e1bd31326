"""The `hooks` table that several harnesses share: event, then matcher groups, then handlers."""

import os
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from standing_orders import Document
from warden.launcher.script import mentions_launcher

Handler = dict[str, Any]

_COMMAND_KEYS = ("command", "bash", "exec")

SCRIPT_NAME = re.compile(r"[\w.-]{1,60}\.(sh|py|[cm]?js|ts|rb|pl|ps1)")


class Entry(NamedTuple):
    event: str
    path: tuple[str | int, ...]  # of the handler
    group: dict[str, Any]
    handler: Handler

    @property
    def matcher(self) -> Any:
        return self.group.get("matcher")

    @property
    def matches_everything(self) -> bool:
        return self.group.get("matcher", "") in ("", "*")

    @property
    def flat(self) -> bool:
        """True for a handler that stands where a group should."""
        return self.group is self.handler


def is_flat(item: Any) -> bool:
    """Whether an item of an event's list is itself a handler. Copilot CLI has three names for a command."""
    return isinstance(item, dict) and "hooks" not in item and not item.keys().isdisjoint(_COMMAND_KEYS)


def entries(settings: dict[str, Any]) -> Iterator[Entry]:
    """Every handler. Parts of the wrong shape are passed over: they are not warden's to judge here."""
    table = settings.get("hooks")
    for event, groups in table.items() if isinstance(table, dict) else ():
        for index, group in enumerate(groups if isinstance(groups, list) else ()):
            if not isinstance(group, dict):
                continue
            handlers = group.get("hooks")
            if is_flat(group):
                yield Entry(event, ("hooks", event, index), group, group)
            for position, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict):
                    yield Entry(event, ("hooks", event, index, "hooks", position), group, handler)


def command_words(handler: Handler) -> list[str]:
    arguments = handler.get("args")
    words = [handler.get("command"), *(arguments if isinstance(arguments, list) else ())]
    return [word for word in words if isinstance(word, str)]


def runs_launcher(handler: Handler) -> bool:
    """warden knows its entries by the launcher's path, since harnesses strip marker keys."""
    return any(map(mentions_launcher, command_words(handler)))


def own_entries(
    settings: dict[str, Any], is_ours: Callable[[Handler], bool]
) -> list[tuple[str, Any, Handler]]:
    return [(each.event, each.matcher, each.handler) for each in entries(settings) if is_ours(each.handler)]


def remove_entries(document: Document, unwanted: Callable[[Entry], bool]) -> Document:
    """Take out handlers, and the groups that they leave empty."""
    for entry in reversed([entry for entry in entries(document.value) if unwanted(entry)]):
        group = entry.path[:3]
        alone = entry.flat or len(document.get([*group, "hooks"])) == 1
        document = document.remove(group if alone else entry.path)
    return document


def label(handler: Handler) -> str:
    """A name for a hook that gives no argument away: its script's, or else its program's."""
    text = " ".join(command_words(handler))[:2000]
    words = [word.strip("\"'") for word in re.sub(r"""\w+=("[^"]*"|'[^']*'|\S*)""", "", text).split()]
    names = [os.path.basename(word) for word in words if "://" not in word]
    scripts = [name for name in names if SCRIPT_NAME.fullmatch(name)]
    programs = [name for name in names[:1] if re.fullmatch(r"[\w.-]{1,40}", name)]
    kind = handler.get("type")
    return (scripts + programs + [kind if kind in ("http", "prompt", "agent") else "hook"])[0]
