"""Quote removal and expansion: a stretch of shell text in, words out."""

import re
from collections.abc import Callable
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from warden.analysis.shell.limits import Budget
from warden.analysis.shell.model import UNKNOWN, Word
from warden.analysis.shell.output import unescape
from warden.analysis.shell.scope import DECLARATIONS, ITEM_BREAK, Scope, join_words

_EXPANSION = r"""\$(?P<name>[A-Za-z_]\w*|[\d@*#?$!-]) | (?P<brace>\$\{) | (?P<arithmetic>\$\(\()
    | (?P<substitution>\$\() | `(?P<backticks>(?>[^`\\]|\\.)*+)`"""
_FLAGS = re.VERBOSE | re.DOTALL | re.ASCII
_UNQUOTED = re.compile(
    rf"""(?P<plain>[^\s\\'"$`<>(]+) | (?P<space>\s+) | \\(?P<escaped>\r\n|.) | '(?P<single>[^']*)'
    | \$'(?P<ansi>(?>[^'\\]|\\.)*+)' | (?P<quote>\$?") | {_EXPANSION} | (?P<process>[<>]\()
    | (?P<array>(?<==)\() | (?P<other>.)""",
    _FLAGS,
)
_QUOTED = re.compile(
    rf"""(?P<plain>[^\\"$`]+) | \\(?P<escaped>[\\"$`\n]) | (?P<quote>") | {_EXPANSION} | (?P<other>.)""",
    _FLAGS,
)
_NOTHING_TO_EXPAND = re.compile(r"[\w ./,:@%+-]*")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_PARAMETER = re.compile(r"(\w+|[@*])(\[[@*]\])?(:?[-=?+]|%/$|$)")
# Only before a name: where TMPDIR is not set, `$TMPDIR/*` is all of the root.
_IN_TMPDIR = re.compile(r'\$(?:TMPDIR|\{TMPDIR\})(?="?/\w)')
_BRACKET = re.compile(r"""\\.|'[^']*'|"(?>[^"\\]|\\.)*+"|[(){}]""", re.DOTALL)
_BRACE_MARK = re.compile(r"([{},])")
_GLOB = re.compile(r"[*?]|\[[^\[\]]+\]")
_RANGE = re.compile(r"-?\w+\.\.-?\w+(?:\.\.-?\d+)?")
_BLANKS = re.compile(f"[ \t\n{ITEM_BREAK}]+")


class _Kind(Enum):
    BARE = auto()  # as typed: braces, tildes and globs apply
    QUOTED = auto()
    EXPANDED = auto()  # outside quotes: split at blanks


class _Piece(NamedTuple):
    kind: _Kind
    word: Word


