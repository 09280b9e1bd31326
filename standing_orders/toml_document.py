"""TOML, edited by splicing its text. Each edit is read back, and refused unless it means what was asked."""

import copy
import functools
import json
import re
from collections.abc import Iterator
from typing import Any, Self

from standing_orders import toml_syntax
from standing_orders.document import Document, JsonPath, ParseError, ShapeError, lookup, same, show_path
from standing_orders.toml_syntax import Line, Member, Steps, spell, spell_key

_BOM = "\ufeff"
_ABSENT: Any = object()


class TomlDocument(Document):
    """A table that was only implied by its members goes with the last of them."""

    def __init__(self, text: str) -> None:
        self._source = text
        body = text.removeprefix(_BOM)
        self.value = toml_syntax.decode(body)
        self._newline = "\r\n" if "\r\n" in body else "\n"
        # Edits work on whole lines, so a missing last line end is added here and removed after each edit.
        self._unfinished = bool(body) and not body.endswith("\n")
        self._text = body + self._newline * self._unfinished

    @classmethod
    def parse(cls, data: bytes) -> Self:
        return cls(cls._utf8(data))._unless_too_deep()

    @property
    def data(self) -> bytes:
        return self._source.encode()

    def set(self, path: JsonPath, value: Any) -> Self:
        path, present = tuple(path), self.get(path, _ABSENT)
        if same(present, value):
            return self
        if member := self._member(path):
            return self._checked(self._spliced(member.value_start, member.end, spell(value)), path, value)
        if isinstance(present, dict) and isinstance(value, dict) and value:
            document = self
            for key in value:
                document = document.set((*path, key), value[key])
            for key in present.keys() - value.keys():
                document = document.remove((*path, key))
            return document
        if isinstance(path[-1], int):
            raise ShapeError(f"{show_path(path)} cannot be replaced")
        if present is not _ABSENT:
            return self.remove(path).set(path, value)
        parent = self.get(path[:-1])
        if parent is None:
            return self.set(path[:-1], {path[-1]: value})
        if not isinstance(parent, dict):
            raise ShapeError(f"{show_path(path[:-1])} is not a table")
        return self._checked(self._with_key(path, value), path, value)

    def append(self, path: JsonPath, value: Any) -> Self:
        path, items = tuple(path), self.get(path)
        if items is None:
            return self.set(path, [value])
        if not isinstance(items, list):
            raise ShapeError(f"{show_path(path)} is not a list")
        if array := self._member(path):
            text = self._with_member(array, spell(value))
        elif isinstance(value, dict):
            text = self._with_section(self._lines_within(path)[-1].end, f"[[{spell_key(path)}]]", value)
        else:
            raise ShapeError(f"{show_path(path)} can hold only tables")
        return self._checked(text, path, [*items, value])

    def remove(self, path: JsonPath) -> Self:
        path = tuple(path)
        if self.get(path, _ABSENT) is _ABSENT:
            return self
        if container := self._container(path):
            return self._checked(self._without_members(container, path), path, _ABSENT)
        text, doomed = self._text, self._lines_within(path)
        # As `set` leaves it: a header at the very end, for a table that earlier headers imply.
        ending = self._lines[-2:]
        if ending[1:] == doomed and ending[0].path == path[:-1] and len(self.get(path[:-1])) > 1:
            doomed = ending
        for line in reversed(doomed):
            gap = (
                None if line.pair else re.search(r"(?<=\n)\r?\n\Z", text[max(line.start - 3, 0) : line.start])
            )
            text = text[: line.start - (len(gap[0]) if gap else 0)] + text[line.end :]
        return self._checked(text, path, _ABSENT)

    def _with_key(self, path: Steps, value: Any) -> str:
        parent = path[:-1]
        if container := self._container(path):
            return self._with_member(container, _pair(path[len(container.path) :], value))
        # Under an array of tables, a header belongs to the last table before it.
        item = max((path[: n + 1] for n, step in enumerate(path) if isinstance(step, int)), default=())
        end = self._lines_within(item)[-1].end if item else len(self._text)
        if isinstance(value, dict):
            while len(value) == 1 and isinstance(inner := next(iter(value.values())), dict):
                path, value = (*path, *value), inner
            return self._with_section(end, f"[{spell_key(path)}]", value)
        beside = [line for line in self._lines_within(parent) if len(line.table) <= len(parent)]
        if beside:
            last = beside[-1]
            indentation = self._text[last.start : last.pair.start] if last.pair else ""
            text = indentation + _pair(path[len(last.table) :], value) + self._newline
            return self._spliced(last.end, last.end, text)
        if parent:
            return self._with_section(end, f"[{spell_key(parent)}]", {path[-1]: value})
        heading = re.match(r"(#.*\n)+(?=\r?\n|\Z)", self._text)
        at = heading.end() if heading else 0
        return self._spliced(at, at, _pair(path, value) + self._newline)

    def _with_section(self, at: int, header: str, table: dict[Any, Any]) -> str:
        rows = [*([""] if at else []), header, *(_pair([key], value) for key, value in table.items())]
        return self._spliced(at, at, "".join(row + self._newline for row in rows))

    def _with_member(self, container: Member, text: str) -> str:
        if not container.members:
            return self._spliced(container.value_start + 1, container.value_start + 1, text)
        return self._spliced(container.members[-1].end, container.members[-1].end, f", {text}")

    def _without_members(self, container: Member, path: Steps) -> str:
        """Each goes with one comma. Comments and line ends between members stay."""
        text, members = self._text, list(container.members)
        for index in reversed([n for n, each in enumerate(members) if each.path[: len(path)] == path]):
            start, end = members[index].start, members[index].end
            if index and text[members[index - 1].end : start].strip(" ") == ",":
                text = text[: members[index - 1].end] + text[end:]
            else:
                text = text[:start] + re.sub(r"\A((?>\s|#.*\n)*+), ?", r"\1", text[end:])
        return text

    @functools.cached_property
    def _lines(self) -> list[Line]:
        return list(toml_syntax.lines(self._text))

    def _lines_within(self, path: Steps) -> list[Line]:
        return [line for line in self._lines if line.path[: len(path)] == path]

    def _members_towards(self, path: Steps) -> Iterator[Member]:
        members = [line.pair for line in self._lines if line.pair]
        while found := next((each for each in members if path[: len(each.path)] == each.path), None):
            yield found
            members = found.members

    def _member(self, path: Steps) -> Member | None:
        return next((each for each in self._members_towards(path) if each.path == path), None)

    def _container(self, path: Steps) -> Member | None:
        """The innermost inline table or array that holds the path."""
        return [None, *self._members_towards(path[:-1])][-1]

    def _spliced(self, start: int, end: int, text: str) -> str:
        return self._text[:start] + text + self._text[end:]

    def _checked(self, text: str, path: Steps, value: Any) -> Self:
        if self._unfinished:
            text = text.removesuffix("\n").removesuffix("\r")
        refusal = ShapeError(f"{show_path(path)} is laid out in a way that cannot be edited in place")
        try:
            edited = type(self)(_BOM * self._source.startswith(_BOM) + text)
        except ParseError:
            raise refusal from None
        wanted = copy.deepcopy(self.value)
        if value is _ABSENT:
            del lookup(wanted, path[:-1])[path[-1]]
            while (path := path[:-1]) and not lookup(wanted, path) and edited.get(path) is None:
                del lookup(wanted, path[:-1])[path[-1]]
        else:
            lookup(wanted, path[:-1])[path[-1]] = value
        if _meaning(edited.value) != _meaning(wanted):
            raise refusal
        return edited


def _pair(key: JsonPath, value: Any) -> str:
    return f"{spell_key(key)} = {spell(value)}"


def _meaning(value: dict[str, Any]) -> str:
    """Comparable, even with a NaN in it."""
    return json.dumps(value, sort_keys=True, default=str)
