"""What a call would do to a file, and what the gate says when it objects."""

from dataclasses import dataclass
from enum import Enum, auto

from warden.gate.event import Replacement
from warden.gate.shell import UNKNOWN, Word

_LONGEST_QUOTE = 200


class Action(Enum):
    WRITE = auto()  # the file itself, through a link if it is one
    FILL = auto()  # as WRITE, or puts files of unknown names into the folder
    ALTER = auto()  # the file, or everything below the folder
    REMOVE = auto()  # as ALTER, but a link goes and its target stays


@dataclass(frozen=True, slots=True)
class Change:
    path: Word
    folder: str
    action: Action = Action.WRITE
    content: str | None = None  # with no content and no replacements, the result cannot be seen
    appends: bool = False
    replacements: tuple[Replacement, ...] = ()
    only: tuple[str, ...] = ()  # below a folder, just the files whose name or path fits one of these globs
    certain: bool = True  # False where a program is merely not known to be a reader


@dataclass(frozen=True)
class Refusal:
    what: str  # completes "warden refused ...", with the cause
    instead: str = ""  # what the agent can do

    @property
    def reason(self) -> str:
        way_out = f"{self.instead}, or the" if self.instead else "If that is wanted, the"
        return f"warden refused {self.what}. {way_out} user can do it in their own terminal."


def quoted(text: str) -> str:
    """The agent's own text, made fit for one line of a terminal or a prompt."""
    shown = text[:_LONGEST_QUOTE].replace(UNKNOWN, "*").replace("`", "'")
    return "`" + "".join(character if character.isprintable() else "?" for character in shown) + "`"
