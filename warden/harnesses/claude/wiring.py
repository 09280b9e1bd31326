"""Where Claude Code's hooks live: the user's settings.json."""

import contextlib
import functools
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from standing_orders import Finding, Rule, SettingsFile
from standing_orders.document import JsonPath
from warden.base.paths import Paths
from warden.harnesses import adoption
from warden.harnesses.base_wiring import Place, WiredFile, Wiring, assignment, homes_like, program_on_path
from warden.harnesses.claude import entries, loadability, program, switches
from warden.harnesses.former_entries import EitherForm
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.table_format import HookTableFormat
from warden.state.installation import AdoptedHook

_LOCK_WAIT_SECONDS = 0.2


class ClaudeSettings(HookTableFormat):
    def indivisible(self, path: JsonPath) -> bool:
        # One provider's address with another's token would send that token to a stranger.
        return tuple(path) == ("env",)

    @contextlib.contextmanager
    def lock(self, path: Path) -> Iterator[None]:
        """Claude Code's own lock is a folder. Like Claude Code, write anyway after a short wait."""
        folder = path.with_name(f"{path.name}.lock")
        held = _make_lock_folder(folder)
        try:
            yield
        finally:
            if held:
                with contextlib.suppress(OSError):
                    folder.rmdir()


def _make_lock_folder(folder: Path) -> bool:
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            folder.mkdir()
        except FileExistsError:
            with contextlib.suppress(OSError):
                # From when it was taken, or one that was left behind would delay every heal anew.
                if time.time() - folder.stat().st_mtime > _LOCK_WAIT_SECONDS:
                    return False
            time.sleep(0.002)
        except OSError:
            return False
        else:
            return True
    return False


class ClaudeWiring(Wiring):
    @classmethod
    def places(cls, paths: Paths, environment: Mapping[str, str]) -> list[Place]:
        moved = environment.get(switches.CONFIG_DIR)
        home = paths.expand(moved).absolute() if moved else paths.home / ".claude"
        return [Place(home, program_on_path("claude", environment))]

    def profiles(self) -> list[Path]:
        return homes_like(self.paths.home / ".claude", ".claude.json", "projects")

    def selecting(self, home: Path) -> str:
        return assignment(switches.CONFIG_DIR, home)

    def files(self) -> list[WiredFile]:
        own, adopted = self._own_entries(), adoption.AdoptedHooks(tuple(self.adopted))
        rules: list[Rule] = [adopted, own, NoOffSwitch(switches.user_switches)]
        return [WiredFile(self._settings(), rules, own.unwire)]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return [*loadability.files(self.paths, self.home, folders), *filter(None, [self.program])]

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        version = program.installed_version(self.program) if self.program else None
        too_old = program.findings(self.program)
        return [*too_old, *loadability.findings(self.paths, self.home, folders, version)]

    def wired_command(self) -> list[str] | None:
        return self._own_entries().command("PreToolUse")

    def is_agent(self, command_line: list[str]) -> bool:
        return program.arguments_of(command_line) is not None

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        if started < self._settings().history.notes().get("folder_remade_at", 0):
            return f"{self.home} was removed under it, so it no longer sees its settings change"
        return program.cannot_have_hooks(program.arguments_of(command_line) or [], folder)

    def adoptable(self) -> list[AdoptedHook]:
        return adoption.adoptable(self.site.id, self._settings().read().value, entries.is_ours)

    def _own_entries(self) -> EitherForm:
        former = entries.OwnEntries(functools.partial(entries.former_handler_for, self.paths.launcher))
        return EitherForm(self._settings(), entries.OwnEntries(), former)

    def _settings(self) -> SettingsFile:
        return self.settings_file(self.home / "settings.json", ClaudeSettings(entries.is_ours))


WIRING = ClaudeWiring
