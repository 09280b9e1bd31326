"""JSON, edited by splicing its text. New text follows the file's indentation and line ends."""

import functools
import json
import re
from typing import Any, NamedTuple, Self

from standing_orders.document import (
    MAX_DEPTH,
    Document,
    JsonPath,
    ParseError,
    ShapeError,
    TooDeep,
    same,
    show_path,
)

_BOM = "\ufeff"
_BLANK = re.compile(r"[ \t\r\n]*")
_ABSENT = object()


class Member(NamedTuple):
    key: str | int
    start: int  # of the key, or of the value in a list
    value_start: int
    end: int


class Container(NamedTuple):
    opening: int
    members: list[Member]


class Syntax:
    """How text is read: strict JSON here. `key` and `value` also return the offset at which they end."""

    def decode(self, text: str) -> dict[str, Any]:
        return _decode(text)

    def skip(self, text: str, at: int) -> int:
        blank = _BLANK.match(text, at)
        return blank.end() if blank else at

    def key(self, text: str, at: int) -> tuple[str, int]:
        return _DECODER.raw_decode(text, at)

    def value(self, text: str, at: int) -> tuple[Any, int]:
        return _DECODER.raw_decode(text, at)


class JsonDocument(Document):
    _syntax = Syntax()

    def __init__(self, text: str) -> None:
        self._text = text
        self.value = self._syntax.decode(text)

    @classmethod
    def parse(cls, data: bytes) -> Self:
        document = cls(data.decode("utf-8", "surrogateescape"))
        return document._unless_too_deep() if data.count(b"[") + data.count(b"{") >= MAX_DEPTH else document

    @property
    def data(self) -> bytes:
        return self._text.encode("utf-8", "surrogateescape")

    def set(self, path: JsonPath, value: Any) -> Self:
        *parents, key = path
        present = self.get(path, _ABSENT)
        if present is not _ABSENT:
            if same(present, value):
                return self
            member = self._member(path)
            inline = self._on_one_line()
            text = self._render(value, self._indentation_at(member.start), inline)
            return self._splice(member.value_start, member.end, text)
        parent = self.get(parents)
        if isinstance(key, int):
            raise ShapeError(f"{show_path(path)} does not exist")
        if parent is None:
            return self.set(parents, {key: value})
        if not isinstance(parent, dict):
            raise ShapeError(f"{show_path(parents)} is not an object")
        return self._insert(parents, key, value)

    def append(self, path: JsonPath, value: Any) -> Self:
        items = self.get(path)
        if items is None:
            return self.set(path, [value])
        if not isinstance(items, list):
            raise ShapeError(f"{show_path(path)} is not a list")
        return self._insert(path, None, value)

    def remove(self, path: JsonPath) -> Self:
        if self.get(path, _ABSENT) is _ABSENT:
            return self
        container = self._container(path[:-1])
        index = max(index for index, member in enumerate(container.members) if member.key == path[-1])
        edited = self._cut(container, index)
        # A key may appear twice. Remove the earlier one too, or its value would take effect.
        return edited.remove(path) if isinstance(path[-1], str) else edited

    def _cut(self, container: Container, index: int) -> Self:
        opening, members = container
        member = members[index]
        if index + 1 < len(members):
            return self._splice(member.start, members[index + 1].start, "")
        if index > 0:
            return self._splice(members[index - 1].end, member.end, "")
        closing = self._newline() + self._indentation_at(opening)
        own_line = "\n" in self._text[opening : member.start]
        padding = len(closing) if own_line and self._text.startswith(closing, member.end) else 0
        return self._splice(opening + 1, member.end + padding, "")

    def _insert(self, path: JsonPath, key: str | None, value: Any) -> Self:
        opening, members = self._container(path)
        label = "" if key is None else self._render(key, "", inline=True) + self._separators()[1]
        if members:
            last = members[-1]
            gap = self._text[len(self._text[: last.start].rstrip(" \t\r\n")) : last.start]
            if "\n" in gap:
                indentation = self._indentation_at(last.start)
                line = self._newline() + indentation + label + self._render(value, indentation, False)
                return self._add_line(last, line)
            text = self._separators()[0] + label + self._render(value, "", inline=True)
            return self._splice(last.end, last.end, text)
        if self._on_one_line():
            return self._splice(opening + 1, opening + 1, label + self._render(value, "", inline=True))
        outer = self._indentation_at(opening)
        inner, newline = outer + self._indent_unit(), self._newline()
        text = newline + inner + label + self._render(value, inner, inline=False) + newline + outer
        return self._splice(opening + 1, opening + 1, text)

    def _add_line(self, last: Member, line: str) -> Self:
        return self._splice(last.end, last.end, "," + line)

    def _splice(self, start: int, end: int, text: str) -> Self:
        return type(self)(self._text[:start] + text + self._text[end:])

    def _member(self, path: JsonPath) -> Member:
        members = self._container(path[:-1]).members
        return next(member for member in reversed(members) if member.key == path[-1])

    def _container(self, path: JsonPath) -> Container:
        """Where a container's members lie. Only the containers on the path are taken apart."""
        text, syntax = self._text, self._syntax
        opening = self._member(path).value_start if path else syntax.skip(text, int(text.startswith(_BOM)))
        members: list[Member] = []
        at = syntax.skip(text, opening + 1)
        while text[at] not in "]}":
            key: str | int
            start, key = at, len(members)
            if text[opening] == "{":
                key, at = syntax.key(text, at)
                at = syntax.skip(text, syntax.skip(text, at) + 1)
            _, end = syntax.value(text, at)
            members.append(Member(key, start, at, end))
            at = syntax.skip(text, end)
            if text[at] == ",":
                at = syntax.skip(text, at + 1)
        return Container(opening, members)

    def _render(self, value: Any, indentation: str, inline: bool) -> str:
        comma, colon = self._separators()
        text = json.dumps(value, ensure_ascii=False, separators=(comma, colon))
        text = text if inline else _indented(text, self._indent_unit(), colon)
        text = re.sub("[\ud800-\udfff]", lambda lone: f"\\u{ord(lone[0]):04x}", text)
        return text.replace("\n", self._newline() + indentation)

    def _on_one_line(self) -> bool:
        return bool(self.value) and "\n" not in self._text.strip(_BOM + " \t\r\n")

    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self._text else "\n"

    def _indent_unit(self) -> str:
        indented = re.search(r"""\n([ \t]+)["'\w$]""", self._text)
        return indented[1] if indented else "  "

    def _separators(self) -> tuple[str, str]:
        colon = re.search(r'":( ?)', self._text)
        return (",", ":") if colon and not colon[1] else (", ", ": ")

    def _indentation_at(self, offset: int) -> str:
        line = self._text[self._text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]


@functools.lru_cache(maxsize=16)  # indenting is slow, and each heal puts the same entries back
def _indented(text: str, unit: str, colon: str) -> str:
    return json.dumps(json.loads(text), ensure_ascii=False, indent=unit, separators=(",", colon))


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)


def _decode(text: str) -> dict[str, Any]:
    try:
        value = _DECODER.decode(text.removeprefix(_BOM))
    except json.JSONDecodeError as error:
        raise ParseError(f"line {error.lineno}, column {error.colno}: {_cause(error)}") from None
    except RecursionError:
        raise TooDeep from None
    except ValueError as error:
        raise ParseError(str(error)) from None
    if not isinstance(value, dict):
        raise ParseError("line 1, column 1: the top level is not an object")
    return value


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if "\0" in error.doc[:4]:
        return "the file is not UTF-8 (was it saved as UTF-16?)"
    if after.startswith(("//", "/*")):
        return "JSON allows no comments"
    # From 3.13 on, Python points at the comma and not at the bracket.
    if re.match(r",\s*[]}]", after) or (before.endswith(",") and after.startswith(("]", "}"))):
        return "JSON allows no comma before a closing bracket"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")
