"""Where Qwen Code's hooks live: the user's settings.json."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from standing_orders import Finding
from standing_orders.json5_document import JsoncDocument
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.hook_table_format import HookTableFormat
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.harnesses.qwen import loadability, switches
from warden.harnesses.qwen.descriptor import HARNESS
from warden.launcher.script import mentions_launcher


class QwenSettings(HookTableFormat):
    syntax = JsoncDocument


class QwenWiring(HookTableWiring):
    harness, hooks_format = HARNESS, QwenSettings

    def files(self) -> list[WiredFile]:
        return [self.wired_hooks(NoOffSwitch(switches.in_settings))]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        found = (loadability.files(self.paths, self.home, folder) for folder in (None, *folders))
        return list(dict.fromkeys(file for files in found for file in files))

    def obstacles(self, folders: Sequence[Path]) -> Iterator[Finding]:
        found = (loadability.switched_off(self.paths, self.home, folder) for folder in (None, *folders))
        for what, file in dict.fromkeys(switch for each in found for switch in each):
            detail = f"{what} in {file} turns warden's hooks off."
            yield Finding(f"off-switch:{file}", detail, f"Remove it from {file}, then restart Qwen Code.")
        for file in switches.home_env_files(self.paths):
            moved = switches.home_in(_text(file))
            if moved and not mentions_launcher(_text(self.paths.expand(moved) / HARNESS.hooks_file)):
                detail = f"{HARNESS.home_variable} in {file} moves Qwen Code to a folder that is not wired."
                remedy = "Remove it, or run `warden install --harness qwen` with that variable set."
                yield Finding(f"moved-home:{file}", detail, remedy)


def _text(file: Path) -> str:
    with contextlib.suppress(OSError, ValueError):
        if file.is_file():  # and not a password manager's pipe
            return file.read_text(encoding="utf-8", errors="replace")
    return ""


WIRING = QwenWiring
