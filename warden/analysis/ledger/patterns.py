"""The three kinds of pattern that say what delivering looks like, in the language of `wildcards`."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from warden.analysis.subcommands import LOOKING
from warden.analysis.wildcards import decide, matches

_WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE")
_NO_DELIVERY = re.compile(
    "get|list|search|read|fetch|find|query|retrieve|view|inspect|check|describe|download|details|cancel|delete"
    "|(?:contact|label|filter|folder|sender)s?"
)
_PREPOSITIONS = ("to", "from", "with", "by", "in", "for", "as")
_REHEARSALS = frozenset({"--help", "-h", "--version", "--dry", "--dryrun", "--dry-run", "--dry-run=true"})
# Their values are no subcommands, as in `vercel --cwd build`.
_WITH_VALUE = frozenset({"--cwd", "--dir", "--name", "--project", "--scope", "-S", "--target", "--token"})
# Nor are theirs, as in `git stash push -m heroku`, but a pattern can name them after their option.
_WITH_TEXT = frozenset(
    {"-m", "--message", "--subject", "--title", "--summary", "--description", "--body", "--text", "--label"}
    | {"--query", "--search", "--team", "-A", "--local-config"}
)


def call(patterns: Sequence[str], name: str) -> bool:
    """A name such as `get_deployment`, `create_label` or `create_draft` never delivers."""
    if not decide(patterns, lambda pattern: matches(pattern, name)):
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
    latest = next((at for at in readings[-1] if arguments[at] in LOOKING), len(arguments))
    delivers = False
    for pattern in patterns:
        first, *rest = pattern.removeprefix("!").split()
        start = _start(rest, arguments, readings) if matches(first, program) else None
        if start is not None and pattern[0] != "!":
            delivers |= start <= latest
        elif start is not None:
            delivers = False
            latest = min(latest, start) if rest and not arguments[start].startswith("-") else latest
    return delivers


def _may_open(pattern: str, arguments: Sequence[str]) -> bool:
    """A quick look that settles most calls, such as every `git` that pushes nothing."""
    wanted = pattern.split()[1:2]
    return pattern[0] != "!" and (not wanted or any(matches(wanted[0], word) for word in arguments))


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
    openings = {word for word in set(arguments) if matches(wanted[0], word)}
    starts = (
        places[first]
        for places in readings
        for first in range(len(places) - len(wanted) + 1)
        if arguments[places[first]] in openings
        and not _is_text(arguments, places[first])
        and all(matches(word, arguments[places[first + step]]) for step, word in enumerate(wanted))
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
            matches(wanted_host, host)
            and (not slash or matches(wanted_path, path.rstrip("/")))
            and (matches(methods, method) if methods else method.upper() in _WRITING_METHODS)
            and word.lower() in body.lower()
        )

    return decide(patterns, fits)


def split_request(pattern: str) -> tuple[str, str, str]:
    """The method, the place and the word. A ValueError if there are more parts."""
    parts = pattern.split()
    if not (len(parts) > 1 and (parts[0].isupper() or parts[0] == "*")):
        parts.insert(0, "")
    methods, place, word = parts if len(parts) > 2 else (*parts, "")
    return methods, place, word


def names_program(patterns: Sequence[str], path: str) -> bool:
    program = path.rpartition("/")[2]
    return any(matches(pattern.removeprefix("!").split()[0], program) for pattern in patterns)
