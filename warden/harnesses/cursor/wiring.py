"""Where Cursor's hooks live: the user's hooks.json, which it reads again when it is saved."""

from collections.abc import Sequence
from pathlib import Path

from standing_orders import Finding
from standing_orders.json5_document import JsoncDocument
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.cursor.descriptor import HARNESS
from warden.harnesses.flat_table import FlatTable, FlatTableWiring


class CursorHooks(FlatTable):
    syntax = JsoncDocument


class CursorWiring(FlatTableWiring):
    harness, hooks_format = HARNESS, CursorHooks

    def files(self) -> list[WiredFile]:
        return [self.wired_hooks()]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return []

    def obstacles(self, folders: Sequence[Path]) -> list[Finding]:
        return []

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        return None

    def consent_notes(self) -> list[str]:
        return ["warden is untested on Cursor. If it refuses every call there, run `warden uninstall`."]


WIRING = CursorWiring
