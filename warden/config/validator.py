"""The forms that values take in warden.toml, and the validator that is built from the policy's fields."""

# ruff: noqa: RUF012 - pydantic copies each default

import functools
import os
import re
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar, get_args, get_type_hints

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, create_model, model_validator

from warden.base.text import parse_duration
from warden.config.guard_sources import is_git_url, is_shipped_name
from warden.config.user_toml import Table, parse_toml

_T = TypeVar("_T", bound=NamedTuple)


def _duration(text: str) -> str:
    parse_duration(text)
    return text


def _place(path: str) -> str:
    if "\0" in path or not (os.path.isabs(path) or path == "~" or path.startswith("~/")):
        raise ValueError("write a full path, or one that starts with ~/")
    return path


def _url(url: str) -> str:
    if "://" not in url:
        raise ValueError('write an apprise URL, such as "mailto://..." or "json://127.0.0.1:8080"')
    return url


def _words(text: str) -> str:
    if not any(map(str.isalnum, text)):
        raise ValueError("write a word or a phrase")
    return text.strip()


def checked_sender(sender: str) -> str:
    platform, _, id = map(str.strip, sender.partition(":"))
    if not (platform and id):
        raise ValueError('write the platform and your id there, such as "telegram:123456"')
    return f"{platform.lower()}:{id}"


Duration = Annotated[str, AfterValidator(_duration)]
Place = Annotated[str, AfterValidator(_place)]
Command = Annotated[str, Field(min_length=1)]
EffectName = Literal["read", "write", "unknown"]


class CommandEffect(Table):
    effect: EffectName | None = None
    valued: list[str] = []
    write_if: list[str] = []
    unknown_if: list[str] = []
    read_if: list[str] = []
    outputs: list[str] = []
    operands: int | None = Field(default=None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: object) -> object:
        return {"effect": given} if isinstance(given, str) else given


class Agent(Table):
    tools: list[str] | None = None
    max_calls: int | None = Field(default=None, ge=0)
    cap_dispatch: bool | None = None  # None: a wider table, such as [agents."*"], may turn it on
    max_depth: int = Field(default=2, ge=0)
    max_dispatches: int = Field(default=12, ge=0)

    @model_validator(mode="after")
    def _a_number_turns_the_cap_on(self) -> Self:
        given = self.model_fields_set
        if "cap_dispatch" not in given and given & {"max_depth", "max_dispatches"}:
            self.cap_dispatch = True
        return self


class Workstream(Agent):
    paths: list[Place] = []
    channels: list[str] = []
    confine: bool = False
    cues: list[Annotated[str, AfterValidator(_words)]] = []
    orchestrator: Annotated[str, AfterValidator(_words)] | None = None

    @model_validator(mode="after")
    def _confines_to_somewhere(self) -> Self:
        if self.confine and not self.paths:
            raise ValueError("confine needs paths, the folders in which it may write")
        return self


def _commit(rev: str) -> str:
    if not re.fullmatch("[0-9a-f]{7,64}", rev := rev.strip().lower()):
        raise ValueError("write a commit's id, as `git rev-parse` prints it. A branch or a tag can move")
    return rev


class DeclaredGuards(Table):
    source: Annotated[str, Field(pattern=r"^[^\x00]+$")]
    rev: Annotated[str, AfterValidator(_commit)] | None = None
    paths: list[Place] = Field([], min_length=1)

    @model_validator(mode="after")
    def _is_pinned(self) -> Self:
        if (is_git_url(self.source) or self.source.endswith(".git")) and not self.rev:
            raise ValueError("a git source needs rev, the id of a commit")
        if is_shipped_name(self.source) and self.rev:
            raise ValueError("a shipped guard has no rev. Remove it")
        return self


class DeclaredOrder(Table):
    file: Place | None = None
    path: str | list[str] | None = None
    equals: JsonValue = None
    contains: JsonValue = None
    command: Command | None = None
    heal: Command | None = None
    watch: list[Place] = []
    every: Duration = "10m"
    timeout: Duration = "30s"
    auto_heal: bool = True

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = self.model_fields_set - {"auto_heal"}
        keeps_value = given in ({"file", "path", "equals"}, {"file", "path", "contains"})
        runs_command = "command" in given and given <= {"command", "heal", "watch", "every", "timeout"}
        if not (keeps_value or runs_command):
            raise ValueError(
                "give either file, path and one of equals and contains; "
                "or command, with heal, watch, every and timeout if you need them"
            )
        if isinstance(self.path, str):
            self.path = self.path.split(".")
        if keeps_value and not (self.path and all(self.path)):
            raise ValueError('write path as keys with dots between, such as "permissions.deny"')
        return self


def _by_rule(lines: object) -> object:
    """TOML reads `git.clean = "off"` as a table in a table, unless the key is quoted."""
    if not isinstance(lines, dict):
        return lines
    flat: dict[str, object] = {}
    for name, value in lines.items():
        inner = {f".{id}": each for id, each in value.items()} if isinstance(value, dict) else {"": value}
        flat |= {name + id: each for id, each in inner.items()}
    return flat


def _by_name(table: Any, **how: Any) -> Any:
    """Tables such as [agents.NAME]. The policy holds them as plain dicts."""
    plain = AfterValidator(lambda tables: {name: each.model_dump(**how) for name, each in tables.items()})
    return Annotated[dict[str, table], plain]


# What the user writes, and how it becomes the policy's value. A key with no form is written as it is held.
FORMS: dict[str, Any] = {
    "duration": Annotated[str, AfterValidator(parse_duration)],
    "mebibytes": Annotated[int, Field(ge=1), AfterValidator(lambda count: count * 2**20)],
    "count": Annotated[int, Field(ge=1)],
    "place": Place,
    "command": Command,
    "urls": list[Annotated[str, AfterValidator(_url)]],
    "senders": list[Annotated[str, AfterValidator(checked_sender)]],
    "tool effects": dict[str, EffectName],
    "command effects": _by_name(CommandEffect, exclude_defaults=True),
    "relaxed rules": Annotated[
        dict[str, Literal["off", "note", "keep", "ask", "deny"]], BeforeValidator(_by_rule)
    ],
    "agents": _by_name(Agent),
    "workstreams": _by_name(Workstream),
    "guards": _by_name(DeclaredGuards, exclude_defaults=True),
    "orders": _by_name(DeclaredOrder, exclude_none=True),
}


def parse_config(data: bytes, file: Path, policy: type[_T]) -> _T:
    table, keys = _validator(policy)
    config = parse_toml(data, file, table)
    return policy._make(attrgetter(*keys)(config))


@functools.cache
def _validator(policy: Any) -> tuple[type[Table], list[str]]:
    """The table of the whole file, and each field's key in it."""
    top: dict[str, Any] = {}
    keys = []
    for field, hint in get_type_hints(policy, include_extras=True).items():
        held, key, *form = get_args(hint)
        table, _, name = key.rpartition(".")
        fields = top.setdefault(table, {}) if table else top
        fields[name] = (FORMS[form[0]] if form else held, policy._field_defaults[field])
        keys.append(key)
    for name, fields in top.items():
        if isinstance(fields, dict):
            inner = create_model(name, __base__=Table, **fields)
            top[name] = (inner, inner())
    return create_model("Config", __base__=Table, **top), keys
