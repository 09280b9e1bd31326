"""The formats of the files that go with a delivery."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from warden.model.event import texts_in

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


def _attached(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _attached(each)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from texts_in(each) if _ATTACHING_KEY.search(key) else _attached(each)