class Expander(NamedTuple):
    text: str
    scope: Scope
    budget: Budget
    # Walks the substitution whose parenthesis is at the index, and gives its output and its end.
    substitute_at: Callable[[int], tuple[Word, int]]
    substitute_text: Callable[[str], Word]

    def words(self, start: int, end: int) -> list[Word]:
        return [word for pieces in self._split(start, end) for word in self._expanded(pieces)]

    def command(self, start: int, end: int) -> tuple[dict[str, Word], list[Word]]:
        """The leading assignments, and the words after them."""
        if _NOTHING_TO_EXPAND.fullmatch(self.text, start, end):
            words = [Word(text) for text in self.text[start:end].split()]
            self.budget.spend(len(words))
            return {}, words
        assignments: dict[str, Word] = {}
        words = []
        for pieces in self._split(start, end):
            assigns = pieces[0].kind is _Kind.BARE and _ASSIGNMENT.match(pieces[0].word.text)
            if assigns and not words:
                value = self._whole(pieces)
                assignments[assigns[0][:-1]] = value.with_text(value.text[assigns.end() :])
            elif assigns and words[0].text in DECLARATIONS:
                words.append(self._whole(pieces))
            else:
                words += self._expanded(pieces)
        return assignments, words

    def whole(self, start: int, end: int) -> Word:
        """The stretch as one word, as in an assignment."""
        return join_words([self._whole(pieces) for pieces in self._split(start, end)], " ")

    def document(self, start: int, end: int) -> Word:
        """The body of a here-document whose delimiter has no quotes."""
        return self._quoted(start, end, in_document=True)[0]

    def _split(self, position: int, end: int) -> list[list[_Piece]]:
        found: list[list[_Piece]] = [[]]
        while token := _UNQUOTED.match(self.text, position, end):
            group = token.lastgroup or ""
            position = token.end()
            kind = _Kind.QUOTED
            if group == "space":
                found.append([])
                continue
            if group in ("plain", "other"):
                if token[0].startswith("#") and not found[-1]:
                    newline = self.text.find("\n", position, end)
                    position = end if newline < 0 else newline
                    continue
                kind, word = _Kind.BARE, Word(token[0])
            elif group == "escaped" and token[0].endswith("\n"):
                continue
            elif group in ("escaped", "single"):
                word = Word(token[group])
            elif group == "ansi":
                word = Word(unescape(token[group]))
            elif group == "quote":
                word, position = self._quoted(position, end)
                if not word.text and self.text.endswith('"$@"', 0, position):
                    continue
            elif group == "array":
                close = closing(self.text, position - 1, end)
                with self.budget:
                    word, position = join_words(self.words(position, close), ITEM_BREAK), close + 1
            elif group == "process":
                output, position = self.substitute_at(position - 1)
                word = Word(f"/dev/fd/{UNKNOWN}", sources=output.sources)
            else:
                kind = _Kind.EXPANDED
                word, position = self._expansion(token, end)
            self.budget.spend(1, len(word.text))
            found[-1].append(_Piece(kind, word))
        return [pieces for pieces in found if pieces]

    def _quoted(self, position: int, end: int, *, in_document: bool = False) -> tuple[Word, int]:
        parts = []
        while token := _QUOTED.match(self.text, position, end):
            position = token.end()
            if token["quote"] and not in_document:
                break
            if token.lastgroup in ("plain", "other", "quote") or (in_document and token[0] == '\\"'):
                word = Word(token[0])
            elif token["escaped"]:
                word = Word(token["escaped"].strip("\n"))
            else:
                word, position = self._expansion(token, end)
            self.budget.spend(0.1, len(word.text))
            parts.append(word)
        return join_words(parts, ""), position

    def _expansion(self, token: re.Match[str], end: int) -> tuple[Word, int]:
        after = token.end()
        if (named := _IN_TMPDIR.match(self.text, token.start(), end)) and self.scope.value("TMPDIR") is None:
            return Word("/tmp"), named.end()
        if token["name"]:
            return self.scope.value(token["name"]) or Word(UNKNOWN), after
        if token["substitution"]:
            return self.substitute_at(after - 1)
        if token["backticks"] is not None:
            return self.substitute_text(re.sub(r"\\([\\`$])", r"\1", token["backticks"])), after
        close = closing(self.text, token.start() + 1, end)
        with self.budget:
            parameter = _PARAMETER.match(self.text, after, close) if token["brace"] else None
            if parameter:
                return self._parameter(parameter, self.whole(parameter.end(), close)), close + 1
            self.document(after, close)  # for the commands inside it
            return Word(UNKNOWN), close + 1

    def _parameter(self, parameter: re.Match[str], fallback: Word) -> Word:
        name, operator = parameter[1], parameter[3].lstrip(":")
        value = self.scope.value(name)
        if operator in ("-", "=") and not (value and value.text):
            if operator == "=":
                self.scope.assign(name, fallback)
            self.scope.assigned.add(fallback.text)
            return fallback
        if value is None:
            return Word(UNKNOWN)
        if operator == "+":
            return fallback if value.text else value
        return value.with_text(value.text.removesuffix("/")) if operator == "%/" else value

    def _whole(self, pieces: list[_Piece]) -> Word:
        return join_words([piece.word for piece in self._tilde(pieces)], "")

    def _expanded(self, pieces: list[_Piece]) -> list[Word]:
        fields: list[list[Word]] = []
        for alternative in self._braces(pieces):
            fields.append([])
            for kind, word in self._tilde(alternative):
                texts = _BLANKS.split(word.text) if kind is _Kind.EXPANDED else word.text.split(ITEM_BREAK)
                self.budget.spend(len(texts) - 1)
                for index, text in enumerate(texts):
                    if index:
                        fields.append([])
                    if text or kind is _Kind.QUOTED:
                        is_glob = word.is_glob or (kind is not _Kind.QUOTED and bool(_GLOB.search(text)))
                        fields[-1].append(Word(text, is_glob, word.sources))
        return [parts[0] if len(parts) == 1 else join_words(parts, "") for parts in fields if parts]

    def _tilde(self, pieces: list[_Piece]) -> list[_Piece]:
        if not pieces or pieces[0].kind is not _Kind.BARE or "~" not in pieces[0].word.text:
            return pieces
        before, _, after = pieces[0].word.text.partition("~")
        if before and not _ASSIGNMENT.fullmatch(before):
            return pieces
        user, slash, rest = after.partition("/")
        home = self.scope.variables["HOME"]
        if user and not home.text.endswith(f"/{user}"):
            home = Word(UNKNOWN)
        expanded = _Piece(_Kind.QUOTED, home.with_text(before + home.text))
        return [expanded, _Piece(_Kind.BARE, Word(slash + rest)), *pieces[1:]]

    def _braces(self, pieces: list[_Piece]) -> list[list[_Piece]]:
        if not any(kind is _Kind.BARE and "{" in word.text for kind, word in pieces):
            return [pieces]
        marked = [
            part
            for piece in pieces
            for part in (
                [_Piece(_Kind.BARE, Word(text)) for text in _BRACE_MARK.split(piece.word.text) if text]
                if piece.kind is _Kind.BARE
                else [piece]
            )
        ]
        done = []
        pending = [marked]
        while pending:
            current = pending.pop()
            self.budget.spend(len(current))
            if marks := _first_brace(current):
                alternatives = [current[after + 1 : before] for after, before in pairwise(marks)]
                if len(alternatives) == 1:  # a range
                    alternatives = [[_Piece(_Kind.QUOTED, Word(UNKNOWN))]]
                self.budget.spend(len(alternatives) * len(current) / 100)
                pending += [
                    current[: marks[0]] + each + current[marks[-1] + 1 :] for each in alternatives[::-1]
                ]
            else:
                done.append(current)
        return done


def _first_brace(pieces: list[_Piece]) -> list[int]:
    """The indexes of the marks `{`, `,` and `}` of the leftmost brace that expands."""
    open_braces: list[list[int]] = []
    found = []
    for index, (kind, word) in enumerate(pieces):
        mark = word.text if kind is _Kind.BARE else ""
        if mark == "{":
            open_braces.append([index])
        elif mark == "," and open_braces:
            open_braces[-1].append(index)
        elif mark == "}" and open_braces:
            marks = [*open_braces.pop(), index]
            if len(marks) > 2 or (index == marks[0] + 2 and _RANGE.fullmatch(pieces[index - 1].word.text)):
                found.append(marks)
    return min(found, default=[])


def closing(text: str, opening: int, end: int) -> int:
    """The index of the bracket that closes the one at `opening`, or `end`."""
    pair = "()" if text[opening] == "(" else "{}"
    depth = 0
    for token in _BRACKET.finditer(text, opening, end):
        depth += (token[0] == pair[0]) - (token[0] == pair[1])
        if depth == 0:
            return token.start()
    return end
