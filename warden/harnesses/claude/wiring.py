"""Where Claude Code's hooks live: the user's settings.json."""

import contextlib
import functools
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from standing_orders import Finding
from standing_orders.document import JsonPath
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.claude import entries, loadability, program, switches
from warden.harnesses.claude.adopted_plugins import AdoptedPlugins
from warden.harnesses.claude.descriptor import HARNESS
from warden.harnesses.command_line import arguments_of
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.own_entries import OwnEntriesRule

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


class ClaudeWiring(HookTableWiring):
    harness, hooks_format = HARNESS, ClaudeSettings

    def entry_rules(self) -> tuple[OwnEntriesRule, OwnEntriesRule]:
        former = functools.partial(entries.former_handler_for, self.paths.launcher)
        return entries.OwnEntries(), entries.OwnEntries(former)

    def files(self) -> list[WiredFile]:
        return [
            self.wired_hooks(NoOffSwitch(switches.user_switches), AdoptedPlugins(self.home, self.adopted))
        ]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return [*loadability.files(self.paths, self.home, folders), *filter(None, [self.program])]

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        version = program.installed_version(self.program) if self.program else None
        too_old = program.findings(self.program)
        return [*too_old, *loadability.findings(self.paths, self.home, folders, version)]

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        if started < self.hooks.history.notes().get("folder_remade_at", 0):
            return f"{self.home} was removed under it, so it no longer sees its settings change"
        return program.cannot_have_hooks(arguments_of(HARNESS.process, command_line) or [], folder)


WIRING = ClaudeWiring
