"""The settings, flags and variables that turn Gemini CLI's hooks or warden's extension off."""

import contextlib
import itertools
import re
from pathlib import Path
from typing import Any

from rollback.links import real_path
from standing_orders.document import JsonPath, lookup
from warden.base.paths import Paths
from warden.harnesses.gemini.descriptor import HARNESS, NAME
from warden.harnesses.settings_text import Settings
from warden.harnesses.switch_edits import guarded
from warden.model.off_switches import OffSwitches, SwitchFile

SETTINGS_FILE = "settings.json"
PROJECT_FILE = Path(".gemini", SETTINGS_FILE)
ORIGIN_FILE = ".gemini-extension-install.json"
# What security.allowedExtensions is matched against. It need not exist, so it is the same on every machine.
SOURCE = f"/.gemini/extensions/{NAME}"
ENABLED = ("hooksConfig", "enabled")
ALLOWED = ("security", "allowedExtensions")

_DISABLED = ("hooksConfig", "disabled")


def extension_folder(gemini_home: Path) -> Path:
    return gemini_home / "extensions" / NAME


def extension_source(gemini_home: Path) -> str:
    """Release 0.1.0 gave the extension's own folder, with a type."""
    folder = extension_folder(gemini_home)
    with contextlib.suppress(OSError):
        if b'"type"' in (folder / ORIGIN_FILE).read_bytes():
            return real_path(folder)
    return SOURCE


def enablement_file(gemini_home: Path) -> Path:
    return gemini_home / "extensions" / "extension-enablement.json"


def system_files(paths: Paths, name: str) -> list[Path]:
    """Linux's and macOS's."""
    folders = ("etc/gemini-cli", "Library/Application Support/GeminiCli")
    return [paths.system_root / folder / name for folder in folders]


def all_hooks_off(settings: Settings) -> list[JsonPath]:
    value = lookup(settings, ENABLED, True)
    return [ENABLED] if not value or str(value).lower() == "false" else []


def own_hooks_off(settings: Settings) -> list[JsonPath]:
    names = lookup(settings, _DISABLED)
    if isinstance(names, list):
        return [(*_DISABLED, index) for index, name in enumerate(names) if name == NAME]
    return [_DISABLED] if names == NAME else []


def hook_switches(settings: Settings) -> list[JsonPath]:
    return all_hooks_off(settings) + own_hooks_off(settings)


def extension_barred(gemini_home: Path, settings: Settings) -> list[JsonPath]:
    patterns = lookup(settings, ALLOWED)
    if not (isinstance(patterns, list) and patterns):
        return []
    source = extension_source(gemini_home)
    return [] if any(_matches(pattern, source) for pattern in patterns) else [ALLOWED]


def extension_disabled(enablement: Settings) -> list[JsonPath]:
    """Each rule that disables the extension under some folder."""
    rules = lookup(enablement, [NAME, "overrides"])
    numbered = enumerate(rules if isinstance(rules, list) else ())
    return [(NAME, "overrides", index) for index, rule in numbered if str(rule).startswith("!")]


def disarming_argument(arguments: list[str]) -> str | None:
    words = list(itertools.takewhile("--".__ne__, arguments))
    operands = [word for word in words if not word.startswith("-")]
    if operands[:1] in (["extensions"], ["extension"]) and operands[1:2] in (["disable"], ["uninstall"]):
        named = any(word == NAME or word.rstrip("/").endswith(f"/{NAME}") for word in operands[2:])
        return f"extensions {operands[1]} {NAME}" if named or "--all" in words else None
    chosen = []
    for word, following in itertools.pairwise([*words, ""]):
        flag, equals, value = word.partition("=")
        if flag in ("-e", "--extensions"):
            chosen += [name.strip().lower() for name in (value if equals else following).split(",")]
    return f"--extensions without {NAME}" if chosen and NAME not in chosen else None


def off_switches(paths: Paths, gemini_home: Path) -> OffSwitches:
    def in_settings(settings: Settings) -> list[JsonPath]:
        return hook_switches(settings) + extension_barred(gemini_home, settings)

    layers = [gemini_home / SETTINGS_FILE, PROJECT_FILE]
    layers += system_files(paths, SETTINGS_FILE) + system_files(paths, "system-defaults.json")
    return OffSwitches.of(
        HARNESS,
        disarming_argument,
        SwitchFile(extension_folder(gemini_home), True, lambda *_: "it is part of warden's extension"),
        guarded(enablement_file(gemini_home), extension_disabled, holds_wiring=True),
        *(guarded(layer, in_settings) for layer in layers),
    )


def _matches(pattern: Any, text: str) -> bool:
    try:
        return bool(re.search(str(pattern), text))
    except re.error:
        return False
