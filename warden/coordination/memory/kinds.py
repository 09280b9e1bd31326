"""The kinds of memory item. Each has a folder."""

from enum import StrEnum


class Kind(StrEnum):
    DECISION = "decision"
    PREFERENCE = "preference"
    OPEN_LOOP = "open-loop"
    CONFIG = "config"
    FACT = "fact"
    LESSON = "lesson"
