"""OpenClaw's config across the files that `$include` joins: objects merge, lists join, siblings come last."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from standing_orders.document import ParseError
from standing_orders.files import read_bytes
from standing_orders.json5_syntax import Json5Syntax
from standing_orders.time_limit import through_links

INCLUDE = "$include"

Keys = tuple[str, ...]

_SYNTAX = Json5Syntax()
_MOST_LEVELS = 10  # OpenClaw's own limit
_MOST_INCLUDES = 2000  # followed in all: a few files that each name the next many times would never end


class Spot(NamedTuple):
    """Where one file says something about a setting."""

    file: Path
    keys: Keys  # within that file
    value: Any


class Config:
    """One look at the files. `given` stands in for their content on disk."""

    def __init__(self, root: Path, given: Mapping[Path, Any] | None = None) -> None:
        self.root = root
        self.problems: dict[Path, str] = {}  # files that were needed and had to count as empty
        self._values = dict(given or {})
        self._followed = 0

    def files(self) -> list[Path]:
        """Those that the questions so far have led to, the root first."""
        return list(dict.fromkeys([self.root, *self._values]))

    def spots(self, keys: Keys) -> list[Spot]:
        """In the order in which they merge: of two plain values, the later counts."""
        return list(self._spots((self.root,), (), self._read(self.root), keys))

    def get(self, keys: Keys) -> Any:
        spots = self.spots(keys)
        return spots[-1].value if spots else None

    def place_for(self, keys: Keys) -> tuple[Path, Keys]:
        """Where OpenClaw itself would write a setting. A key beside an include makes it refuse to."""
        file, inner, node = self.root, list[str](), self._read(self.root)
        for key in keys[:-1]:
            inner.append(key)
            node = node.get(key) if isinstance(node, dict) else None
            if isinstance(node, dict) and len(node) == 1 and isinstance(node.get(INCLUDE), str):
                included = _beside(file, node[INCLUDE])
                if included.is_relative_to(self.root.parent) and included != self.root:
                    file, inner, node = included, [], self._read(included)
        return file, (*inner, keys[-1])

    def read_everything(self) -> Iterator[Spot]:
        """Every object in every file."""
        pending: list[tuple[tuple[Path, ...], Keys, Any]] = [((self.root,), (), self._read(self.root))]
        while pending:
            chain, keys, node = pending.pop()
            if isinstance(node, dict):
                yield Spot(chain[-1], keys, node)
                pending += [((*chain, file), (), self._read(file)) for file in self._included(chain, node)]
            members = node.items() if isinstance(node, dict) else enumerate(_items(node))
            pending += [(chain, (*keys, str(key)), value) for key, value in members]

    def _spots(self, chain: tuple[Path, ...], keys: Keys, node: Any, rest: Keys) -> Iterator[Spot]:
        if isinstance(node, dict):
            for file in self._included(chain, node):
                yield from self._spots((*chain, file), (), self._read(file), rest)
        if not rest:
            if not (isinstance(node, dict) and list(node) == [INCLUDE]):
                yield Spot(chain[-1], keys, node)
        elif isinstance(node, dict) and rest[0] in node:
            yield from self._spots(chain, (*keys, rest[0]), node[rest[0]], rest[1:])

    def _included(self, chain: tuple[Path, ...], node: dict[str, Any]) -> Iterator[Path]:
        named = node.get(INCLUDE, [])
        for name in named if isinstance(named, list) else [named]:
            self._followed += 1
            if not isinstance(name, str) or "\0" in name:
                self.problems[chain[-1]] = f"has an {INCLUDE} that is not a path"
            elif (file := _beside(chain[-1], name)) in chain:
                self.problems[file] = "includes itself"
            elif len(chain) > _MOST_LEVELS or self._followed > _MOST_INCLUDES:
                self.problems[self.root] = (
                    f"has includes past the limit of {_MOST_LEVELS} levels, or too many"
                )
            else:
                yield file

    def _read(self, file: Path) -> Any:
        if file not in self._values:
            self._values[file] = {}
            try:
                if (data := through_links(read_bytes, file)) is None:
                    self.problems[file] = "is missing"
                else:
                    self._values[file] = _SYNTAX.read(data.decode("utf-8", "surrogateescape"))
            except ParseError as error:
                self.problems[file] = f"does not parse: {error}"
            except OSError as error:
                self.problems[file] = f"cannot be read: {error.strerror}"
        return self._values[file]


def _beside(file: Path, name: str) -> Path:
    return Path(os.path.normpath(file.parent / name.replace("\0", "")))


def _items(node: Any) -> list[Any]:
    return node if isinstance(node, list) else []
