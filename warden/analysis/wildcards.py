"""The pattern language of the ledger and of rules.

A pattern ignores case, and takes `*` and `{a,b}`. In a list the last match decides, and `!` makes an
exception.
"""

import functools
import re
from collections.abc import Callable, Sequence

_KEY_LENGTH = 3


def decide(patterns: Sequence[str], fits: Callable[[str], bool]) -> bool:
    return next((each[0] != "!" for each in reversed(patterns) if fits(each.removeprefix("!"))), False)


def matches(pattern: str, text: str) -> bool:
    """Plain string searches: compiling hundreds of patterns would cost the fallback more than the call."""
    text = text.lower()
    plain, starred = _sorted_choices(pattern)
    return text in plain or (bool(starred) and any(_fits_stars(pieces, text) for pieces in starred))


def choices(pattern: str) -> list[str]:
    """Each way to fill in the braces. Empty ones are text, as in a shell."""
    filled = [""]
    for index, part in enumerate(re.split(r"\{(?! *\})([^{}]*)\}", pattern) if "{" in pattern else [pattern]):
        filled = [start + end for start in filled for end in (part.split(",") if index % 2 else [part])]
    return filled


def key_of(choice: str) -> str:
    """For an index: this is among the `keys_of` any text that the choice matches. It may be empty."""
    first, *rest = choice.lower().split("*")
    if not rest:
        return first
    if len(first) >= _KEY_LENGTH:
        return f"{first[:_KEY_LENGTH]}*"
    return f"*{rest[-1][-_KEY_LENGTH:]}" if len(rest[-1]) >= _KEY_LENGTH else ""


def keys_of(text: str) -> tuple[str, ...]:
    text = text.lower()
    return text, f"{text[:_KEY_LENGTH]}*", f"*{text[-_KEY_LENGTH:]}", ""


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
def _sorted_choices(pattern: str) -> tuple[set[str], list[list[str]]]:
    """Those with no star, and the others cut at their stars."""
    filled = choices(pattern.lower())
    return {each for each in filled if "*" not in each}, [each.split("*") for each in filled if "*" in each]
