"""A settings file's content, to be edited so that every byte outside the edit stays as it was."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

MAX_DEPTH = 100

JsonPath = Sequence[str | int]


class ParseError(ValueError):
    """Names the line, the column and the cause, and never quotes the file: settings hold tokens."""


class TooDeep(ParseError):
    def __str__(self) -> str:
        return f"nested deeper than the limit of {MAX_DEPTH} levels"


class ShapeError(ValueError):
    """An edit would have to replace a value of another type that lies on its path."""


def show_path(path: JsonPath) -> str:
    """As in `hooks.PreToolUse[2].matcher`. An unusual key is quoted, so that it stays one step, and text."""
    return "".join(map(_show_step, path)).removeprefix(".")


def _show_step(step: str | int) -> str:
    plain = isinstance(step, str) and re.fullmatch(r"[\w$-]+", step)
    return f".{step}" if plain else f"[{json.dumps(step, default=str)}]"


def same(first: Any, second: Any) -> bool:
    """Equality as JSON has it: to Python, True is 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same(first[key], second[key]) for key in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


def lookup(value: Any, path: JsonPath, default: Any = None) -> Any:
    for step in path:
        in_object = isinstance(value, dict) and step in value
        in_list = isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value)
        if not (in_object or in_list):
            return default
        value = value[step]
    return value


def deeper_than(value: Any, limit: int) -> bool:
    level, kinds = [value], (dict, list)
    for _ in range(limit + 1):
        containers = [item for item in level if isinstance(item, kinds)]
        if not containers:
            return False
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
    return True


class Document(ABC):
    """Immutable: each edit returns a new document. There is a subclass for each syntax."""

    value: dict[str, Any]

    @classmethod
    @abstractmethod
    def parse(cls, data: bytes) -> Self:
        """Raises ParseError."""

    @property
    @abstractmethod
    def data(self) -> bytes: ...

    def get(self, path: JsonPath, default: Any = None) -> Any:
        return lookup(self.value, path, default)

    @abstractmethod
    def set(self, path: JsonPath, value: Any) -> Self:
        """Put a value at a path, making the objects on the way. Raises ShapeError."""

    @abstractmethod
    def append(self, path: JsonPath, value: Any) -> Self:
        """Add a value to the end of the list at a path, making the list if need be. Raises ShapeError."""

    @abstractmethod
    def remove(self, path: JsonPath) -> Self:
        """Take out the value at a path, if there is one. This undoes `set` or `append` to the byte."""

    def _unless_too_deep(self) -> Self:
        if deeper_than(self.value, MAX_DEPTH):
            raise TooDeep
        return self

    @staticmethod
    def _utf8(data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise ParseError(f"line {line}: the file is not UTF-8") from None
