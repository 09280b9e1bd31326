"""Reads JSON with comments, and JSON5, in one pass over the text."""

import json
import re
from typing import Any

from standing_orders.document import MAX_DEPTH, ParseError, TooDeep
from standing_orders.json_document import Syntax

_BLOCK_COMMENT = r"/\*[^*]*+\*++(?>[^/*][^*]*+\*++)*+/"
_CONSTANTS = {"true": True, "false": False, "null": None}
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0"}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(\r\n?|[\n\u2028\u2029])|(0\d|.))", re.ASCII)
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")


class JsoncSyntax(Syntax):
    """JSON and comments, and no more: programs that strip the comments first refuse a trailing comma."""

    blank = r"[ \t\r\n]"
    comment = rf"(?://[^\r\n]*+|{_BLOCK_COMMENT})"
    _string = re.compile(r'"(?>[^"\\]++|\\.)*+"')
    _word = re.compile(r"true|false|null|-?(?:0|[1-9]\d*+)(?:\.\d++)?(?:[eE][-+]?\d++)?", re.ASCII)
    _trailing_commas = False

    def __init__(self) -> None:
        self._gap = re.compile(rf"(?>{self.blank}++|{self.comment})*+")

    def decode(self, text: str) -> dict[str, Any]:
        value = self.read(text)
        if not isinstance(value, dict):
            raise _error(text, 0, "the top level is not an object")
        return value

    def read(self, text: str) -> Any:
        """The one value that the text holds, whatever its type."""
        text = text.removeprefix("\ufeff")
        if "\0" in text[:4]:
            raise _error(text, 0, "the file is not UTF-8 (was it saved as UTF-16?)")
        start = self.skip(text, 0)
        if start == len(text):
            raise _error(text, 0, "the file is empty")
        value, end = self.value(text, start)
        if (end := self.skip(text, end)) < len(text):
            raise _error(text, end, "extra data")
        return value

    def skip(self, text: str, at: int) -> int:
        gap = self._gap.match(text, at)
        at = gap.end() if gap else at
        if text.startswith("/*", at):
            raise _error(text, at, "this comment is never closed")
        return at

    def key(self, text: str, at: int) -> tuple[str, int]:
        if not self._string.match(text, at):
            raise _error(text, at, "expecting a property name")
        return self.value(text, at)

    def value(self, text: str, at: int, depth: int = 0) -> tuple[Any, int]:
        if text.startswith(("{", "["), at):
            return self._container(text, at, depth + 1)
        string = self._string.match(text, at)
        token = string or self._word.match(text, at)
        if token is None:
            unclosed = text.startswith('"', at)
            raise _error(text, at, "this string is never closed" if unclosed else "expecting a value")
        try:
            return self._read_string(token[0]) if string else self._read_word(token[0]), token.end()
        except ValueError:
            cause = "a bad escape or a control character in this string" if string else "too long a number"
            raise _error(text, at, cause) from None

    def _container(self, text: str, at: int, depth: int) -> tuple[Any, int]:
        if depth > MAX_DEPTH:
            raise TooDeep
        closing = "}" if text[at] == "{" else "]"
        members: dict[str, Any] = {}
        items: list[Any] = []
        at = self.skip(text, at + 1)
        while not text.startswith(closing, at):
            if closing == "}":
                key, at = self.key(text, at)
                if not text.startswith(":", at := self.skip(text, at)):
                    raise _error(text, at, "expecting ':'")
                members[key], at = self.value(text, self.skip(text, at + 1), depth)
            else:
                item, at = self.value(text, at, depth)
                items.append(item)
            if text.startswith(",", at := self.skip(text, at)):
                at = self.skip(text, at + 1)
                if text.startswith(closing, at) and not self._trailing_commas:
                    raise _error(text, at, "JSON allows no comma before a closing bracket")
            elif not text.startswith(closing, at):
                raise _error(text, at, f"expecting ',' or '{closing}'")
        return members if closing == "}" else items, at + 1

    def _read_string(self, token: str) -> Any:
        return json.loads(token)

    def _read_word(self, token: str) -> Any:
        return json.loads(token)


class Json5Syntax(JsoncSyntax):
    """https://spec.json5.org"""

    blank = r"[ \t-\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]"
    comment = rf"(?://[^\r\n\u2028\u2029]*+|{_BLOCK_COMMENT})"
    _string = re.compile(r""""(?>[^"\\\r\n]++|\\\r\n|\\.)*+"|'(?>[^'\\\r\n]++|\\\r\n|\\.)*+'""", re.DOTALL)
    _word = re.compile(
        r"true|false|null|[-+]?(?:Infinity|NaN|0[xX][0-9a-fA-F]++"
        r"|(?:(?:0|[1-9]\d*+)(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d++)?)",
        re.ASCII,
    )
    _name = re.compile(r"(?>[\w$]|\\u[0-9a-fA-F]{4}|[^\0-\x7f\s\ufeff])++")
    _trailing_commas = True

    def key(self, text: str, at: int) -> tuple[str, int]:
        if token := self._name.match(text, at):
            name = _unescape(token[0])
            if name.replace("$", "_").isidentifier():
                return name, token.end()
        return super().key(text, at)

    def _read_string(self, token: str) -> Any:
        return _unescape(token[1:-1])

    def _read_word(self, token: str) -> Any:
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if "x" in token.lower():
            return int(token, 16)
        return int(token) if token.lstrip("+-").isdigit() else float(token)


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_escaped, text)
    return _SURROGATE_PAIR.sub(lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), text)


def _escaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    if escape[3]:
        return ""
    if len(escape[4]) > 1 or escape[4] in "ux123456789":
        raise ValueError("not an escape")
    return _ESCAPES.get(escape[4], escape[4])


def _error(text: str, at: int, cause: str) -> ParseError:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return ParseError(f"line {line}, column {column}: {cause}")
