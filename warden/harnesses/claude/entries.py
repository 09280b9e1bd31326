"""warden's entries in Claude Code's settings: one handler for each event, matching every tool."""

import functools
import os
from collections.abc import Callable
from pathlib import Path

from warden.harnesses import hook_table
from warden.harnesses.claude.descriptor import HARNESS
from warden.harnesses.claude.nice_on_path import (
    FORMER_FOLDERS,
    FORMER_OPTIONS,
    FORMER_PROGRAM,
    GO_BETWEEN,
    is_ours,
)
from warden.harnesses.former_entries import former_command
from warden.harnesses.hook_table import Entry, Handler
from warden.harnesses.own_entries import OwnEntriesRule, handler_at
from warden.launcher.script import wired_command
from warden.model.event import Moment

EVENTS = HARNESS.moments

SHORTEST_TIMEOUT_SECONDS = 15  # the client gives up at 14

_SILENCING = ("if", "async", "asyncRewake", "once", "shell", "onFailure")

# Copilot CLI reads this file too in a session in the home folder, and drops `args`. It runs this instead.
_FOR_COPILOT = {"bash": "cat >/dev/null"}

own_entries = functools.partial(hook_table.own_entries, is_ours=is_ours)


def handler_for(moment: Moment, managed: Path | None = None) -> Handler:
    """`managed` is root's launcher. The user's PATH must not choose what starts that."""
    program, *options = GO_BETWEEN
    command = wired_command(HARNESS.name, moment, managed)
    handler = _handler(moment, _in_system_folder(program) if managed else program, *options, *command)
    return handler | {"timeout": handler_at(HARNESS, moment)["timeout"], **_FOR_COPILOT}


def former_handler_for(launcher: Path, moment: Moment) -> Handler:
    program = _in_system_folder(FORMER_PROGRAM)
    return _handler(moment, program, *FORMER_OPTIONS, *former_command(launcher, HARNESS.name, moment))


def _in_system_folder(name: str) -> str:
    programs = [f"{folder}/{name}" for folder in FORMER_FOLDERS]
    return next(filter(os.path.exists, programs), programs[0])


def _handler(moment: Moment, program: str, *arguments: str) -> Handler:
    handler = {**HARNESS.handler, "command": program, "args": [*arguments]}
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
        # The time-out that 0.1.0 wrote on every event is no edit of the user's.
        is_edited = timeout != HARNESS.handler["timeout"]
        if is_edited and isinstance(timeout, int | float) and timeout >= SHORTEST_TIMEOUT_SECONDS:
            wanted["timeout"] = timeout
        kept = {key: value for key, value in entry.handler.items() if key not in _SILENCING or value is False}
        return kept | wanted
