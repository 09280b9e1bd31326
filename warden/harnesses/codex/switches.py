"""The settings, flags and variables that turn Codex's hooks off."""

import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from standing_orders import JsonDocument, ParseError
from standing_orders.document import lookup, show_path
from warden.base.paths import Paths
from warden.harnesses import moved_home, versions
from warden.harnesses.codex import PROGRAMS
from warden.harnesses.codex.validation import TESTED, rejections
from warden.harnesses.hook_table import entries, runs_launcher
from warden.model.off_switches import OffSwitches, SwitchFile

HOME_VARIABLE = "CODEX_HOME"
HOOKS_FILE = "hooks.json"
CONFIG_FILE = "config.toml"
ENV_FILE = ".env"
PROFILE_FILES = "*.config.toml"
PROJECT_FILE = Path(".codex", CONFIG_FILE)
MANAGED_ONLY = "allow_managed_hooks_only"

_FEATURES = ("hooks", "codex_hooks")  # the first wins over the second, its old name
_TAKES_A_VALUE = ("-c", "--config", "--disable", "--enable", "-m", "--model", "-p", "--profile", "-C", "--cd")
_OVERRIDE = re.compile(
    r"(?:features|hooks)\b.*\b(?:(?:codex_)?hooks|enabled)\W*=\W*false|hooks\.state\b", re.S
)

Settings = dict[str, Any]


def system_files(paths: Paths) -> tuple[Path, Path, Path]:
    """The defaults, the settings that override the user's, and the requirements that override all."""
    folder = paths.system_root / "etc/codex"
    return folder / CONFIG_FILE, folder / "managed_config.toml", folder / "requirements.toml"


def feature(settings: Settings) -> tuple[str, bool] | None:
    """The key by which this layer turns hooks on or off, with its value."""
    values = ((name, lookup(settings, ["features", name])) for name in _FEATURES)
    return next(((f"features.{name}", value) for name, value in values if isinstance(value, bool)), None)


def feature_switches(settings: Settings) -> list[tuple[str, ...]]:
    found = feature(settings)
    names = () if found is None or found[1] else _FEATURES
    return [("features", name) for name in names if lookup(settings, ["features", name]) is False]


def options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """Each flag with its value or "", and each other word as ("", word)."""
    words = itertools.takewhile("--".__ne__, arguments)
    for word in words:
        if word in _TAKES_A_VALUE:
            yield word, next(words, "")
        elif word.startswith("--"):
            flag, _, value = word.partition("=")
            yield flag, value
        else:
            yield (word[:2], word[2:].removeprefix("=")) if word.startswith("-") else ("", word)


def disarming_argument(arguments: list[str]) -> str | None:
    given = list(options(arguments))
    for flag, value in given:
        if flag == "--ignore-user-config":
            return flag
        if flag == "--disable" and value in _FEATURES:
            return f"--disable {value}"
        if flag in ("-c", "--config") and _OVERRIDE.match(value.strip()):
            return f"{flag} {value.partition('=')[0].strip()}"
    words = [value for flag, value in given if not flag]
    if words[:2] == ["features", "disable"] and set(words[2:]) & set(_FEATURES):
        return "features disable hooks"
    return None


def off_switches(paths: Paths, codex_home: Path) -> OffSwitches:
    layers = (codex_home / PROFILE_FILES, PROJECT_FILE, *system_files(paths))
    objection = functools.partial(_config_objection, paths, codex_home)
    return OffSwitches(
        files=(
            SwitchFile(codex_home / HOOKS_FILE, True, _hooks_objection),
            SwitchFile(codex_home / CONFIG_FILE, True, objection),
            SwitchFile(
                codex_home / ENV_FILE, False, functools.partial(moved_home.env_file_objection, paths.home)
            ),
            *(SwitchFile(layer, False, objection) for layer in layers),
        ),
        keys=(*_FEATURES, MANAGED_ONLY),
        programs=PROGRAMS,
        disarming_argument=disarming_argument,
        variables=(HOME_VARIABLE,),
    )


def _hooks_objection(before: str | None, after: str) -> str | None:
    old, new = (text.encode(errors="replace") for text in (before or "{}", after))
    if versions.certain(known := rejections(old), None, TESTED):
        return None
    if reasons := [reason for reason in rejections(new) if reason not in known]:
        return f"Codex would discard the whole file: {reasons[0]}"
    return "it changes warden's own hooks" if _own(old) and _own(old) != _own(new) else None


def _own(data: bytes) -> list[tuple[str, Any, Any]]:
    try:
        found = entries(JsonDocument.parse(data).value)
    except ParseError:
        return []
    ours = [(each.event, each.matcher, each.handler) for each in found if runs_launcher(each.handler)]
    return sorted(ours, key=lambda each: each[0])


def _config_objection(paths: Paths, codex_home: Path, before: str | None, after: str) -> str | None:
    # Imported here, since few calls get this far.
    from standing_orders.toml_document import TomlDocument
    from warden.harnesses.codex.trust import TrustStore, records_in

    def parse(text: str) -> Settings | None:
        try:
            return TomlDocument(text).value
        except ParseError:
            return None

    old, new = parse(before or ""), parse(after)
    if new is None:
        return None if old is None else "it leaves the file invalid TOML, with which Codex does not start"
    old = old or {}
    if added := [each for each in feature_switches(new) if each not in feature_switches(old)]:
        return f"it sets {show_path(added[0])} = false, which turns hooks off"
    if new.get(MANAGED_ONLY) is True and old.get(MANAGED_ONLY) is not True:
        return f"it sets {MANAGED_ONLY}, which turns hooks off"
    ours = TrustStore(paths, codex_home).own_records(old)
    if any(records_in(new).get(key) != record for key, record in ours.items()):
        return "it changes the records by which Codex trusts warden's hooks"
    if not ours and records_in(new) != records_in(old):
        return "it changes hooks.state, which can turn hooks off"
    return None
