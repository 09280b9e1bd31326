"""guard.toml: its keys, and errors that name the key and the fix. Imported only to publish."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from warden.base.errors import UsageError
from warden.config.user_toml import Table, parse_toml
from warden.guards.manifest import Expectation, Guard, seconds_in, words_of
from warden.guards.rules.schema import RuleTable
from warden.guards.store import MANIFEST_NAME, SECONDS
from warden.model.event import LONG_MOMENTS, LONG_SECONDS, Moment

_MOST_CASES = 100  # for a program, which is started for each
_MOST_RULES = 5000  # and as many cases
_CALLS = {"command", "tool"}
_KINDS_AT: dict[str, set[str]] = {
    Moment.BEFORE_TOOL: _CALLS,
    Moment.AFTER_TOOL: _CALLS,
    Moment.PROMPT: {"prompt"},
}
_LONGEST = f'at most "{SECONDS:g}s", or "{LONG_SECONDS // 60}m" with {" or ".join(LONG_MOMENTS)} in events'


def valid_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise ValueError("use up to 64 letters, digits, `-` and `_`, starting with a letter or a digit")
    return name


def _event(name: str) -> str:
    if name not in list(Moment):
        raise ValueError(f"use one of: {', '.join(Moment)}")
    return name


def _words(command: object) -> object:
    if not isinstance(command, str):
        return command
    if re.search(r"[;&|<>`\n]", command):
        raise ValueError("no shell reads this line. Put it in a script, and name that")
    return words_of(command)


def _tool(pattern: str) -> str:
    if "|" in pattern or ".*" in pattern:
        raise ValueError('write a name or a pattern with * for each tool, such as ["Edit", "mcp__github__*"]')
    return pattern


def _timeout(timeout: object) -> float:
    if not (isinstance(timeout, str | int | float) and 0 < seconds_in(timeout) <= LONG_SECONDS):
        raise ValueError(f"write a duration of {_LONGEST}")
    return seconds_in(timeout)


def _own_file(name: str) -> str:
    if os.path.isabs(name) or ".." in Path(name).parts:
        raise ValueError("name a file in the guard's folder")
    return name


Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


def _branch(name: str) -> str:
    if re.search(r"[\s~^:?*\[\\]|(^|/)([./]|$)|\.\.", name):
        raise ValueError("write a name that git accepts for a branch")
    return name


OwnFile = Annotated[Text, AfterValidator(_own_file)]
EventName = Annotated[str, AfterValidator(_event)]


class CaseTable(Table):
    expect: Expectation
    command: Text | None = None
    prompt: Text | None = None
    payload: OwnFile | None = None
    tool: Text | None = None
    file: Text | None = None
    content: str | None = None
    input: dict[str, JsonValue] = Field({})
    event: EventName | None = None
    fixture: OwnFile | None = None
    branch: Annotated[Text, AfterValidator(_branch)] | None = None
    slow: bool | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = self.model_fields_set
        kinds = given & {"command", "prompt", "payload", "tool"}
        if not self.tool and (idle := given & {"file", "content", "input"}):
            raise ValueError(f'{min(idle)} needs a tool, such as tool = "Write"')
        if len(kinds) > 1 or not (kinds or self.event):
            raise ValueError('give one of command, prompt, payload and tool, or an event such as "stop"')
        if self.event and not self.payload:
            needed = _KINDS_AT.get(self.event, set())
            if not kinds <= needed or (needed and not kinds):
                raise ValueError(f"this event takes {' or '.join(sorted(needed)) or 'no ' + min(kinds)}")
        return self


class GuardTable(Table):
    name: Annotated[str, AfterValidator(valid_name)]
    command: Annotated[list[Text], BeforeValidator(_words)] = Field([], min_length=1)
    rules: list[RuleTable] = Field([], max_length=_MOST_RULES)
    events: list[EventName] = Field([Moment.BEFORE_TOOL], min_length=1)
    tools: list[Annotated[str, AfterValidator(_tool)]] = Field(["*"], min_length=1)
    on_failure: Literal["deny", "allow"] | None = None
    timeout: Annotated[float, BeforeValidator(_timeout)] = SECONDS
    cases: list[CaseTable] = Field([], max_length=_MOST_RULES)

    @model_validator(mode="after")
    def _has_a_program_or_rules(self) -> Self:
        if not (self.command or self.rules):
            raise ValueError("command is missing. Add it, or add [[rules]]")
        if self.command and len(self.cases) > _MOST_CASES:
            raise ValueError(f"cases: a guard with a command has at most {_MOST_CASES}")
        if not self.command and (idle := self.model_fields_set & {"events", "tools", "timeout"}):
            raise ValueError(f"{min(idle)} is for a command, and there is none. Remove it; a rule has `tool`")
        for name, count in Counter(rule.id for rule in self.rules if rule.id).most_common(1):
            if count > 1:
                raise ValueError(f"{count} rules have the id {name}. Give each its own")
        if self.timeout > SECONDS and set(self.events).isdisjoint(LONG_MOMENTS):
            raise ValueError(f"timeout: write a duration of {_LONGEST}")
        return self


def read_guard(folder: Path) -> Guard:
    file = folder / MANIFEST_NAME
    if not file.is_file():
        raise UsageError(
            f"{folder} is not a guard: there is no {file}. Nothing was changed. `warden guard new NAME` "
            "writes a starter; to lay files over a folder, add `--into DIR`."
        )
    data = file.read_bytes()
    expected = {case.expect for case in parse_toml(data, file, GuardTable).cases}
    if not expected - {"pass"}:
        raise UsageError(
            f"{file} has no case that the guard acts on, so an empty script would pass. Nothing was changed. "
            'Add one with expect = "deny" (or "ask", "keep", "note", "context" or "notice").'
        )
    if not expected - {"deny", "ask"}:
        raise UsageError(
            f"{file} has no case that the guard lets through, so one that denies everything would pass. "
            'Nothing was changed. Add one with expect = "pass".'
        )
    return Guard.parse(data)
