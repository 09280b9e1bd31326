"""What a harness's `wiring` module provides: where its hooks live, and what makes them live."""

import os
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from rollback.links import real_path
from standing_orders import Document, Finding, Order, Rule, SettingsFile, SettingsFormat
from warden.base.paths import Paths
from warden.model.event import Moment
from warden.model.harness import Harness
from warden.state.installation import AdoptedHook, Installation, Site
from warden.state.own_files import OwnFile


@dataclass(frozen=True)
class WiredFile:
    """A file of the harness in which warden has entries. Install, heal and uninstall all work from this."""

    file: SettingsFile
    rules: Sequence[Rule]
    # Takes out warden's entries. Containers that this leaves empty are dealt with by the caller.
    unwire: Callable[[Document], Document]
    also_watch: Sequence[Path] = ()  # other files that the rules read


@dataclass(frozen=True)
class Place:
    """Where a harness keeps its settings, and its program if that was found."""

    home: Path
    program: Path | None

    @property
    def present(self) -> bool:
        return self.program is not None or self.home.exists()


class Chat(NamedTuple):
    """A chat service for which the harness names no owner."""

    service: str
    senders: Sequence[str]  # who may write there, one of whom is likely to be the owner
    trouble: str  # what comes of that, as the end of a sentence; empty if the harness's guess will do


def program_on_path(harness: Harness, environment: Mapping[str, str]) -> Path | None:
    found = shutil.which(harness.programs[0], path=environment.get("PATH", ""))
    return Path(found).absolute() if found else None


def homes_like(usual: Path, *signs: str) -> list[Path]:
    """The usual home and those named after it, such as ~/.claude-work, if one of these files is in them."""
    found = sorted(usual.parent.glob(f"{usual.name}*"))
    return [home for home in found if any(os.path.exists(home / sign) for sign in signs)]


class Wiring(ABC):
    harness: ClassVar[Harness]
    # True if the harness has profiles of its own, which `places` lists. Otherwise they are guessed by name.
    lists_its_profiles = False

    def __init__(self, site: Site, paths: Paths, adopted: Sequence[AdoptedHook] = ()) -> None:
        self.site, self.paths, self.adopted = site, paths, adopted
        self.home = Path(site.home)
        self.program = Path(site.program) if site.program else None

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        """Where the harness is or would be, its profiles included. The main one comes first."""
        moved = environment.get(cls.harness.home_variable)
        home = paths.expand(moved).absolute() if moved else paths.home / cls.harness.home
        return [Place(home, program_on_path(cls.harness, environment))]

    @abstractmethod
    def files(self) -> list[WiredFile]:
        """The step "present". The main settings file comes first."""

    @abstractmethod
    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        """The files whose change can alter `obstacles`."""

    @abstractmethod
    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        """The step "loadable": what keeps present hooks from running in sessions in these folders."""

    @abstractmethod
    def wired_command(self) -> list[str] | None:
        """The step "answers": what the harness runs before a tool call. None unless it is wired intact."""

    def hook_seconds(self) -> Mapping[Moment, float]:
        """How long the harness waits for warden, where its settings say."""
        return {}

    @abstractmethod
    def is_agent(self, command_line: list[str]) -> bool:
        """Whether a process with this command line is the harness."""

    @abstractmethod
    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        """Why that running agent cannot have the hooks until it is restarted, or None."""

    def lacks_receipt(self, pid: int, command_line: list[str], started: float) -> str | None:
        """As `lacks_hooks`, where warden's plugin leaves proof in each process that has loaded it."""
        return None

    @property
    def is_profile(self) -> bool:
        """True for a home that the user can delete with the harness's command. warden never recreates one."""
        return False

    @property
    def profiles_folder(self) -> Path:
        return self.paths.home

    def profiles(self) -> list[Path]:
        """The homes that the harness has used, wired or not, as far as they can be found."""
        return homes_like(self.paths.home / self.harness.home, *self.harness.profile_signs)

    def selecting(self, home: Path) -> str:
        """What to put before `warden install` for it to find that home, such as `NAME=VALUE `."""
        return f"{self.harness.home_variable}={shlex.quote(str(home))} "

    def settings_file(self, path: Path, format: SettingsFormat) -> SettingsFile:
        return SettingsFile(path, history=self.paths.history_dir, format=format)

    def not_wired(self, homes: Iterable[Path]) -> list[Path]:
        """Those of these homes that the installation lacks. None once warden is uninstalled."""
        installation = Installation.load(self.paths)
        wired = {real_path(site.home) for site in (installation.sites if installation else ())}
        return [home for home in homes if wired and real_path(home) not in wired]

    def own_files(self) -> list[OwnFile]:
        """A plugin or an extension. Written before the settings are wired, and removed after."""
        return []

    def prepare(self) -> None:
        """At install, before the settings are wired: whatever they need besides `own_files`."""
        return

    def clean_up(self) -> None:
        """Undo `prepare`, once the settings are unwired."""
        return

    def more_orders(self) -> list[Order]:
        """Whatever else this harness needs kept true. Their ids start with the site's and a dot."""
        return []

    def chats_without_owner(self, with_guests: Collection[str]) -> list[Chat]:
        """`with_guests` are the services on which someone has been taken for a guest of late."""
        return []

    def workspaces(self) -> list[Path]:
        """Folders that its settings name, in which it keeps instructions and skills as in its home."""
        return []

    def consent_notes(self) -> list[str]:
        """What the user agrees to at install, beyond the changes to files."""
        return []

    def activate(self) -> list[str]:
        """After an install, have a running harness take up the hooks. Returns what the user should know."""
        return []

    def adoptable(self) -> list[AdoptedHook]:
        """The user's own hooks."""
        return []
