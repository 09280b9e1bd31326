"""warden's entries in Claude Code's settings: one handler for each event, matching every tool."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from warden.harnesses.claude.dialect import EVENT_NAMES, FAILED_TOOL_EVENT
from warden.harnesses.former_entries import former_command
from warden.harnesses.hook_table import Entry, Handler, entries, runs_launcher
from warden.harnesses.own_entries import OwnEntriesRule
from warden.launcher.script import wired_command
from warden.model.event import Moment

EVENTS = {name: moment for moment, name in EVENT_NAMES.items()} | {FAILED_TOOL_EVENT: Moment.AFTER_TOOL}

TIMEOUT_SECONDS = 30
SHORTEST_TIMEOUT_SECONDS = 15  # the client gives up at 14

_SILENCING = ("if", "async", "asyncRewake", "once", "shell", "onFailure")

# The exec form (`args`) is immune to a project's CLAUDE_CODE_SHELL_PREFIX. But a program that drops `args`
# runs the bare command with the payload on its input, and a bare /bin/sh would execute that payload.
# So the command is one that passes its arguments on, and bare does no harm. A bare env would print secrets,
# and on macOS nohup fails outside a console session. PATH finds it, since no one folder has it everywhere.
GO_BETWEEN = ["nice", "-n", "0"]

_FORMER_PROGRAM, *_FORMER_OPTIONS = GO_BETWEEN if sys.platform == "darwin" else ["nohup"]
_FORMER_FOLDERS = ("/usr/bin", "/bin", "/run/current-system/sw/bin")
_PROGRAMS = [GO_BETWEEN[0], *(f"{folder}/{name}" for folder in _FORMER_FOLDERS for name in ("nice", "nohup"))]


def is_ours(handler: Handler) -> bool:
    return runs_launcher(handler) or (handler.get("command") in _PROGRAMS and not handler.get("args"))


def own_entries(settings: dict[str, Any]) -> list[tuple[str, Any, Handler]]:
    return [(each.event, each.matcher, each.handler) for each in entries(settings) if is_ours(each.handler)]


def handler_for(moment: Moment) -> Handler:
    return _handler(moment, *GO_BETWEEN, *wired_command("claude", moment))


def former_handler_for(launcher: Path, moment: Moment) -> Handler:
    programs = [f"{folder}/{_FORMER_PROGRAM}" for folder in _FORMER_FOLDERS]
    program = next(filter(os.path.exists, programs), programs[0])
    return _handler(moment, program, *_FORMER_OPTIONS, *former_command(launcher, "claude", moment))


def _handler(moment: Moment, program: str, *arguments: str) -> Handler:
    handler = {"type": "command", "command": program, "args": [*arguments], "timeout": TIMEOUT_SECONDS}
    return handler | {"onFailure": "block"} if moment is Moment.BEFORE_TOOL else handler


class OwnEntries(OwnEntriesRule):
    def __init__(self, handler: Callable[[Moment], Handler] = handler_for) -> None:
        super().__init__({event: handler(moment) for event, moment in EVENTS.items()})

    def is_ours(self, handler: Handler) -> bool:
        return is_ours(handler)

    def accepts_matcher(self, entry: Entry) -> bool:
        return entry.matches_everything

    def corrected(self, entry: Entry) -> Handler:
        """The handler as it should be, with the user's harmless edits."""
        wanted = dict(self.handlers[entry.event])
        timeout = entry.handler.get("timeout")
        if isinstance(timeout, int | float) and timeout >= SHORTEST_TIMEOUT_SECONDS:
            wanted["timeout"] = timeout
        kept = {key: value for key, value in entry.handler.items() if key not in _SILENCING or value is False}
        return kept | wanted
