"""Claude Code's hooks for every account: a drop-in among the managed settings."""

import functools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from standing_orders import Finding
from warden.base.paths import Paths
from warden.harnesses.claude import entries, loadability, managed_settings, switches
from warden.harnesses.claude.descriptor import HARNESS
from warden.harnesses.managed_wiring import DROP_IN, ManagedWiring
from warden.harnesses.own_entries import OwnEntriesRule


class ManagedClaude(ManagedWiring):
    harness = HARNESS

    @classmethod
    def hooks_file(cls, paths: Paths) -> Path:
        return switches.managed_folders(paths)[sys.platform == "darwin"] / switches.DROP_INS / DROP_IN

    def entries(self) -> OwnEntriesRule:
        return entries.OwnEntries(functools.partial(entries.handler_for, managed=self.paths.launcher))

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return [self.home, *managed_settings.files(self.paths)]

    def obstacles(self, folders: Sequence[Path]) -> Iterator[Finding]:
        layers, broken = managed_settings.layers(self.paths)
        for each in broken:
            yield Finding(each.cause, f"{each.detail}.", "An administrator has to mend it.", each.warning)
        for key, file in loadability.policy_files(layers).items():
            if key == switches.DISABLE_ALL:
                detail = f"{key} in {file} turns off every hook, warden's managed ones too."
                yield Finding("managed-switch", detail, "An administrator has to remove it.")
        if self.hooks.path not in layers and (
            profile := next((f for f in layers if f.suffix == ".plist"), None)
        ):
            detail = f"{profile} replaces the managed files, so Claude Code does not read warden's."
            yield Finding("replaced", detail, 'Set managedSourcesBehavior to "merge" in that profile.')

    def limits(self) -> list[str]:
        if loadability.policy_files(managed_settings.layers(self.paths)[0]):
            return []
        return [self.rewriting(f'`{{"allowManagedHooksOnly": true}}` in a file in {self.home} ends that.')]


WIRING = ManagedClaude
