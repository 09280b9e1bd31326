"""Bounds on the work that one text can cause, each well above real use."""

from typing import Self

MAX_LENGTH = 1_000_000
MAX_DEPTH = 50
MAX_PIPES = 2_000
MAX_STEPS = 50_000
MAX_PARSE_SECONDS = 1.0

_CHARACTERS_PER_STEP = 200


class LimitError(Exception):
    """The message names the limit, and completes the sentence "The command ..."."""


class Budget:
    """Counts the work done so far. As a context manager, it is one level of nesting."""

    def __init__(self) -> None:
        self.steps = 0.0
        self._depth = 0

    def spend(self, steps: float = 1, characters: int = 0) -> None:
        self.steps += steps + characters / _CHARACTERS_PER_STEP
        if self.steps > MAX_STEPS:
            raise LimitError(f"expands past the limit of {MAX_STEPS:,} words and commands")

    def __enter__(self) -> Self:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise LimitError(f"is nested past the limit of {MAX_DEPTH} levels")
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
