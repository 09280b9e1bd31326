"""warden's part of OpenClaw's config. The schema is strict, so the plugin's id is the only marker."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from standing_orders.document import Document, JsonPath, same
from standing_orders.orders import Finding
from warden.harnesses.openclaw.homes import is_load_path
from warden.harnesses.openclaw.includes import Config

PLUGIN_ID = "warden"
# Without this access OpenClaw still blocks tools, but drops the prompt and stop hooks with one log line.
ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}

ENTRY_KEYS = ("plugins", "entries", PLUGIN_ID)
LOAD_KEYS = ("plugins", "load", "paths")
_PAUSE = "To turn the guards off for a while, run `warden pause 30m` first."


class Fault(NamedTuple):
    """Something that keeps the plugin from guarding, and the edit that mends it."""

    finding: Finding
    file: Path
    path: JsonPath
    put: Any = None  # None removes what is at the path
    appends: bool = False


def faults(config: Config, load_path: str) -> Iterator[Fault]:
    yield from _load_faults(config, load_path)
    yield from _entry_faults(config)
    for file, keys, value in config.spots(("plugins", "enabled"))[-1:]:
        if value is False:
            yield Fault(Finding("off-switch", "plugins.enabled turns every plugin off.", _PAUSE), file, keys)
    for file, path, item in _items(config, ("plugins", "deny")):
        if names_the_plugin(item):
            yield Fault(Finding("off-switch", "plugins.deny turns warden's plugin off.", _PAUSE), file, path)


def files_with_a_say(root: Path) -> list[Path]:
    """The root, and each included file that can hold one of these settings."""
    config = Config(root)
    for keys in (LOAD_KEYS[:-1], ENTRY_KEYS[:-1]):
        config.spots(keys)
    return config.files()


def names_the_plugin(item: object) -> bool:
    return isinstance(item, str) and item.strip().lower() == PLUGIN_ID


@dataclass(frozen=True)
class OwnEntries:
    """The rule for one of the config's files: it mends the faults that lie in that file."""

    root: Path
    file: Path
    load_path: str

    def check(self, document: Document) -> list[Finding]:
        return list(dict.fromkeys(fault.finding for fault in self._faults(document)))

    def mend(self, document: Document) -> Document:
        while fault := next(self._faults(document), None):
            if fault.put is None:
                edited = document.remove(fault.path)
            else:
                edited = (document.append if fault.appends else document.set)(fault.path, fault.put)
            # An edit that leaves its fault standing would be made for ever.
            if fault.put is not None and fault in self._faults(edited):
                return document
            document = edited
        return document

    def unwire(self, document: Document) -> Document:
        config = self._config(document)
        ours: list[tuple[Path, JsonPath]] = [(file, keys) for file, keys, _ in config.spots(ENTRY_KEYS)]
        ours += [(file, path) for file, path, item in _items(config, LOAD_KEYS) if is_load_path(item)]
        # OpenClaw adds the id to an allow list by itself. An empty list would allow every plugin.
        allowed = list(_items(config, ("plugins", "allow")))
        if not all(names_the_plugin(item) for *_, item in allowed):
            ours += [(file, path) for file, path, item in allowed if names_the_plugin(item)]
        for file, path in reversed(ours):
            if file == self.file and path:
                document = document.remove(path)
        return document

    def _config(self, document: Document) -> Config:
        return Config(self.root, {self.file: document.value})

    def _faults(self, document: Document) -> Iterator[Fault]:
        found = faults(self._config(document), self.load_path)
        return (fault for fault in found if fault.file == self.file and fault.path)


def _load_faults(config: Config, load_path: str) -> Iterator[Fault]:
    present = False
    for file, path, item in _items(config, LOAD_KEYS):
        if item == load_path and not present:
            present = True
        elif is_load_path(item):
            yield Fault(
                Finding("entry", "plugins.load.paths has a stray path to warden's plugin."), file, path
            )
    if not present:
        missing = Finding("entry", "warden's plugin is missing from plugins.load.paths.")
        yield Fault(missing, *config.place_for(LOAD_KEYS), load_path, appends=True)


def _entry_faults(config: Config) -> Iterator[Fault]:
    spots = config.spots(ENTRY_KEYS)
    if not spots:
        missing = Finding("entry", "plugins.entries.warden is missing.")
        yield Fault(missing, *config.place_for(ENTRY_KEYS), ENTRY)
    for file, keys, value in spots:
        if not (same(value, ENTRY) or same(value, {**ENTRY, "config": {}})):
            yield Fault(_altered(value if isinstance(value, dict) else {}), file, keys, ENTRY)


def _altered(entry: dict[str, Any]) -> Finding:
    if entry.get("enabled") is False:
        return Finding("off-switch", "plugins.entries.warden.enabled turns warden's plugin off.", _PAUSE)
    hooks = entry.get("hooks")
    if not isinstance(hooks, dict) or hooks.get("allowConversationAccess") is not True:
        return Finding("entry", "plugins.entries.warden.hooks.allowConversationAccess is not on.")
    return Finding("entry", "plugins.entries.warden was changed.")


def _items(config: Config, keys: tuple[str, ...]) -> Iterator[tuple[Path, JsonPath, Any]]:
    for file, inner, value in config.spots(keys):
        for index, item in enumerate(value if isinstance(value, list) else ()):
            yield file, (*inner, index), item
