"""The three kinds of pattern that say what delivering looks like.

All ignore case, and take `*` and `{a,b}`. In a list the last match decides, and `!` makes an exception.
"""

import functools
import re
from collections.abc import Callable, Sequence

WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_READING_VERBS = frozenset({"get", "list", "search", "read", "fetch", "find", "query", "retrieve", "view"})
_REHEARSALS = frozenset({"--help", "-h", "--version", "--dry-run"})


def call(patterns: Sequence[str], name: str) -> bool:
    """A name with a reading verb in it, such as `get_deployment`, never delivers."""
    if not _decide(patterns, lambda pattern: _matches(pattern, name)):
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name.rpartition("__")[2])
    return _READING_VERBS.isdisjoint(word.lower() for word in words)


def command(patterns: Sequence[str], words: Sequence[str]) -> bool:
    """`PROGRAM [WORD]...`: the words stand next to each other among the arguments."""
    if not words:
        return False
    program, arguments = words[0].rpartition("/")[2], words[1:]

    def fits(pattern: str) -> bool:
        first, *rest = pattern.split()
        starts = range(len(arguments) - len(rest) + 1)
        return _matches(first, program) and any(
            all(map(_matches, rest, arguments[start : start + len(rest)])) for start in starts
        )

    return _decide(patterns, fits) and _REHEARSALS.isdisjoint(arguments)


def request(patterns: Sequence[str], method: str, url: str, body: str) -> bool:
    """`[METHOD] HOST[/PATH] [WORD]`: any writing method unless one is given; the body must hold the word."""
    address = re.split(r"[?#]", url, maxsplit=1)[0].split("://", 1)[-1]
    authority, _, path = address.partition("/")
    host = authority.rpartition("@")[2].partition(":")[0].rstrip(".")

    def fits(pattern: str) -> bool:
        methods, place, word = split_request(pattern)
        wanted_host, slash, wanted_path = place.partition("/")
        return (
            _matches(wanted_host, host)
            and (not slash or _matches(wanted_path, path.rstrip("/")))
            and (_matches(methods, method) if methods else method.upper() in WRITING_METHODS)
            and word.lower() in body.lower()
        )

    return _decide(patterns, fits)


def split_request(pattern: str) -> tuple[str, str, str]:
    """The method, the place and the word. A ValueError if there are more parts."""
    parts = pattern.split()
    if not (len(parts) > 1 and (parts[0].isupper() or parts[0] == "*")):
        parts.insert(0, "")
    methods, place, word = parts if len(parts) > 2 else (*parts, "")
    return methods, place, word


def _decide(patterns: Sequence[str], fits: Callable[[str], bool]) -> bool:
    return next((each[0] != "!" for each in reversed(patterns) if fits(each.removeprefix("!"))), False)


def _matches(pattern: str, text: str) -> bool:
    """Plain string searches: compiling hundreds of patterns would cost the fallback more than the call."""
    text = text.lower()
    return any(_fits_stars(pieces, text) for pieces in _choices(pattern))


def _fits_stars(pieces: list[str], text: str) -> bool:
    if len(pieces) == 1:
        return text == pieces[0]
    if not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.endswith(pieces[-1], position)


@functools.cache
def _choices(pattern: str) -> list[list[str]]:
    """Each way to fill in the braces, cut at its stars."""
    filled = [""]
    for index, part in enumerate(re.split(r"\{([^{}]*)\}", pattern.lower())):
        filled = [start + end for start in filled for end in (part.split(",") if index % 2 else [part])]
    return [each.split("*") for each in filled]
