"""What a harness's `managed` module provides: its hooks in a file of root's, for every account."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from rollback import durable
from standing_orders import CannotHeal, Document, Finding, Rule, SettingsFile, SettingsFormat
from warden.base import root_only
from warden.base.paths import Paths
from warden.harnesses.base_wiring import Place, WiredFile, Wiring
from warden.harnesses.hook_table import runs_launcher
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.own_entries import OwnEntriesRule, shell_entries
from warden.model.event import Moment
from warden.state.installation import AdoptedHook, Site

DROP_IN = "50-warden.json"
FILE_MODE, FOLDER_MODE = 0o644, 0o755


class RootsFile(SettingsFile):
    """Every account must be able to read it, and root must not write where a user's link leads."""

    def __init__(self, path: Path, paths: Paths, format: SettingsFormat) -> None:
        super().__init__(path, history=paths.history_dir, format=format)
        self._top = paths.system_root

    def rewrite(self, change: Callable[[bytes | None], bytes | None]) -> None:
        if fault := root_only.fault(self.path if self.path.is_symlink() else self.path.parent, self._top):
            raise CannotHeal(f"{fault}, so {self.path} was left as it is.")
        durable.make_folder(self.path.parent, FOLDER_MODE)
        super().rewrite(change)

    def _safe_mode(self, target: Path, before: bytes | None) -> int:
        return FILE_MODE


class ManagedWiring(Wiring):
    hooks_format, file_kind = HookTableFormat, RootsFile

    def __init__(self, site: Site, paths: Paths, adopted: Sequence[AdoptedHook] = ()) -> None:
        super().__init__(site, paths)
        self.hooks = self.file_kind(self.hooks_file(paths), paths, self.hooks_format(runs_launcher))
        self.own = self.entries()

    @classmethod
    @abstractmethod
    def hooks_file(cls, paths: Paths) -> Path: ...

    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        return [Place(cls.hooks_file(paths).parent, None)]

    def entries(self) -> OwnEntriesRule:
        return shell_entries(self.harness, managed=self.paths.launcher)

    def rules(self) -> list[Rule]:
        return [self.own]

    def unwire(self, document: Document) -> Document:
        return self.own.unwire(document)

    def files(self) -> list[WiredFile]:
        return [WiredFile(self.hooks, self.rules(), self.unwire)]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return [self.hooks.path]

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return []

    def limits(self) -> list[str]:
        """How an account can still get a call past the hook, and what the administrator can do about it."""
        return [f"In {self.harness.title}, a user's own hooks run too, and may be able to rewrite a call."]

    def rewriting(self, remedy: str) -> str:
        title = self.harness.title
        return f"In {title}, a user's own hook can rewrite a call after warden has judged it. {remedy}"

    def wired_command(self) -> list[str] | None:
        return self.own.command_in(self.hooks, self.harness.events[Moment.BEFORE_TOOL])

    def hook_seconds(self) -> dict[Moment, float]:
        return self.own.seconds_in(self.hooks, self.harness)

    def is_agent(self, command_line: list[str]) -> bool:
        """Root does not look into other accounts' processes."""
        return False

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        return None
