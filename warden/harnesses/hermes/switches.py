"""The settings, files, flags and variables that keep Hermes from loading warden's plugin."""

import functools
import re
from pathlib import Path
from typing import Any

from standing_orders.document import ParseError, lookup
from warden.base.paths import Paths
from warden.harnesses import moved_home
from warden.harnesses.hermes import program
from warden.harnesses.hermes.descriptor import CODEX_RUNTIME, HARNESS, SAFE_MODE
from warden.harnesses.hermes.program import PLUGIN
from warden.harnesses.settings_text import Settings
from warden.model.off_switches import OffSwitches, SwitchFile

ENABLED = ("plugins", "enabled")
DISABLED = ("plugins", "disabled")
_ASSIGNMENT = re.compile(rf"""[ \t]*(?:export[ \t]+)?'?{SAFE_MODE}'?[ \t]*=[ \t]*["']?[ \t]*([^\s"'#]*)""")


def managed_folder(paths: Paths) -> Path:
    return paths.system_root / "etc/hermes"


def env_files(paths: Paths, home: Path) -> list[Path]:
    """The one that wins comes first."""
    return [managed_folder(paths) / ".env", home / ".env", home / ".op.env"]


def safe_mode(text: str) -> bool | None:
    """What a .env file says of this one variable, if anything. Its other lines hold keys."""
    values = [found[1] for line in text.splitlines() if (found := _ASSIGNMENT.match(line))]
    return values[-1].lower() in ("1", "true", "yes", "on") if values else None


def lists_plugin(value: Any) -> bool:
    return isinstance(value, list) and PLUGIN in value


def spoilt(settings: Settings) -> list[str]:
    """What leaves calls unguarded although the plugin is enabled, and is not warden's to edit."""
    reasons = []
    enabled = lookup(settings, ENABLED)
    for index, item in enumerate(enabled if isinstance(enabled, list) else ()):
        if isinstance(item, dict | list):
            reasons.append(f"plugins.enabled[{index}] is not a name, so Hermes loads none of that list")
    if str(lookup(settings, ("model", "openai_runtime"))).strip().lower() == CODEX_RUNTIME:
        reasons.append(f"model.openai_runtime is {CODEX_RUNTIME}, whose tools call no Hermes hook")
    return reasons


def overrides(settings: Settings) -> list[str]:
    """How a file shuts the plugin out. A list in the managed file replaces the user's."""
    plugins, reasons = settings.get("plugins"), spoilt(settings)
    if not isinstance(plugins, dict):
        return reasons if plugins is None else [*reasons, "plugins is not a mapping"]
    if "enabled" in plugins and not lists_plugin(plugins["enabled"]):
        reasons.append(f"plugins.enabled lacks {PLUGIN}")
    if lists_plugin(plugins.get("disabled")):
        reasons.append(f"plugins.disabled lists {PLUGIN}")
    return reasons


def parse(text: str) -> Settings | None:
    from standing_orders.yaml_document import YamlDocument  # few calls need PyYAML

    try:
        return YamlDocument(text.encode(errors="replace").decode()).value
    except ParseError:
        return None


def takes_our_name(manifest: str) -> bool:
    """Of two plugins with one name, Hermes loads the one whose folder sorts last."""
    return PLUGIN in manifest and (parse(manifest) or {}).get("name") == PLUGIN


def off_switches(paths: Paths, home: Path) -> OffSwitches:
    in_env_file = functools.partial(_env_objection, paths.home)
    return OffSwitches.of(
        HARNESS,
        functools.partial(_disarming_argument, program.root_of(home)),
        SwitchFile(home / "config.yaml", True, _config_objection),
        SwitchFile(program.plugin_file(home).parent, True, lambda *_: "it changes warden's own plugin"),
        SwitchFile(home / "plugins/*/plugin.y*ml", False, _manifest_objection),
        SwitchFile(managed_folder(paths) / "config.yaml", False, _managed_objection),
        *(SwitchFile(file, False, in_env_file) for file in env_files(paths, home)),
    )


def _disarming_argument(root: Path, arguments: list[str]) -> str | None:
    invocation = program.read_arguments(arguments)
    if "--safe-mode" in invocation.flags:
        return "--safe-mode"
    match invocation.words:
        case ["plugins", "disable" | "remove" | "rm" | "uninstall" as verb, *names] if PLUGIN in names:
            return f"plugins {verb} {PLUGIN}"
        case ["config", "set" | "unset" as verb, key, *values]:
            is_list = key == "plugins" or tuple(key.split(".")[:2]) in (ENABLED, DISABLED)
            if is_list or (verb == "set" and (key.upper() == SAFE_MODE or CODEX_RUNTIME in values)):
                return f"config {verb} {key}"
    name = invocation.profile
    if name and invocation.runs_agent and not program.plugin_file(program.profile_home(root, name)).exists():
        return f"--profile {name}"
    return None


def _config_objection(before: str | None, after: str) -> str | None:
    old, new = parse(before or ""), parse(after)
    if old is None:
        return None
    if new is None:
        return "it leaves the file invalid YAML, which Hermes ignores"
    if lists_plugin(lookup(old, ENABLED)) and not lists_plugin(lookup(new, ENABLED)):
        return f"it takes {PLUGIN} out of plugins.enabled"
    return _new_override(old, new)


def _managed_objection(before: str | None, after: str) -> str | None:
    return _new_override(parse(before or "") or {}, parse(after) or {})


def _new_override(old: Settings, new: Settings) -> str | None:
    return next((f"after it, {each}" for each in overrides(new) if each not in overrides(old)), None)


def _manifest_objection(before: str | None, after: str) -> str | None:
    return "that plugin would be loaded in place of warden's" if takes_our_name(after) else None


def _env_objection(home: Path, before: str | None, after: str) -> str | None:
    if safe_mode(after) and not safe_mode(before or ""):
        return f"it sets {SAFE_MODE}, which turns every plugin off"
    return moved_home.env_file_objection(home, before, after)
