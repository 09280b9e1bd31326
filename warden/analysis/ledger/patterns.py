"""The three kinds of pattern that say what delivering looks like.

All ignore case, and take `*` and `{a,b}`. In a list the last match decides, and `!` makes an exception.
"""

import functools
import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_NO_DELIVERY = re.compile(
    "get|list|search|read|fetch|find|query|retrieve|view|inspect|check|describe|download|details|cancel|delete"
    "|(?:contact|label|filter|folder|sender)s?"
)
_PREPOSITIONS = ("to", "from", "with", "by", "in", "for", "as")
_REHEARSALS = frozenset({"--help", "-h", "--version", "--dry", "--dryrun", "--dry-run", "--dry-run=true"})
# What follows such a subcommand is what it looks at, as in `netlify logs deploy`.
_LOOKING = frozenset(
    {"help", "ls", "list", "get", "read", "view", "show", "inspect", "describe", "info", "status", "search"}
    | {"find", "grep", "log", "logs", "tail", "history"}
)
# Their values are no subcommands, as in `vercel --cwd build`.
_WITH_VALUE = frozenset({"--cwd", "--dir", "--name", "--project", "--scope", "-S", "--target", "--token"})
# Nor are theirs, as in `git stash push -m heroku`, but a pattern can name them after their option.
_WITH_TEXT = frozenset(
    {"-m", "--message", "--subject", "--title", "--summary", "--description", "--body", "--text", "--label"}
    | {"--query", "--search", "--team", "-A", "--local-config"}
)


def call(patterns: Sequence[str], name: str) -> bool:
    """A name such as `get_deployment`, `create_label` or `create_draft` never delivers."""
    if not _decide(patterns, lambda pattern: _matches(pattern, name)):
        return False
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name.rpartition("__")[2]))
    head = list(takewhile(lambda word: word not in _PREPOSITIONS, words))  # as in `add_card_to_list`
    return not any(map(_NO_DELIVERY.fullmatch, head)) and ("draft" not in head or "send" in head)


def command(patterns: Sequence[str], words: Sequence[str]) -> bool:
    """`PROGRAM [WORD]...`: the words follow each other among the arguments, with at most options between."""
    program = words[0].rpartition("/")[2]
    arguments = [word for before, word in pairwise(words) if before not in _WITH_VALUE]
    if is_rehearsal(arguments) or not any(_may_open(pattern, arguments) for pattern in patterns):
        return False
    readings = _readings(arguments)
    # No pattern delivers that starts after a subcommand which looks, or which is an exception.
    latest = next((at for at in readings[-1] if arguments[at] in _LOOKING), len(arguments))
    delivers = False
    for pattern in patterns:
        first, *rest = pattern.removeprefix("!").split()
        start = _start(rest, arguments, readings) if _matches(first, program) else None
        if start is not None and pattern[0] != "!":
            delivers |= start <= latest
        elif start is not None:
            delivers = False
            latest = min(latest, start) if rest and not arguments[start].startswith("-") else latest
    return delivers


def _may_open(pattern: str, arguments: Sequence[str]) -> bool:
    """A quick look that settles most calls, such as every `git` that pushes nothing."""
    wanted = pattern.split()[1:2]
    return pattern[0] != "!" and (not wanted or any(_matches(wanted[0], word) for word in arguments))


def is_rehearsal(arguments: Sequence[str]) -> bool:
    return not _REHEARSALS.isdisjoint(arguments) or "help" in arguments[:1]


def _readings(arguments: Sequence[str]) -> list[list[int]]:
    """The places of all arguments; of those that are no options or texts; of those that follow no option."""
    everything = list(range(len(arguments)))
    plain = [at for at in everything if not (arguments[at].startswith("-") or _is_text(arguments, at))]
    return [everything, plain, [at for at in plain if not (at and arguments[at - 1].startswith("-"))]]


def _is_text(arguments: Sequence[str], at: int) -> bool:
    return at > 0 and arguments[at - 1] in _WITH_TEXT


def _start(wanted: Sequence[str], arguments: Sequence[str], readings: list[list[int]]) -> int | None:
    """The first place from which the arguments fit, in any reading."""
    if not wanted:
        return 0
    openings = {word for word in set(arguments) if _matches(wanted[0], word)}
    starts = (
        places[first]
        for places in readings
        for first in range(len(places) - len(wanted) + 1)
        if arguments[places[first]] in openings
        and not _is_text(arguments, places[first])
        and all(_matches(word, arguments[places[first + step]]) for step, word in enumerate(wanted))
    )
    return min(starts, default=None)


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
            and (_matches(methods, method) if methods else method.upper() in _WRITING_METHODS)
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


def names_program(patterns: Sequence[str], path: str) -> bool:
    program = path.rpartition("/")[2]
    return any(_matches(pattern.removeprefix("!").split()[0], program) for pattern in patterns)


def _decide(patterns: Sequence[str], fits: Callable[[str], bool]) -> bool:
    return next((each[0] != "!" for each in reversed(patterns) if fits(each.removeprefix("!"))), False)


def _matches(pattern: str, text: str) -> bool:
    """Plain string searches: compiling hundreds of patterns would cost the fallback more than the call."""
    text = text.lower()
    plain, starred = _choices(pattern)
    return text in plain or (bool(starred) and any(_fits_stars(pieces, text) for pieces in starred))


def _fits_stars(pieces: list[str], text: str) -> bool:
    if not text.startswith(pieces[0]):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (position := text.find(piece, position)) < 0:
            return False
        position += len(piece)
    return text.endswith(pieces[-1], position)


@functools.cache
def _choices(pattern: str) -> tuple[set[str], list[list[str]]]:
    """Each way to fill in the braces: those with no star, and the others cut at their stars."""
    filled = [""]
    for index, part in enumerate(re.split(r"\{([^{}]*)\}", pattern.lower())):
        filled = [start + end for start in filled for end in (part.split(",") if index % 2 else [part])]
    return {each for each in filled if "*" not in each}, [each.split("*") for each in filled if "*" in each]
