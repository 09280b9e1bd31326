"""The settings, flags and variables that turn Codex's hooks off."""

import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from standing_orders.document import lookup, show_path
from warden.base.paths import Paths
from warden.harnesses import moved_home, versions
from warden.harnesses.codex.descriptor import CONFIG_FILE, FEATURES, HARNESS, HOOKS_FILE, MANAGED_ONLY
from warden.harnesses.codex.validation import TESTED, rejections
from warden.harnesses.hook_table import own_entries, runs_launcher
from warden.harnesses.settings_text import Settings, parse
from warden.model.off_switches import OffSwitches, SwitchFile

ENV_FILE = ".env"
PROFILE_FILES = "*.config.toml"
PROJECT_FILE = Path(".codex", CONFIG_FILE)

_TAKES_A_VALUE = ("-c", "--config", "--disable", "--enable", "-m", "--model", "-p", "--profile", "-C", "--cd")
_OVERRIDE = re.compile(
    r"(?:features|hooks)\b.*\b(?:(?:codex_)?hooks|enabled)\W*=\W*false|hooks\.state\b", re.S
)


def system_files(paths: Paths) -> tuple[Path, Path, Path]:
    """The defaults, the settings that override the user's, and the requirements that override all."""
    folder = paths.system_root / "etc/codex"
    return folder / CONFIG_FILE, folder / "managed_config.toml", folder / "requirements.toml"


def feature(settings: Settings) -> tuple[str, bool] | None:
    """The key by which this layer turns hooks on or off, with its value."""
    values = ((name, lookup(settings, ["features", name])) for name in FEATURES)
    return next(((f"features.{name}", value) for name, value in values if isinstance(value, bool)), None)


def feature_switches(settings: Settings) -> list[tuple[str, ...]]:
    found = feature(settings)
    names = () if found is None or found[1] else FEATURES
    return [("features", name) for name in names if lookup(settings, ["features", name]) is False]


def options(arguments: list[str]) -> Iterator[tuple[str, str]]:
    """As `command_line.options`, but `-cVALUE` is a flag with a value, and what follows `--` is left out."""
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
        if flag == "--disable" and value in FEATURES:
            return f"--disable {value}"
        if flag in ("-c", "--config") and _OVERRIDE.match(value.strip()):
            return f"{flag} {value.partition('=')[0].strip()}"
    words = [value for flag, value in given if not flag]
    if words[:2] == ["features", "disable"] and set(words[2:]) & set(FEATURES):
        return "features disable hooks"
    return None


def off_switches(paths: Paths, codex_home: Path) -> OffSwitches:
    layers = (codex_home / PROFILE_FILES, PROJECT_FILE, *system_files(paths))
    objection = functools.partial(_config_objection, paths, codex_home)
    return OffSwitches.of(
        HARNESS,
        disarming_argument,
        SwitchFile(codex_home / HOOKS_FILE, True, _hooks_objection),
        SwitchFile(codex_home / CONFIG_FILE, True, objection),
        SwitchFile(
            codex_home / ENV_FILE, False, functools.partial(moved_home.env_file_objection, paths.home)
        ),
        *(SwitchFile(layer, False, objection) for layer in layers),
    )


def _hooks_objection(before: str | None, after: str) -> str | None:
    texts = before or "{}", after
    old, new = (text.encode(errors="replace") for text in texts)
    if versions.certain(known := rejections(old), None, TESTED):
        return None
    if reasons := [reason for reason in rejections(new) if reason not in known]:
        return f"Codex would discard the whole file: {reasons[0]}"
    ours, left = (
        sorted(own_entries(parse(text) or {}, runs_launcher), key=lambda each: each[0]) for text in texts
    )
    return "it changes warden's own hooks" if ours and ours != left else None


def _config_objection(paths: Paths, codex_home: Path, before: str | None, after: str) -> str | None:
    # Wiring code, which an ordinary call must not wait for.
    from standing_orders.toml_document import TomlDocument
    from warden.harnesses.codex.trust import TrustStore, records_in

    old, new = parse(before or "", TomlDocument), parse(after, TomlDocument)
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
