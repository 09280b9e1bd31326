"""A guard.toml that `schema` has accepted, as plain data that the hook path loads without a validator."""

import json
import re
import shlex
from pathlib import Path
from typing import Any, Literal, NamedTuple

from warden.base.text import parse_duration
from warden.gate.tool_patterns import matches
from warden.guards.rules.index import Rules
from warden.guards.rules.model import parse_rules
from warden.guards.store import SECONDS
from warden.model.event import LONG_MOMENTS, Moment

_OWN_FOLDER = re.compile(r"\A\$(CLAUDE_PLUGIN_ROOT|\{CLAUDE_PLUGIN_ROOT\})(?=/)")

Expectation = Literal["deny", "ask", "keep", "note", "context", "notice", "pass"]


class Case(NamedTuple):
    expect: Expectation
    command: str | None = None
    prompt: str | None = None
    payload: str | None = None
    tool: str | None = None
    file: str | None = None
    content: str | None = None
    input: str = "{}"  # as JSON, so that a case can be hashed
    event: str | None = None
    fixture: str | None = None
    branch: str | None = None
    slow: bool | None = None

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Case":
        case = cls(**fields)
        return case._replace(input=json.dumps(case.input)) if "input" in fields else case

    def __str__(self) -> str:
        call = self.tool and f"{self.tool} {self.file or ''}".strip()
        where = f" in {self.fixture}" * bool(self.fixture) + f" on {self.branch}" * bool(self.branch)
        return f"the case `{self.command or self.prompt or self.payload or call or self.event}`{where}"


class Guard(NamedTuple):
    name: str
    command: tuple[str, ...] = ()
    events: tuple[Moment, ...] = (Moment.BEFORE_TOOL,)
    tools: tuple[str, ...] = ("*",)
    on_failure: str | None = None
    seconds: float = SECONDS
    cases: tuple[Case, ...] = ()
    rules: Rules = Rules()

    @classmethod
    def parse(cls, data: bytes) -> "Guard":
        return cls.from_fields(fields_in(data))

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Guard":
        default = cls(fields["name"])
        return default._replace(
            command=tuple(words_of(fields.get("command", []))),
            events=tuple(map(Moment, fields.get("events", default.events))),
            tools=tuple(fields.get("tools", default.tools)),
            on_failure=fields.get("on_failure"),
            seconds=seconds_in(fields.get("timeout", default.seconds)),
            cases=tuple(map(Case.parse, fields["cases"])),
            rules=Rules(parse_rules(default.name, fields.get("rules", ()))),
        )

    @property
    def is_only_rules(self) -> bool:
        return bool(self.rules) and not self.command

    def is_long_at(self, moment: Moment) -> bool:
        return self.seconds > SECONDS and moment in LONG_MOMENTS

    def without_slow_cases(self) -> "Guard":
        """A long guard's cases are slow unless they say otherwise. The others get the usual few seconds."""
        quick = (
            case for case in self.cases if not (self.seconds > SECONDS if case.slow is None else case.slow)
        )
        return self._replace(cases=tuple(quick), seconds=min(self.seconds, SECONDS))

    def covers(self, *tool_names: str) -> bool:
        return any(matches(pattern, tool_names) for pattern in self.tools)

    def fails_closed(self, moment: Moment) -> bool:
        """Only a call or a prompt can be held back: at a stop, a broken guard would keep the agent going."""
        if moment is Moment.BEFORE_TOOL:
            return self.on_failure != "allow"
        return moment is Moment.PROMPT and self.on_failure == "deny"

    def words_in(self, folder: Path) -> list[str]:
        """The command with its own files named in full, since it runs in the agent's project."""
        words = (_OWN_FOLDER.sub(lambda _: str(folder), word) for word in self.command)
        return [str(folder / word) if _is_own_file(folder, word) else word for word in words]


def fields_in(data: bytes) -> dict[str, Any]:
    import tomllib  # slow to import, and a hook call reads a parsed copy

    return tomllib.loads(data.decode("utf-8-sig"))


def words_of(command: str | list[str]) -> list[str]:
    return shlex.split(command) if isinstance(command, str) else command


def seconds_in(timeout: str | float) -> float:
    return parse_duration(timeout) if isinstance(timeout, str) else float(timeout)


def _is_own_file(folder: Path, word: str) -> bool:
    try:
        return word.startswith("./") or (folder / word).is_file()
    except OSError:  # too long for a name, as a script after `-c` is
        return False
