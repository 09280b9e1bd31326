"""The ledger once it is validated: plain data, and the questions that the gates ask of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from warden.gate.ledger import patterns

CHANNEL_KIND = "message"


@dataclass(frozen=True)
class Undo:
    """How to take a delivery back. It is never run unless the user has enabled it."""

    command: list[str]  # run with no shell, with `{resource}` filled in
    resource: str  # a regular expression that finds the resource in the delivering call's output
    enabled: bool = False


@dataclass(frozen=True)
class Tool:
    id: str
    name: str  # as its makers write it
    kind: str
    aliases: list[str] = field(default_factory=list)
    nouns: list[str] = field(default_factory=list)  # things for which this tool is the house default
    calls: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    undo: Undo | None = None

    @property
    def is_channel(self) -> bool:
        return self.kind == CHANNEL_KIND

    @property
    def names(self) -> list[str]:
        return [self.id, self.name, *self.aliases]


@dataclass(frozen=True, eq=False)  # hashed by identity, so that an index built from it can be cached
class Ledger:
    tools: dict[str, Tool]

    @classmethod
    def of(cls, tools: Mapping[str, Mapping[str, Any]]) -> "Ledger":
        """From each tool's table, as TOML or a stored record has it."""

        def tool(id: str, table: Mapping[str, Any]) -> Tool:
            undo = table.get("undo")
            return Tool(**{"id": id, "name": id, **table, "undo": Undo(**undo) if undo else None})

        return cls({id: tool(id, table) for id, table in tools.items()})

    def named(self, name: str) -> Tool | None:
        """The tool with this id, name or alias, whatever its case, spaces and hyphens."""
        wanted = squeeze(name)
        return next((tool for tool in self.tools.values() if wanted in map(squeeze, tool.names)), None)

    def delivering_call(self, name: str) -> Tool | None:
        """The tool through which a harness's tool of this name delivers, if it does."""
        return next((tool for tool in self.tools.values() if patterns.call(tool.calls, name)), None)

    def delivering_command(self, words: Sequence[str]) -> Tool | None:
        """The same for one program and its arguments, with wrappers such as `npx` already taken off."""
        return next((tool for tool in self.tools.values() if patterns.command(tool.commands, words)), None)

    def delivering_request(self, method: str, url: str, body: str = "") -> Tool | None:
        """The same for an HTTP request."""
        tools = self.tools.values()
        return next((tool for tool in tools if patterns.request(tool.hosts, method, url, body)), None)


def squeeze(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
