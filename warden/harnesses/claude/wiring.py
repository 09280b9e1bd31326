"""Where Claude Code's hooks live: the user's settings.json."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

from standing_orders import Finding
from standing_orders.document import JsonPath
from warden.harnesses import lock_folder
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.claude import entries, loadability, program, switches
from warden.harnesses.claude.adopted_plugins import AdoptedPlugins
from warden.harnesses.claude.descriptor import HARNESS
from warden.harnesses.command_line import arguments_of
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.own_entries import OwnEntriesRule


class ClaudeSettings(HookTableFormat):
    def indivisible(self, path: JsonPath) -> bool:
        # One provider's address with another's token would send that token to a stranger.
        return tuple(path) == ("env",)

    def lock(self, path: Path) -> contextlib.AbstractContextManager[object]:
        return lock_folder.locked(path)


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
