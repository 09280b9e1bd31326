"""warden's entries in Claude Code's settings: one handler for each event, matching every tool."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from standing_orders import Document, Finding
from warden.gate.event import Moment
from warden.harnesses.claude.dialect import EVENT_NAMES, FAILED_TOOL_EVENT
from warden.harnesses.hook_table import Entry, Handler, entries, remove_entries, runs_launcher
from warden.hook.launcher import wired_command

EVENTS = {name: moment for moment, name in EVENT_NAMES.items()} | {FAILED_TOOL_EVENT: Moment.AFTER_TOOL}

TIMEOUT_SECONDS = 30
SHORTEST_TIMEOUT_SECONDS = 10  # the client gives up at 9

_SILENCING = ("if", "async", "asyncRewake", "once", "shell", "onFailure")

# The exec form (`args`) is immune to a project's CLAUDE_CODE_SHELL_PREFIX. But a program that drops `args`
# runs the bare command with the payload on its input, and a bare /bin/sh would execute that payload.
# A bare `nice` does nothing.
_NICE = ("/usr/bin/nice", "/bin/nice", "/run/current-system/sw/bin/nice")


def is_ours(handler: Handler) -> bool:
    return runs_launcher(handler) or (handler.get("command") in _NICE and not handler.get("args"))


def own_entries(settings: dict[str, Any]) -> list[tuple[str, Any, Handler]]:
    return [(each.event, each.matcher, each.handler) for each in entries(settings) if is_ours(each.handler)]


def unwire(document: Document) -> Document:
    return remove_entries(document, lambda entry: is_ours(entry.handler))


def handler_for(launcher: Path, moment: Moment) -> Handler:
    handler = {
        "type": "command",
        "command": next(filter(os.path.exists, _NICE), _NICE[0]),
        "args": ["-n", "0", *wired_command(launcher, "claude", moment)],
        "timeout": TIMEOUT_SECONDS,
    }
    return handler | {"onFailure": "block"} if moment is Moment.BEFORE_TOOL else handler


@dataclass(frozen=True)
class OwnEntries:
    """The rule that each event has exactly one working entry of ours."""

    launcher: Path

    def check(self, document: Document) -> Iterator[Finding]:
        troubles: dict[str, list[str]] = {}
        for event, trouble in self.troubles(document).items():
            troubles.setdefault(trouble, []).append(event)
        for trouble, events in troubles.items():
            where = "every event" if len(events) == len(EVENTS) else ", ".join(events)
            yield Finding("unwired", f"warden's hook is {trouble} on {where}.")

    def troubles(self, document: Document) -> dict[str, str]:
        ours = _ours_by_event(document)
        found = {event: "out of place" for event in ours if event not in EVENTS}
        for event in EVENTS:
            here = ours.get(event, [])
            if len(here) != 1:
                found[event] = "doubled" if here else "missing"
            elif (
                here[0].flat or not here[0].matches_everything or here[0].handler != self._corrected(here[0])
            ):
                found[event] = "altered"
        return found

    def mend(self, document: Document) -> Document:
        for event in self.troubles(document):
            document = self._mend_event(document, event)
        return document

    def _mend_event(self, document: Document, event: str) -> Document:
        ours = _ours_by_event(document).get(event, [])
        # A matcher that other hooks share is not ours to change.
        usable = [e for e in ours if not e.flat and (e.matches_everything or len(e.group["hooks"]) == 1)]
        kept = usable[0] if usable and event in EVENTS else None
        if kept:
            document = document.set(kept.path, self._corrected(kept))
            if not kept.matches_everything:
                document = document.remove([*kept.path[:3], "matcher"])
        surplus = {entry.path for entry in ours if entry is not kept}
        document = remove_entries(document, lambda entry: entry.path in surplus)
        if kept is None and event in EVENTS:
            handler = handler_for(self.launcher, EVENTS[event])
            document = document.append(["hooks", event], {"hooks": [handler]})
        return document

    def _corrected(self, entry: Entry) -> Handler:
        """The handler as it should be, with the user's harmless edits."""
        wanted = handler_for(self.launcher, EVENTS[entry.event])
        timeout = entry.handler.get("timeout")
        if isinstance(timeout, int | float) and timeout >= SHORTEST_TIMEOUT_SECONDS:
            wanted["timeout"] = timeout
        kept = {key: value for key, value in entry.handler.items() if key not in _SILENCING or value is False}
        return kept | wanted


def _ours_by_event(document: Document) -> dict[str, list[Entry]]:
    ours: dict[str, list[Entry]] = {}
    for entry in entries(document.value):
        if is_ours(entry.handler):
            ours.setdefault(entry.event, []).append(entry)
    return ours
