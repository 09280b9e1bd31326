"""Where Copilot CLI's hooks live: a file of warden's own among the user's hook files."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rollback import durable
from standing_orders import Finding
from standing_orders.json5_document import JsoncDocument
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.copilot import switches
from warden.harnesses.copilot.descriptor import DISABLE_ALL, HARNESS
from warden.harnesses.flat_table import FlatTable, FlatTableWiring
from warden.harnesses.hook_table import entries, runs_launcher
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.settings_text import read
from warden.state.installation import AdoptedHook


class HookFile(FlatTable):
    refuses_bom = HARNESS.title


class CopilotWiring(FlatTableWiring):
    harness, hooks_format = HARNESS, HookFile

    def files(self) -> list[WiredFile]:
        return [self.wired_hooks(NoOffSwitch(switches.in_settings))]

    def clean_up(self) -> None:
        if self.hooks.path.exists() and not self.hooks.format.theirs(self.hooks.read()):
            durable.remove(self.hooks.path)  # another machine made it, so unwiring only emptied it

    def adoptable(self) -> list[AdoptedHook]:
        """The user's hooks are in other files, which warden watches and does not edit."""
        return []

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        projects = dict.fromkeys(each for folder in folders for each in (folder, repository_of(folder)))
        return [project / name for project in projects for name in switches.PROJECT_FILES]

    def obstacles(self, folders: Sequence[Path]) -> Iterator[Finding]:
        """A folder counts though it may not be trusted, since a flag or a variable can trust it."""
        for file in self.bearing_on_loading(folders):
            settings = read(file, JsoncDocument)
            if switches.in_settings(settings):
                detail = f"{DISABLE_ALL} in {file} turns warden's hooks off in Copilot CLI."
                yield Finding(f"off-switch:{file}", detail, "Remove it, then restart Copilot CLI.")
            elif any(
                runs_launcher(each.handler) and str(each.handler.get("command")).endswith("nohup")
                for each in entries(settings)
            ):
                detail = f"Copilot CLI runs an older warden's hooks in {file}, and they refuse every call."
                remedy = "Run `warden install`. If that file is a project's, remove those entries."
                yield Finding(f"former-entries:{file}", detail, remedy)


def repository_of(folder: Path) -> Path:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), folder)


WIRING = CopilotWiring
