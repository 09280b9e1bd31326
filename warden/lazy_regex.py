"""Patterns that are compiled on first use: the hook's fallback starts afresh for each call, and needs few."""

import re
from typing import Any, AnyStr, cast


class _Pattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, found)  # so that only the first use comes here
        return found


def compile(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Call the result's own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Pattern(source, flags))
