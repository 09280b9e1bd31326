"""The ledger once it is validated: plain data, and the questions that the gates ask of it."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from warden.analysis.ledger import patterns

CHANNEL_KIND = "message"


class Undo(NamedTuple):
    """How to take a delivery back. It is never run unless the user has enabled it."""

    command: list[str]  # run with no shell, with `{resource}` filled in
    resource: str  # a regular expression that finds the resource in the delivering call's output
    enabled: bool = False


class Tool(NamedTuple):
    id: str
    name: str  # as its makers write it
    kind: str
    aliases: Sequence[str] = []
    nouns: Sequence[str] = []  # things for which this tool is the house default
    calls: Sequence[str] = []
    commands: Sequence[str] = []
    hosts: Sequence[str] = []
    undo: Undo | None = None
    mail: bool = False  # a request for "email" is met by any such tool

    @property
    def is_channel(self) -> bool:
        return self.kind == CHANNEL_KIND

    @property
    def names(self) -> list[str]:
        return [self.id, self.name, *self.aliases]

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"undo": self.undo._asdict() if self.undo else None}


class Ledger:
    """Never changed once it is made, so that an index built from it can be cached."""

    def __init__(self, tools: dict[str, Tool]) -> None:
        self.tools = tools

    @classmethod
    def of(cls, tools: Mapping[str, Mapping[str, Any]]) -> "Ledger":
        """From each tool's table, as TOML or a stored record has it."""

        def tool(id: str, table: Mapping[str, Any]) -> Tool:
            undo = table.get("undo")
            return Tool(**{"id": id, "name": id, **table, "undo": Undo(**undo) if undo else None})

        return cls({id: tool(id, table) for id, table in tools.items()})

    def as_json(self) -> dict[str, Any]:
        return {"tools": {id: tool.as_json() for id, tool in self.tools.items()}}

    def named(self, name: str) -> Tool | None:
        """The tool with this id, name or alias, whatever its case, spaces and hyphens."""
        wanted = squeeze(name)
        return next((tool for tool in self.tools.values() if wanted in map(squeeze, tool.names)), None)

    def delivering_call(self, name: str) -> Tool | None:
        """The tool through which a harness's tool of this name delivers, if it does."""
        return next((tool for tool in self.tools.values() if patterns.call(tool.calls, name)), None)

    def delivering_command(self, words: Sequence[str]) -> Tool | None:
        """The same for one program and its arguments, with wrappers such as `npx` already taken off."""
        tools = _run_as(self, words[0]) if words else []
        return next((tool for tool in tools if patterns.command(tool.commands, words)), None)

    def delivering_request(self, method: str, url: str, body: str = "") -> Tool | None:
        """The same for an HTTP request."""
        tools = self.tools.values()
        return next((tool for tool in tools if patterns.request(tool.hosts, method, url, body)), None)


@functools.lru_cache(maxsize=256)
def _run_as(ledger: Ledger, program: str) -> list[Tool]:
    return [tool for tool in ledger.tools.values() if patterns.names_program(tool.commands, program)]


def squeeze(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
