"""guard.toml: its keys, and errors that name the key and the fix. Imported only to publish."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from warden.base.errors import UsageError
from warden.config.user_toml import Table, parse_toml
from warden.guards.manifest import Expectation, Guard, seconds_in, words_of
from warden.guards.store import MANIFEST_NAME, SECONDS
from warden.model.event import Moment

_MOST_CASES = 100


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
    if not (isinstance(timeout, str | int | float) and 0 < seconds_in(timeout) <= SECONDS):
        raise ValueError(f'write a duration of at most "{SECONDS:g}s"')
    return seconds_in(timeout)


def _own_file(name: str) -> str:
    if os.path.isabs(name) or ".." in Path(name).parts:
        raise ValueError("name a file in the guard's folder")
    return name


Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


class CaseTable(Table):
    expect: Expectation
    command: Text | None = None
    prompt: Text | None = None
    payload: Annotated[Text, AfterValidator(_own_file)] | None = None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if len(self.model_fields_set) != 2:
            raise ValueError("give one of command, prompt and payload")
        return self


class GuardTable(Table):
    name: Annotated[str, AfterValidator(valid_name)]
    command: Annotated[list[Text], BeforeValidator(_words)] = Field(min_length=1)
    events: list[Annotated[str, AfterValidator(_event)]] = Field([Moment.BEFORE_TOOL], min_length=1)
    tools: list[Annotated[str, AfterValidator(_tool)]] = Field(["*"], min_length=1)
    on_failure: Literal["deny", "allow"] | None = None
    timeout: Annotated[float, BeforeValidator(_timeout)] = SECONDS
    cases: list[CaseTable] = Field([], max_length=_MOST_CASES)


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
            'Add one with expect = "deny" (or "ask", "context" or "notice").'
        )
    if not expected - {"deny", "ask"}:
        raise UsageError(
            f"{file} has no case that the guard lets through, so one that denies everything would pass. "
            'Nothing was changed. Add one with expect = "pass".'
        )
    return Guard.parse(data)
