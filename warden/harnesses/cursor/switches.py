"""No setting is known that turns Cursor's hooks off. Only warden's entries need guarding."""

from pathlib import Path

from warden.base.paths import Paths
from warden.harnesses.cursor.descriptor import HARNESS
from warden.harnesses.switch_edits import guarded
from warden.model.off_switches import OffSwitches


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    hooks = guarded(home / HARNESS.hooks_file, lambda _: [], holds_wiring=True)
    return OffSwitches.of(HARNESS, lambda _: None, hooks)
