"""A hook as it was found, what is wrong with it, and how it stands."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from warden.base.paths import Paths
from warden.harnesses.hook_table import Handler, command_words, runs_launcher
from warden.harnesses.versions import Version

# A key in the handler that stands for a plugin's own code. True if that code means to refuse calls.
REFUSES = "refuses"


class Scope(StrEnum):
    USER = "user"
    PROJECT = "project"
    LOCAL = "local"
    PLUGIN = "plugin"
    MANAGED = "managed"


class State(StrEnum):
    DEAD = "dead"  # it never does its job
    FRAGILE = "fragile"  # it stops doing it in some ordinary circumstance
    UNTESTED = "untested"  # reading finds nothing wrong, and nothing was run
    PROVEN = "proven"


@dataclass(frozen=True)
class Machine:
    """What hooks are judged against."""

    paths: Paths
    environment: Mapping[str, str]  # the user's, as a harness would inherit it
    # A repository is judged for whoever clones it: this machine's home, programs and versions do not count.
    anywhere: bool = False
    # For one pass over files that do not change: many hooks share a command, which is then read once.
    readings: dict[str, Any] | None = field(default=None, compare=False)

    @property
    def search_path(self) -> str:
        return self.environment.get("PATH", os.defpath)


@dataclass(frozen=True)
class Repair:
    """A mechanical change to one file. `repairs.py` makes those that change an entry."""

    file: Path
    edit: Callable[[bytes], bytes] | None = field(default=None, compare=False)  # gets earlier edits' result
    executable: bool = False
    moves_entries: bool = False  # so it comes after the repairs that find an entry by its place


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str  # says what will happen. It quotes no value from a settings file, as it goes into alerts.
    fix: str
    dead: bool = True  # or else fragile
    repair: Repair | None = None
    of_guards: bool = False  # it only keeps a hook from blocking, which is no fault in a logger
    chosen: bool = False  # someone has turned it off in so many words

    def doubted(self, why: str) -> "Fault":
        """As only fragile. The detail still reads like a dead hook's, so `why` is added to it."""
        return replace(self, dead=False, detail=f"{self.detail} {why}") if self.dead else self


@dataclass(frozen=True)
class Hook:
    """One handler. With no event, it stands for a whole file or plugin whose hooks could not be listed."""

    id: str
    harness: str
    scope: Scope
    file: Path
    place: tuple[str | int, ...] = ()  # of the handler in the file
    event: str = ""
    matcher: Any = None
    handler: Handler = field(default_factory=dict)
    group: Mapping[str, Any] = field(default_factory=dict)  # what holds the matcher and the handlers
    site: str = ""  # the id of the harness's home that loads it. Empty for a project's.
    project: Path | None = None
    runs_in: Path | None = None  # its working folder, if that is not the project's
    plugin: str = ""  # as the harness's own commands name it
    plugin_root: Path | None = None
    only_while: str = ""  # such as "the skill deploy is in use"
    version: Version | None = None  # of the harness, if that is known
    variables: Mapping[str, str] = field(default_factory=dict)  # what settings add to its environment
    obstacles: tuple[Fault, ...] = ()  # what keeps its file or its plugin from loading, and lack of trust
    loaded_by: tuple[Path, ...] = ()  # the files that decide that, whether they exist or not

    @property
    def command(self) -> str:
        """For display. Empty for a handler that runs no command."""
        return " ".join(command_words(self.handler))

    @property
    def plugin_id(self) -> str:
        """OpenCode's and Pi's plugins are named by their files, and `guard` is a likely name in both."""
        return (
            f"{self.harness}:{self.plugin}"
            if self.plugin and self.harness in ("opencode", "pi")
            else self.plugin
        )

    @property
    def is_wardens(self) -> bool:
        return runs_launcher(self.handler)


@dataclass(frozen=True)
class Checked:
    hook: Hook
    faults: tuple[Fault, ...] = ()
    is_guard: bool = False  # it means to block something
    depends_on: tuple[Path, ...] = ()  # a change to one of these calls for a new check
    proven: bool = False
    harmful: tuple[Fault, ...] = ()  # those of its faults whose repair would make things worse

    @property
    def state(self) -> State:
        if self.faults:
            return State.DEAD if any(fault.dead for fault in self.faults) else State.FRAGILE
        return State.PROVEN if self.proven else State.UNTESTED


@dataclass
class Found:
    hooks: list[Hook] = field(default_factory=list)
    looked_at: list[Path] = field(default_factory=list)  # files and folders in which a hook could appear
