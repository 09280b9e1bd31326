"""ledger.toml: its keys, and how it is laid over the catalogue. Imported only when the file changes."""

# ruff: noqa: RUF012 (pydantic copies the defaults)

import math
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from warden.analysis.ledger.model import Ledger, squeeze
from warden.analysis.ledger.patterns import split_request
from warden.base.errors import UsageError
from warden.config.user_toml import Table, parse_toml

_MOST_CHOICES = 1000
_LISTS = ("aliases", "nouns", "calls", "commands", "hosts")


def _id(id: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", id):
        raise ValueError("write an id in small letters, digits and hyphens, such as google-docs")
    return id


def _name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if hidden := next((each for each in name if not each.isprintable()), None):
        raise ValueError(f"take out the invisible character U+{ord(hidden):04X}")
    if not (squeeze(name) and len(name) <= 60):
        raise ValueError("write a word or a few, in at most 60 characters")
    return name


def _pattern(pattern: str) -> str:
    choices = re.findall(r"\{([^{}\s]*)\}", pattern)
    if not pattern.removeprefix("!").strip():
        raise ValueError("write a pattern, or remove the empty one")
    if not pattern.count("{") == pattern.count("}") == len(choices):
        raise ValueError("write choices as {a,b}, with no spaces or further braces inside")
    if math.prod(each.count(",") + 1 for each in choices) > _MOST_CHOICES:
        raise ValueError(f"its braces give more than the limit of {_MOST_CHOICES} choices")
    return pattern


def _host(pattern: str) -> str:
    advice = 'write [METHOD] HOST[/PATH] [WORD] with no scheme or port, such as "POST api.example.com/v1/*"'
    try:
        place = split_request(pattern.removeprefix("!"))[1]
    except ValueError:
        raise ValueError(advice) from None
    host = place.partition("/")[0]
    if ":" in host or not ("." in host or host == "localhost"):
        raise ValueError(advice)
    return pattern


def _expression(expression: str) -> str:
    try:
        if re.search(expression, ""):
            raise ValueError("it must not match empty text")
    except re.error as error:
        raise ValueError(f"it is not a regular expression: {error}") from None
    return expression


def _undo_command(words: list[str]) -> list[str]:
    if not any("{resource}" in word for word in words[1:]) or "{resource}" in words[0]:
        raise ValueError("write a program and its arguments, with {resource} in an argument")
    return words


Name = Annotated[str, AfterValidator(_name)]
Pattern = Annotated[str, AfterValidator(_pattern)]


class UndoTable(Table):
    command: Annotated[list[str], AfterValidator(_undo_command)] = []
    resource: Annotated[str, AfterValidator(_expression)] = ""
    enabled: bool = False


class ToolTable(Table):
    name: Name = ""
    kind: Name = ""
    aliases: list[Name] = []
    nouns: list[Name] = []
    calls: list[Pattern] = []
    commands: list[Pattern] = []
    hosts: list[Annotated[Pattern, AfterValidator(_host)]] = []
    undo: UndoTable = UndoTable()
    mail: bool = False
    enabled: bool = True


class LedgerFile(Table):
    tools: dict[Annotated[str, AfterValidator(_id)], ToolTable] = {}


def parse_ledger(data: bytes, file: Path, shipped: Mapping[str, Mapping[str, Any]]) -> Ledger:
    own = parse_toml(data, file, LedgerFile).tools
    # The user's tools come first, so that their patterns win.
    tables = {id: _laid_over(shipped.get(id, {}), tool) for id, tool in own.items() if tool.enabled}
    tables |= {id: dict(table) for id, table in shipped.items() if id not in own}
    if problem := _incomplete(tables) or _settle_names(tables, own):
        raise UsageError(f"{file} is invalid: {problem}")
    _settle_kinds(tables, shipped)
    return Ledger.of(tables)


def _laid_over(shipped: Mapping[str, Any], tool: ToolTable) -> dict[str, Any]:
    given = tool.model_dump(exclude_unset=True, exclude={"enabled"})
    table = {**shipped, **given, "undo": {**shipped.get("undo", {}), **given.get("undo", {})}}
    for key in _LISTS:
        added = getattr(tool, key)
        table[key] = [*(each for each in shipped.get(key, []) if each not in added), *added]
    return table


def _incomplete(tables: Mapping[str, Mapping[str, Any]]) -> str | None:
    for id, table in tables.items():
        if "kind" not in table:
            return (
                f"tools.{id}.kind is missing, and the catalogue has no such tool. Add it, or correct the id."
            )
        for key in ("command", "resource"):
            if table.get("undo") and key not in table["undo"]:
                return f"tools.{id}.undo.{key} is missing. Add it."
    return None


def _settle_kinds(tables: Mapping[str, dict[str, Any]], shipped: Mapping[str, Mapping[str, Any]]) -> None:
    """Give each kind one spelling, the catalogue's if it has one: "Message" makes a channel too."""
    spellings = {squeeze(table["kind"]): table["kind"] for table in shipped.values()}
    for table in tables.values():
        key = squeeze(unicodedata.normalize("NFKC", table["kind"]))
        table["kind"] = spellings.setdefault(key, table["kind"])


def _settle_names(tables: Mapping[str, dict[str, Any]], own: Mapping[str, ToolTable]) -> str | None:
    """Give each word one meaning. The user's word beats a shipped alias; any other clash is the problem."""
    owners: dict[str, str] = {}
    for id, table in tables.items():
        tool = own.get(id, ToolTable())
        for word in (id, table.get("name", id), *tool.aliases, *tool.nouns):
            if (other := owners.setdefault(squeeze(word), id)) != id:
                return (
                    f"tools.{other} and tools.{id} both claim `{word}`. Remove it from one, or disable one."
                )
    for id, table in tables.items():
        table["aliases"] = [each for each in table.get("aliases", []) if owners.get(squeeze(each), id) == id]
    return None
