"""What shell text comes to."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

# Stands in text for a part that only running the command would tell. No real argument can hold a NUL.
UNKNOWN = "\0"

_VERSIONED_NAMES = ("python", "pypy", "pip", "perl", "ruby", "php")
_VERSIONED = re.compile(rf"({'|'.join(_VERSIONED_NAMES)})[\d.]+t?")


class Word(NamedTuple):
    """An argument as the program would get it, except that a glob is left as it is."""

    text: str
    is_glob: bool = False
    sources: tuple["Command", ...] = ()  # whose output the unknown parts are

    @property
    def known(self) -> bool:
        return UNKNOWN not in self.text

    def with_text(self, text: str) -> "Word":
        return Word(text, self.is_glob, self.sources)


class Stream(NamedTuple):
    """Standard input or output."""

    text: str = UNKNOWN
    sources: tuple["Command", ...] = ()


class Redirect(NamedTuple):
    """A file that the shell opens. Copies of descriptors and here-documents are not among them."""

    operator: str  # <, >, >>, or <>
    target: Word
    descriptor: int

    @property
    def writes(self) -> bool:
        return self.operator != "<"


class Command(NamedTuple):
    """A simple command. It has no words where a redirect stands alone or belongs to a group or a loop."""

    words: tuple[Word, ...]
    folder: str  # absolute, unless it starts with UNKNOWN
    environment: Mapping[str, Word]  # what the text itself exports to it or assigns before it
    redirects: tuple[Redirect, ...] = ()
    input: Stream = Stream()
    # True if all it does is to run other commands, which the script lists too: `sudo`, `sh -c`, `xargs`.
    is_wrapper: bool = False

    # Commands share their sources, so to compare or show them in depth would take exponential time.
    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<Command {[word.text for word in self.words]} in {self.folder!r}>"

    @property
    def program(self) -> str:
        return program_name(self.words[0].text) if self.words else ""

    @property
    def arguments(self) -> tuple[Word, ...]:
        return self.words[1:]

    def upstream(self) -> Iterator["Command"]:
        """Every command whose output reaches this one's arguments or input, by however many steps."""
        seen: set[Command] = set()
        pending = [self]
        while pending:
            command = pending.pop()
            for carrier in (command.input.sources, *(word.sources for word in command.words)):
                for source in carrier:
                    if source not in seen:
                        seen.add(source)
                        pending.append(source)
                        yield source


class Script(NamedTuple):
    commands: tuple[Command, ...]  # in the order in which they would start, on every branch
    # False if the grammar rejected any of the text. The commands are then a best effort, and may repeat.
    clean: bool
    # The words in the values of its variables. On another branch, a variable may hold something else.
    assigned: frozenset[str] = frozenset()
    captured: frozenset[Command] = frozenset()  # those whose output a substitution takes


def program_name(path: str) -> str:
    """`python` for /usr/bin/python3.12."""
    name = path.rpartition("/")[2]
    versioned = name.startswith(_VERSIONED_NAMES) and _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name
