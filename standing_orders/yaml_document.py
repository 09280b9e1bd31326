"""YAML, edited by splicing its text. New text follows the file's indentation and line ends.

YAML's layout bears meaning, so each splice is parsed again, and counts only if it gave the value wanted.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

import yaml

from standing_orders.document import Document, JsonPath, ParseError, ShapeError, same, show_path
from standing_orders.yaml_syntax import Node, read

_BOM = "\ufeff"
_ABSENT = object()
_TO_DASH = re.compile(r"(?:\s|#.*|[&!]\S*)*")
_COLON = re.compile(r"[ \t]*:")
_COMMA = re.compile(r"(?:\s*,[ \t]*)?")
_COMMENT_LINE = re.compile(r"(?:[ \t]*\r?\n)*( *)#.*\n?")
_WORD = re.compile(r"(?!(?i:yes|no|on|off|true|false|null)\Z)[A-Za-z_][A-Za-z0-9_./-]*")


class _Member(NamedTuple):
    key: str | int | None
    start: int  # of the key or the dash, or of the value in a flow list
    head: int  # just past the colon or the dash
    value: Node


class YamlDocument(Document):
    def __init__(self, text: str) -> None:
        self._bom, self._text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        self.value, self._root = read(self._text)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        text = cls._utf8(data)
        if not text.strip():  # valid, but more likely a file that is being written
            raise ParseError("line 1, column 1: the file is empty")
        return cls(text)

    @property
    def data(self) -> bytes:
        return (self._bom + self._text).encode()

    def set(self, path: JsonPath, value: Any) -> Self:
        *parents, key = path
        present, parent = self.get(path, _ABSENT), self.get(parents)
        if present is not _ABSENT and same(present, value):
            return self
        if present is _ABSENT and isinstance(key, int):
            raise ShapeError(f"{show_path(path)} does not exist")
        if parent is None:
            return self.set(parents, {key: value})
        if present is _ABSENT and not isinstance(parent, dict):
            raise ShapeError(f"{show_path(parents)} is not a mapping")
        wanted = parent.copy()
        wanted[key] = value
        return self._edit(parents, wanted, lambda node, members: self._setting(node, members, key, value))

    def append(self, path: JsonPath, value: Any) -> Self:
        items = self.get(path)
        if items is None:
            return self.set(path, [value])
        if not isinstance(items, list):
            raise ShapeError(f"{show_path(path)} is not a list")
        return self._edit(path, [*items, value], lambda node, members: self._adding(node, members, [value]))

    def remove(self, path: JsonPath) -> Self:
        if self.get(path, _ABSENT) is _ABSENT:
            return self
        *parents, key = path
        wanted = self.get(parents).copy()
        del wanted[key]
        return self._edit(parents, wanted, lambda node, members: self._removing(parents, node, members, key))

    def _edit(
        self, path: JsonPath, wanted: Any, texts: Callable[[Node, list[_Member]], Iterable[str]]
    ) -> Self:
        """Give the collection at a path the value wanted, by the first of these texts that does."""
        node = self._node(path) if self._root else Node(0, 0, children=[])
        if node is None or node.children is None:
            return self.set(path, wanted)  # it comes from an alias, so this place gets its own copy
        whole = _with(self.value, path, wanted)
        for text in texts(node, self._members(node, path)):
            try:
                edited = type(self)(self._bom + text)
            except ParseError:
                continue
            if same(edited.value, whole):
                return edited
        where = show_path(path) or "the top level"
        raise ShapeError(f"{where} cannot be edited without changing other values (does an alias share it?)")

    def _setting(self, node: Node, members: list[_Member], key: str | int, value: Any) -> Iterator[str]:
        member = _find(members, key)
        if member is None:
            yield from self._adding(node, members, {key: value})
            return
        text, old = self._text, member.value
        if node.inside is None and isinstance(key, str) and _has_members(value):
            lines = self._block({key: value}, self._column(member.start))[1:]
            yield self._with_lines(text[: member.head] + text[old.end :], member.head, lines)
        if value is None and node.inside is None:
            yield text[: member.head] + text[old.end :]
        if old.start < old.end and (old.children is None or old.inside is not None):
            yield text[: old.start] + _flow(value) + text[old.end :]
        yield f"{text[: member.head]} {_flow(value)}{text[old.end :]}"

    def _adding(self, node: Node, members: list[_Member], addition: Any) -> Iterator[str]:
        text = self._text
        if node.inside is not None:
            at = members[-1].value.end if members else node.inside
            yield text[:at] + ", " * bool(members) + _flow(addition)[1:-1] + text[at:]
            return
        column = self._column(members[0].start) if members else 0
        lines = self._block(addition, column)
        if not members:
            yield self._with_lines(text, max(len(text) - 1, 0), lines)
            return
        # Comments that are indented under the last member belong to it, and so does a file's tail.
        at = node.end
        while (comment := _COMMENT_LINE.match(text, _next_line(text, at))) and (
            node is self._root or len(comment[1]) > column
        ):
            at = comment.end() - 1
        yield self._with_lines(text, at, lines)
        # A line break after a block scalar that ends the file would become part of its text.
        start = members[-1].start - column
        yield text[:start] + "".join(line + self._newline() for line in lines) + text[start:]

    def _removing(self, path: JsonPath, node: Node, members: list[_Member], key: str | int) -> Iterator[str]:
        text = self._text
        for index, member in reversed(list(enumerate(members))):
            if member.key == key:  # of two equal keys, the first would count again
                text = self._without(text, node, members, index)
        yield text
        if path and all(member.key == key for member in members):
            owner = self._member(path)
            assert owner
            empty = " []" if isinstance(key, int) else " {}"
            yield text[: owner.head] + empty + text[owner.head :]
            yield self._text[: owner.head] + empty + self._text[node.end :]

    def _without(self, text: str, node: Node, members: list[_Member], index: int) -> str:
        start, end = members[index].start, members[index].value.end
        if node.inside is not None:
            before = members[index - 1].value.end
            if index and "#" not in text[before:start]:
                return text[:before] + text[end:]
            return text[:start] + text[_past(_COMMA, text, end) :]
        line = start - self._column(start)
        if text[line:start].strip():  # it shares its line with a dash
            return text[:start] + text[members[index + 1].start if members[index + 1 :] else end :]
        rest = _next_line(text, end)
        if text.endswith("\n", end, rest):
            return text[:line] + text[rest:]
        return text[:line].removesuffix("\n").removesuffix("\r")

    def _node(self, path: JsonPath) -> Node | None:
        if not path:
            return self._root
        member = self._member(path)
        return member.value if member else None

    def _member(self, path: JsonPath) -> _Member | None:
        parent = self._node(path[:-1])
        return _find(self._members(parent, path[:-1]), path[-1]) if parent else None

    def _members(self, node: Node, path: JsonPath) -> list[_Member]:
        children = node.children or []
        if isinstance(self.get(path), dict):
            pairs = zip(children[::2], children[1::2], strict=True)
            return [_Member(key.text, key.start, _past(_COLON, self._text, key.end), v) for key, v in pairs]
        members, at = [], node.start
        for index, item in enumerate(children):
            start = _past(_TO_DASH, self._text, at) if node.inside is None else item.start
            members.append(_Member(index, start, start + (node.inside is None), item))
            at = item.end
        return members

    def _block(self, value: Any, column: int) -> list[str]:
        margin = " " * column
        if isinstance(value, list):
            lines = []
            for item in value:
                first, *rest = self._block(item, column + 2) if _has_members(item) else [_flow(item)]
                lines += [f"{margin}- {first.lstrip(' ')}", *rest]
            return lines
        lines = []
        for key, member in value.items():
            if _has_members(member):
                lines += [f"{margin}{_flow(key)}:", *self._block(member, column + self._step(member))]
            else:
                lines.append(f"{margin}{_flow(key)}: {_flow(member)}")
        return lines

    def _step(self, value: Any) -> int:
        """How far this file indents such a collection under its key."""
        first = "- " if isinstance(value, list) else r" \w"
        found = re.search(rf"^( *)\w.*:\r?\n\1( *){first}", self._text, re.MULTILINE)
        return len(found[2]) + isinstance(value, dict) if found else 2

    def _with_lines(self, text: str, at: int, lines: list[str]) -> str:
        """With new lines after the one that holds this offset."""
        newline, start = self._newline(), _next_line(text, at)
        if text and not text.endswith("\n", at, start):
            return text + "".join(newline + line for line in lines)
        return text[:start] + "".join(line + newline for line in lines) + text[start:]

    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self._text else "\n"

    def _column(self, offset: int) -> int:
        return offset - self._text.rfind("\n", 0, offset) - 1


def _find(members: list[_Member], key: str | int) -> _Member | None:
    return next((member for member in reversed(members) if member.key == key), None)


def _has_members(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _next_line(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _with(value: Any, path: JsonPath, part: Any) -> Any:
    if not path:
        return part
    changed = value.copy()
    changed[path[0]] = _with(value[path[0]], path[1:], part)
    return changed


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _WORD.fullmatch(value):
        return value
    style = '"' if isinstance(value, str) else None
    return yaml.safe_dump(value, default_style=style, allow_unicode=True, width=sys.maxsize).split("\n")[0]
