"""What a call would do to a file."""

from enum import Enum, auto
from typing import NamedTuple

from warden.gate.event import Replacement
from warden.gate.shell import Word


class Action(Enum):
    WRITE = auto()  # the file itself, through a link if it is one
    FILL = auto()  # as WRITE, or puts files of unknown names into the folder
    ALTER = auto()  # the file, or everything below the folder
    REMOVE = auto()  # as ALTER, but a link goes and its target stays


class Change(NamedTuple):
    path: Word
    folder: str
    action: Action = Action.WRITE
    content: str | None = None  # with no content and no replacements, the result cannot be seen
    appends: bool = False
    replacements: tuple[Replacement, ...] = ()
    only: tuple[str, ...] = ()  # below a folder, just the files whose name or path fits one of these globs
    certain: bool = True  # False where a program is merely not known to be a reader
