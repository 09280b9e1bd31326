"""What in OpenClaw's config keeps warden's plugin from guarding. This is on the hook path.

The schema is strict, so the plugin's id is the only marker of warden's part.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from standing_orders.document import JsonPath, same
from warden.harnesses.openclaw.homes import is_load_path
from warden.harnesses.openclaw.includes import Config
from warden.model.event import Moment

PLUGIN_ID = "warden"
# Without this access OpenClaw still blocks tools, but drops the prompt and stop hooks with one log line.
ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}

ENTRY_KEYS = ("plugins", "entries", PLUGIN_ID)
LOAD_KEYS = ("plugins", "load", "paths")


class Fault(NamedTuple):
    """With the edit that mends it."""

    cause: str
    detail: str
    file: Path
    path: JsonPath
    put: Any = None  # None removes what is at the path
    appends: bool = False


def find(config: Config, load_path: str) -> Iterator[Fault]:
    yield from _load_faults(config, load_path)
    yield from _entry_faults(config)
    for file, keys, value in config.spots(("plugins", "enabled"))[-1:]:
        if value is False:
            yield Fault("off-switch", "plugins.enabled turns every plugin off.", file, keys)
    for file, path, item in list_items(config, ("plugins", "deny")):
        if names_the_plugin(item):
            yield Fault("off-switch", "plugins.deny turns warden's plugin off.", file, path)


def files_with_a_say(root: Path) -> list[Path]:
    """The root, and each included file that can hold one of these settings."""
    config = Config(root)
    for keys in (LOAD_KEYS[:-1], ENTRY_KEYS[:-1]):
        config.spots(keys)
    return config.files()


def hook_seconds(root: Path) -> dict[Moment, float]:
    """The user's time-outs for the hooks at which a guard may take long. They outrank the plugin's own."""
    found = {}
    for moment, name in ((Moment.AFTER_TOOL, "after_tool_call"), (Moment.STOP, "before_agent_finalize")):
        for keys in (("timeoutMs",), ("timeouts", name)):
            for _, _, value in Config(root).spots((*ENTRY_KEYS, "hooks", *keys)):
                if _is_time_enough(value):
                    found[moment] = value / 1000
    return found


def names_the_plugin(item: object) -> bool:
    return isinstance(item, str) and item.strip().lower() == PLUGIN_ID


def list_items(config: Config, keys: tuple[str, ...]) -> Iterator[tuple[Path, JsonPath, Any]]:
    for file, inner, value in config.spots(keys):
        for index, item in enumerate(value if isinstance(value, list) else ()):
            yield file, (*inner, index), item


def _load_faults(config: Config, load_path: str) -> Iterator[Fault]:
    present = False
    for file, path, item in list_items(config, LOAD_KEYS):
        if item == load_path and not present:
            present = True
        elif is_load_path(item):
            yield Fault("entry", "plugins.load.paths has a stray path to warden's plugin.", file, path)
    if not present:
        missing = "warden's plugin is missing from plugins.load.paths."
        yield Fault("entry", missing, *config.place_for(LOAD_KEYS), load_path, appends=True)


def _entry_faults(config: Config) -> Iterator[Fault]:
    spots = config.spots(ENTRY_KEYS)
    if not spots:
        yield Fault("entry", "plugins.entries.warden is missing.", *config.place_for(ENTRY_KEYS), ENTRY)
    for file, keys, value in spots:
        entry = value if isinstance(value, dict) else {}
        if not same(value, wanted := _mended(entry)):
            yield Fault(*_altered(entry), file, keys, wanted)


def _mended(entry: dict[str, Any]) -> dict[str, Any]:
    """Keys that take nothing from the plugin, such as hooks.timeoutMs, are the user's and stay."""
    hooks = dict(entry["hooks"]) if isinstance(entry.get("hooks"), dict) else {}
    if hooks.get("allowPromptInjection") is not True:
        hooks.pop("allowPromptInjection", None)
    if not _is_time_enough(hooks.get("timeoutMs")):
        hooks.pop("timeoutMs", None)
    if not (isinstance(each := hooks.get("timeouts"), dict) and all(map(_is_time_enough, each.values()))):
        hooks.pop("timeouts", None)
    # The plugin has no settings, and OpenClaw does not load it if it is given any.
    kept = {key: value for key, value in entry.items() if key != "config" or value == {}}
    return kept | {"enabled": True, "hooks": hooks | {"allowConversationAccess": True}}


def _is_time_enough(milliseconds: Any) -> bool:
    """OpenClaw goes on without most hooks that time out, so a very short time is an off switch."""
    return type(milliseconds) is int and 1000 <= milliseconds <= 600_000


def _altered(entry: dict[str, Any]) -> tuple[str, str]:
    if entry.get("enabled") is False:
        return "off-switch", "plugins.entries.warden.enabled turns warden's plugin off."
    hooks = entry.get("hooks")
    if not isinstance(hooks, dict) or hooks.get("allowConversationAccess") is not True:
        return "entry", "plugins.entries.warden.hooks.allowConversationAccess is not on."
    return "entry", "plugins.entries.warden was changed."
