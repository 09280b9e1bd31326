"""Where the parts of a TOML text lie, what it means, and how a value is spelled."""

import datetime
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from standing_orders.document import JsonPath, ParseError, ShapeError, TooDeep

Steps = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''"""(?>[^"\\]|\\.|"(?!""))*+"{3,5}|"(?>[^"\\\n]|\\.)*+"'''
    r"""|'''.*?'{3,5}|'[^'\n]*'|#[^\r\n]*|\r?\n|[\[\]{},=]|[^\s\[\]{},="'#]+""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|.)", re.DOTALL)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


class Member(NamedTuple):
    """A key with its value, or an item of an array."""

    path: Steps
    start: int
    value_start: int
    end: int
    members: list["Member"]  # of an inline table or an array


class Line(NamedTuple):
    """A header, or a key with its value, from the start of its line to the start of the next."""

    table: Steps  # the table that the header opens, or that the key stands in
    start: int
    end: int
    pair: Member | None

    @property
    def path(self) -> Steps:
        return self.pair.path if self.pair else self.table


def decode(text: str) -> dict[str, Any]:
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads(_as_version_1_0(text))
    except RecursionError:
        raise TooDeep from None
    except ValueError as error:
        # The library's message may quote the file.
        cause = re.split(r"""[('"]""", str(error))[0].strip().lower()
        place = re.search(r"\(at (line \d+, column \d+)\)$", str(error))
        raise ParseError(f"{place[1] if place else 'at the end'}: {cause}") from None


def lines(text: str) -> Iterator[Line]:
    """The text is valid, and ends with a line end."""
    tokens = _Tokens(text)
    table: Steps = ()
    counts: dict[Steps, int] = {}  # of the tables so far in each array of tables
    while tokens.skip_line_ends():
        start, pair = text.rfind("\n", 0, tokens.start) + 1, None
        if tokens.word == "[":
            in_array = text.startswith("[[", tokens.start)
            tokens.advance(1 + in_array)
            *parents, last = tokens.key_before("]")
            table = ()
            for key in parents:
                table = (*table, key)
                table += (counts[table] - 1,) if table in counts else ()
            table = (*table, last)
            if in_array:
                counts[table] = counts.get(table, 0) + 1
                table += (counts[table] - 1,)
                tokens.advance()
        else:
            pair = tokens.pair(table)
        yield Line(table, start, tokens.end, pair)


def spell_key(path: JsonPath) -> str:
    keys = [step for step in path if isinstance(step, str)]
    return ".".join(key if _BARE_KEY.fullmatch(key) else spell(key) for key in keys)


def spell(value: Any) -> str:
    """On one line."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{spell_key([key])} = {spell(member)}" for key, member in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(spell, value))}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, int | float | datetime.date | datetime.time):
        return str(value)
    raise ShapeError(f"TOML cannot hold a {type(value).__name__}")


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = (token for token in _TOKEN.finditer(text) if token[0][0] != "#")
        self.word, self.start, self.end = "", 0, 0
        self.advance()

    def advance(self, count: int = 1) -> None:
        for _ in range(count):
            self._previous_end = self.end
            token = next(self._tokens, None)
            self.word, self.start, self.end = (token[0], *token.span()) if token else ("", 0, 0)

    def skip_line_ends(self) -> str:
        while self.word.isspace():
            self.advance()
        return self.word

    def key_before(self, closing: str) -> list[str]:
        start = self.start
        while self.word != closing:
            self.advance()
        spelled, keys = self._text[start : self._previous_end], []
        self.advance()
        if _BARE_KEY.fullmatch(spelled):
            return [spelled]
        nested = decode(f"{spelled} = 0")
        while nested:
            [(key, nested)] = nested.items()
            keys.append(key)
        return keys

    def pair(self, table: Steps) -> Member:
        start = self.start
        return self._value((*table, *self.key_before("=")), start)

    def _value(self, path: Steps, start: int) -> Member:
        opening, value_start = self.word, self.start
        members: list[Member] = []
        self.advance()
        if opening in ("[", "{"):
            while self.skip_line_ends() not in ("]", "}"):
                if self.word == ",":
                    self.advance()
                elif opening == "{":
                    members.append(self.pair(path))
                else:
                    members.append(self._value((*path, len(members)), self.start))
            self.advance()
        elif self.word[:1].isdigit():  # the time after a date
            self.advance()
        return Member(path, start, value_start, self._previous_end, members)


def _as_version_1_0(text: str) -> str:
    """TOML 1.1, which tomllib may not know, adds two escapes and lets inline tables span lines."""
    pieces: list[str] = []
    brackets: list[str] = []
    at, last, held_back, is_cut = 0, 0, 0, False
    for token in _TOKEN.finditer(text):
        word, in_table = token[0], brackets[-1:] == ["{"]
        pieces.append(text[at : token.start()])
        at = token.end()
        if word.isspace() and not brackets:
            word, held_back = word + "\n" * held_back, 0  # so that later errors name the right line
        elif in_table and (word.isspace() or word[0] == "#") and pieces[last] != "=":
            held_back += word.isspace()
            is_cut = pieces[last] not in ("{", ",")
            continue
        elif is_cut and word not in (",", "}"):
            word = f"\n{word}"  # a line may end between pairs, but not within one
        elif word in ("[", "{"):
            brackets.append(word)
        elif word in ("]", "}") and brackets:
            brackets.pop()
            if in_table and pieces[last] == ",":
                pieces[last] = " "
        elif word[0] == '"':
            word = _ESCAPE.sub(_as_unicode_escape, word)
        last, is_cut = len(pieces), False
        pieces.append(word)
    return "".join(pieces) + text[at:]


def _as_unicode_escape(escape: re.Match[str]) -> str:
    if escape[1] == "e":
        return "\\u001b"
    return f"\\u00{escape[1][1:]}" if len(escape[1]) == 3 else escape[0]
