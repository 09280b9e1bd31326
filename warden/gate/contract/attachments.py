"""The formats of the files that go with a delivery."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, pairwise
from typing import Any

_MOST_VALUES = 5000  # of a call's arguments, which may hold millions
_ATTACHING_KEY = re.compile(r"attach|file|path|media|document", re.IGNORECASE)
_BODY_OPTION = re.compile(r"-d|-o|-m|--message|--output|--data.*|--json|--.*(?:body|template).*")


def formats_in_command(words: list[str]) -> frozenset[str]:
    return _formats(_named_files(words))


def formats_in_arguments(arguments: Mapping[str, Any]) -> frozenset[str]:
    return _formats(_attached(arguments))


def _formats(names: Iterable[str]) -> frozenset[str]:
    from warden.gate.contract.pins import format_of  # the English readers, which only a delivery needs

    return frozenset(filter(None, map(format_of, names)))


def _named_files(words: list[str]) -> Iterator[str]:
    """Not a file that only holds the message's body."""
    for before, word in pairwise(words):
        is_body = any(_BODY_OPTION.fullmatch(each[:40]) for each in (before, word.partition("=")[0]))
        if not is_body and "://" not in word and ("=@" in word or " " not in word):
            yield word.partition(";")[0]


def _attached(arguments: Mapping[str, Any]) -> Iterator[str]:
    """Level by level, so that a long list hides nothing that stands beside it."""
    values: list[tuple[Any, bool]] = [(arguments, False)]
    for value, is_attached in values:
        room = max(min(_MOST_VALUES - len(values), _MOST_VALUES // 10), 0)
        if isinstance(value, dict):
            for key, each in islice(value.items(), room):
                values.append((each, is_attached or bool(_ATTACHING_KEY.search(key[:100]))))
        elif isinstance(value, list):
            values += [(each, is_attached) for each in value[:room]]
        elif is_attached and isinstance(value, str):
            yield value[-100:]
