"""The settings, flags and variables that turn Qwen Code's hooks off."""

import re
from pathlib import Path

from standing_orders.document import JsonPath, lookup
from warden.base.paths import Paths
from warden.harnesses.command_line import options
from warden.harnesses.qwen.descriptor import DISABLE_ALL, HARNESS, MODE_VARIABLES, SANDBOX
from warden.harnesses.settings_text import Settings
from warden.harnesses.switch_edits import guarded
from warden.model.off_switches import OffSwitches, SwitchFile

PROJECT_FILE = Path(".qwen", HARNESS.hooks_file)
ENV_FILES = (Path(".qwen/.env"), Path(".env"))  # in the order in which it looks
SANDBOXED = ("tools", SANDBOX)  # in its own sandbox for commands it runs no hooks

_TRUE = ("1", "true", "yes", "on")
_ASSIGNMENT = re.compile(
    rf"""^[ \t]*(?:export[ \t]+)?({"|".join(MODE_VARIABLES)})[ \t]*(?:=|:[ \t])[ \t"'`]*(\w*)""", re.MULTILINE
)
_HOME_ASSIGNMENT = re.compile(
    rf"""^[ \t]*(?:export[ \t]+)?{HARNESS.home_variable}[ \t]*(?:=|:[ \t])[ \t"'`]*([^"'`#\r\n]*)""",
    re.MULTILINE,
)


def system_files(paths: Paths, name: str = HARNESS.hooks_file) -> list[Path]:
    """Linux's and macOS's."""
    folders = ("etc/qwen-code", "Library/Application Support/QwenCode")
    return [paths.system_root / folder / name for folder in folders]


def layers(paths: Paths, home: Path, *projects: Path) -> list[Path]:
    """The settings files. A later one overrides an earlier."""
    defaults = system_files(paths, "system-defaults.json")
    return [*defaults, home / HARNESS.hooks_file, *projects, *system_files(paths)]


def in_settings(settings: Settings) -> list[JsonPath]:
    modes = [("env", name) for name in MODE_VARIABLES]
    found: list[JsonPath] = [path for path in modes if str(lookup(settings, path)).strip().lower() in _TRUE]
    return [(DISABLE_ALL,), *found] if settings.get(DISABLE_ALL) else found


def in_env_file(text: str) -> list[str]:
    """Only these variables are read. The file's other lines hold keys."""
    values = dict(_ASSIGNMENT.findall(text.removeprefix("\ufeff")))
    return [name for name, value in values.items() if value.lower() in _TRUE]


def home_env_files(paths: Paths) -> list[Path]:
    """The only two that can move Qwen Code's folder."""
    return [paths.home / name for name in ENV_FILES]


def home_in(text: str) -> str:
    """The folder that such a file names, if any."""
    return ["", *_HOME_ASSIGNMENT.findall(text.removeprefix("\ufeff"))][-1].strip()


def disarming_argument(arguments: list[str]) -> str | None:
    flags = (flag for flag, value in options(arguments) if value != "false")
    return next((flag for flag in flags if flag in ("--bare", "--safe-mode", "--safeMode")), None)


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    def find(settings: Settings) -> list[JsonPath]:
        return [*in_settings(settings), *[SANDBOXED] * bool(lookup(settings, SANDBOXED))]

    own = home / HARNESS.hooks_file
    return OffSwitches.of(
        HARNESS,
        disarming_argument,
        *(guarded(file, find, holds_wiring=file == own) for file in layers(paths, home, PROJECT_FILE)),
        SwitchFile(Path(".env"), False, _env_objection),
        *(SwitchFile(file, False, _home_objection) for file in home_env_files(paths)),
    )


def _home_objection(before: str | None, after: str) -> str | None:
    if home_in(after) not in ("", home_in(before or "")):
        return f"it sets {HARNESS.home_variable}, which can turn Qwen Code's hooks off"
    return _env_objection(before, after)


def _env_objection(before: str | None, after: str) -> str | None:
    added = [name for name in in_env_file(after) if name not in in_env_file(before or "")]
    return f"it sets {added[0]}, which turns Qwen Code's hooks off" if added else None
