"""The settings and variables that turn Copilot CLI's hooks off."""

from pathlib import Path

from standing_orders.document import JsonPath
from warden.base.paths import Paths
from warden.harnesses.copilot.descriptor import DISABLE_ALL, HARNESS
from warden.harnesses.settings_text import Settings
from warden.harnesses.switch_edits import guarded
from warden.model.off_switches import OffSwitches, SwitchFile

SETTINGS_FILE = "settings.json"
_NAMES = (SETTINGS_FILE, "settings.local.json")
OWN_PROJECT_FILES = [Path(".github/copilot", name) for name in _NAMES]
CLAUDES_PROJECT_FILES = [Path(".claude", name) for name in _NAMES]
PROJECT_FILES = [*OWN_PROJECT_FILES, *CLAUDES_PROJECT_FILES]


def in_settings(settings: Settings) -> list[JsonPath]:
    return [(DISABLE_ALL,)] if settings.get(DISABLE_ALL) is True else []


def disarming_argument(arguments: list[str]) -> str | None:
    """Earlier releases name another home by this flag."""
    return "--config-dir" if any(word.partition("=")[0] == "--config-dir" for word in arguments) else None


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    return OffSwitches.of(
        HARNESS,
        disarming_argument,
        SwitchFile(home / HARNESS.hooks_file, True, lambda *_: "it holds warden's hooks"),
        *(guarded(file, in_settings) for file in (home / SETTINGS_FILE, *PROJECT_FILES)),
    )
