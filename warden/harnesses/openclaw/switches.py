"""The settings, commands and variables that turn warden's OpenClaw plugin off.

The plugin's own files lie in warden's state folder, which is protected as a whole.
"""

import functools
import re
from pathlib import Path

from standing_orders.document import ParseError
from standing_orders.json5_syntax import Json5Syntax
from warden.base.paths import Paths
from warden.harnesses.command_line import options
from warden.harnesses.openclaw import config_faults, homes, validation
from warden.harnesses.openclaw.descriptor import HARNESS, VARIABLES
from warden.harnesses.openclaw.includes import Config
from warden.model.off_switches import OffSwitches, SwitchFile

_VALUED_FLAGS = ("--profile", "--log-level", "--container", "-m", "--message")
_OTHER_CONFIG = ("--isolated", "--auth-env-only", "--config")
# A setting that holds, or is part of, the plugin's wiring.
_WIRING = re.compile(r"plugins(\.(enabled|load(\..*)?|entries(\.warden(\..*)?)?))?")
_MOVING_LINE = re.compile(rf"^[ \t]*(?:export[ \t]+)?({'|'.join(VARIABLES)})[ \t]*=.*", re.MULTILINE)


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    root = homes.config_file(home)
    config = (
        SwitchFile(file, True, functools.partial(_objection, paths, home, file))
        for file in config_faults.files_with_a_say(root)
    )
    env_file = SwitchFile(root.with_name(".env"), False, _moves_the_config)
    return OffSwitches.of(HARNESS, functools.partial(_disarming_argument, paths), *config, env_file)


def find_faults(paths: Paths, home: Path, config: Config) -> list[config_faults.Fault]:
    listed = (item for *_, item in config_faults.list_items(config, config_faults.LOAD_KEYS))
    return list(config_faults.find(config, homes.load_path(paths, home, listed)))


def _objection(paths: Paths, home: Path, file: Path, before: str | None, after: str) -> str | None:
    def troubles(text: str) -> list[str]:
        try:
            config = Config(homes.config_file(home), {file: Json5Syntax().decode(text)})
        except ParseError:
            return ["The file would not be valid JSON5."]
        found = [fault.detail for fault in find_faults(paths, home, config)]
        return found + [f"OpenClaw would reject it: {each}" for each in validation.wrong_types(config)]

    already = troubles(before or "{}")
    new = next((each for each in troubles(after) if each not in already), None)
    return new and f"it would stop the guards. {new}"


def _moves_the_config(before: str | None, after: str) -> str | None:
    old = {line[0] for line in _MOVING_LINE.finditer(before or "")}
    new = next((line[1] for line in _MOVING_LINE.finditer(after) if line[0] not in old), None)
    return new and f"{new} would start OpenClaw with another config"


def _disarming_argument(paths: Paths, arguments: list[str]) -> str | None:
    given = list(options(arguments, _VALUED_FLAGS))
    flags = {flag: value for flag, value in given if flag}
    operands = [word for flag, word in given if not flag]
    if "--help" in flags or "--dry-run" in flags:
        return None
    match operands:
        case ["plugins", "disable" | "uninstall" as verb, *ids] if any(map(_may_be_ours, ids)):
            return f"plugins {verb} warden"
        case ["config", "set" | "unset" | "patch" as verb, *rest] if _edits_wiring(verb, rest, flags):
            return f"config {verb} on warden's plugin settings"
        case ["reset" | "uninstall" as verb, *_]:
            return verb
        case ["onboard" | "setup" as verb, *_] if "--reset" in flags:
            return f"{verb} --reset"
        case ["agent" | "gateway" | "tui", *_]:
            profile = flags.get("--profile", "dev" if "--dev" in flags else None)
            if profile is not None and not _is_wired(paths, profile):
                return "a profile that is not wired"
            return next((flag for flag in _OTHER_CONFIG if flag in flags), None)
    return None


def _may_be_ours(word: str) -> bool:
    return config_faults.names_the_plugin(word) or "*" in word  # the gate writes `*` for what it cannot know


def _edits_wiring(verb: str, operands: list[str], flags: dict[str, str]) -> bool:
    if verb == "patch" or any(flag.startswith("--batch") for flag in flags):
        return any("plugins" in word for word in [*operands, *flags.values()])
    key = ".".join(re.findall(r"[\w*-]+", operands[0])) if operands else ""
    values = operands[1:]
    if key.startswith("plugins.deny"):
        return any(config_faults.PLUGIN_ID in value.lower() for value in values)
    if key == "plugins.enabled":
        return verb == "set" and values != ["true"]
    # A new list of load paths is harmless if warden's is still in it.
    keeps_ours = key == "plugins.load.paths" and any("/warden/plugins/" in value for value in values)
    return bool(_WIRING.fullmatch(key)) and not keeps_ours


def _is_wired(paths: Paths, profile: str) -> bool:
    home = homes.profile_home(paths.home, profile)
    return not any(find_faults(paths, home, Config(homes.config_file(home))))
