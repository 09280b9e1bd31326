"""What a call does."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Effect(StrEnum):
    """In rising order: a whole has the highest effect among its parts."""

    READ = "read"
    UNKNOWN = "unknown"
    WRITE = "write"


class Finding(NamedTuple):
    effect: Effect
    why: str = ""  # completes a sentence that starts with the part: "writes with `-o`"


class CallEffect(NamedTuple):
    effect: Effect
    part: str = ""  # the tool, or the simple command, that decided
    why: str = ""
    # Absolute, with `..` and links resolved, and globs as they are. A NUL stands for what cannot be told.
    paths: tuple[str, ...] = ()


READS = Finding(Effect.READ, "only reads")
_ORDER = list(Effect)


def rank(found: Finding | CallEffect) -> int:
    return _ORDER.index(found.effect)


def highest(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=rank, default=READS)
