"""What reading finds, in the same terms for every language."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from warden.analysis.shell import UNKNOWN

# Folders that a path can start from, but that have no one value.
WORKING, PROJECT, HOME = (f"{UNKNOWN}{name}{UNKNOWN}" for name in ("working", "project", "home"))


class Exit(NamedTuple):
    status: int | None  # None if it is computed
    line: int
    context: str  # the test and the statements that lead up to it, with their comments
    on_error: bool = False  # it is in an exception's handler
    lost: str = ""  # what keeps the status from reaching the harness


@dataclass
class Source:
    """One script, or the command itself."""

    language: str
    file: Path | None = None
    code: str = ""  # without comments
    exits: list[Exit] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)  # read from the environment
    reads_input: bool = False
    expects_argument: bool = False  # it takes the call from an argument, and is given none
    imports: list[Path] = field(default_factory=list)
    needs: list[Path] = field(default_factory=list)  # what it must load before it does any work
    opaque: bool = False  # it leans on code that was not read, which may answer in its place
    crash: str = ""  # why it fails as soon as it starts; completes "The script ..."
    idle: bool = False  # it defines functions, and calls none
    bash_only: str = ""  # syntax that it uses, though plain sh runs it
    chatter: bool = False  # it always prints plain text first
    certain: bool = True  # it runs whenever the hook gets that far
    vital: bool = True  # the hook's work is done in it, and it is not just one step of a script
    imported: bool = False  # other hooks may share it, and this one may use only a part

    @property
    def name(self) -> str:
        return str(self.file or "the command")

    def at(self, exit: Exit) -> str:
        return f"in line {exit.line} of {self.file}" if self.file else "in the command"


class Start(NamedTuple):
    """A program or a script that the shell starts."""

    path: str  # a bare name is looked up. It may begin with WORKING, PROJECT or HOME.
    interpreter: str  # empty if it is executed
    caller: Source
    certain: bool  # no test or fallback allows for its absence
    spelled: str = ""  # the word as the shell expands it
    later_words: tuple[str, ...] = ()
    gets_payload: bool = False
    refuses_on_failure: bool = False  # as in `guard || exit 2`
    is_needed: bool = False  # if it fails, its caller ends before it has done any work


@dataclass
class Reading:
    sources: list[Source] = field(default_factory=list)
    starts: list[Start] = field(default_factory=list)
    unquoted: set[str] = field(default_factory=set)  # variables that the command leaves to be split
    starved: list[str] = field(default_factory=list)  # code that reads standard input when nothing is left
    sets_path: bool = False
    runs_checks: bool = False  # it runs a linter, a compiler or tests

    @property
    def code(self) -> str:
        return "\n".join(source.code for source in self.sources)

    @property
    def opaque(self) -> bool:
        return any(source.opaque for source in self.sources)

    @property
    def exits(self) -> list[tuple[Source, Exit]]:
        return [(source, exit) for source in self.sources for exit in source.exits]
