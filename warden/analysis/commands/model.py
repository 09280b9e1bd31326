"""What a call does."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from warden.analysis.shell import UNKNOWN, Word
from warden.model.event import Replacement

_NO_FILE = re.compile(rf"/dev/(?:null|zero|stdin|stdout|stderr|tty|fd/(?:\d+|{UNKNOWN}))")


class Effect(StrEnum):
    """In rising order: a whole has the highest effect among its parts."""

    READ = "read"
    UNKNOWN = "unknown"
    WRITE = "write"


class Reason(NamedTuple):
    """An effect, and why something has it."""

    effect: Effect
    why: str = ""  # completes a sentence that starts with the command: "writes a file with `-o`"
    names_file: bool = False  # True if it concerns one known file, and so casts no doubt on the others


class Action(Enum):
    READ = auto()  # the file's contents, or those of the files below the folder
    WRITE = auto()  # the file itself, through a link if it is one
    FILL = auto()  # as WRITE, or puts files of unknown names into the folder
    ALTER = auto()  # the file, or everything below the folder
    REMOVE = auto()  # as ALTER, but a link goes and its target stays
    RECORD = auto()  # changes the repository that the folder is in, and none of the working files


class Access(NamedTuple):
    """What a call would do to one path."""

    path: Word
    folder: str
    action: Action = Action.WRITE
    content: str | None = None  # with no content and no replacements, the result cannot be seen
    appends: bool = False
    replacements: tuple[Replacement, ...] = ()
    only: tuple[str, ...] = ()  # below a folder, just the files whose name or path fits one of these globs
    certain: bool = True  # False where a program is merely not known to leave the path alone
    link_to: str | None = None  # if the path becomes a symbolic link

    @property
    def changes_files(self) -> bool:
        return self.action not in (Action.READ, Action.RECORD)


class Request(NamedTuple):
    """Mail has the method SMTP, and a connection such as ssh's has CONNECT."""

    method: str
    url: str
    body: str = ""

    @property
    def host(self) -> str:
        authority = re.split(r"[/?#]", self.url.split("://", 1)[-1], maxsplit=1)[0]
        return re.sub(r":[^:\]]*$", "", authority.rpartition("@")[2]).strip("[].").lower()


class Elsewhere(NamedTuple):
    """A command that is run on another host or in a container."""

    words: list[Word]


Fact = Reason | Access | Request | Elsewhere
Facts = Iterator[Fact]

READS = Reason(Effect.READ, "only reads")
NOT_KNOWN = Reason(Effect.UNKNOWN, "is not known to only read")
_RANKS = {effect: rank for rank, effect in enumerate(Effect)}


def highest(reasons: Iterable[Reason]) -> Reason:
    return max(reasons, key=lambda reason: _RANKS[reason.effect], default=READS)


def is_file(word: Word) -> bool:
    """False for /dev/null, the standard streams and a process substitution."""
    return not _NO_FILE.fullmatch(word.text)
