"""Where Codex's hooks live: hooks.json, with the records that trust them in config.toml."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from standing_orders import Document, Finding, ParseError, Rule, SettingsFormat, ShapeError
from standing_orders.document import JsonPath
from standing_orders.rules import mended
from standing_orders.toml_document import TomlDocument
from warden.base.paths import Paths
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.codex import loadability, switches
from warden.harnesses.codex.descriptor import CONFIG_FILE, HARNESS
from warden.harnesses.codex.trust import STATE, TrustRule, TrustStore
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.off_switch_rule import NoOffSwitch
from warden.state.installation import AdoptedHook, Site


class CodexConfig(SettingsFormat):
    def __init__(self, store: TrustStore) -> None:
        self._store = store

    def parse(self, data: bytes) -> Document:
        return TomlDocument.parse(data)

    def blank(self) -> Document:
        return self.parse(b"")

    def theirs(self, document: Document) -> dict[str, Any]:
        settings = dict(document.value)
        if isinstance(document.get(STATE), dict):
            hooks = {**settings.pop("hooks"), "state": self._store.by_hash(document.value)}
            if hooks := {key: value for key, value in hooks.items() if value}:
                settings["hooks"] = hooks
        return dict(json.loads(json.dumps(settings, default=str)))  # losses are kept as JSON

    def names(self, path: JsonPath, lost: Any) -> Iterator[str]:
        if tuple(path[:2]) == STATE:
            return iter(["the trust in your own hooks"])
        return super().names(path, lost)


class CodexWiring(HookTableWiring):
    harness = HARNESS

    def __init__(self, site: Site, paths: Paths, adopted: Sequence[AdoptedHook] = ()) -> None:
        super().__init__(site, paths, adopted)
        self._store = TrustStore(paths, self.home)
        self._config = self.settings_file(self.home / CONFIG_FILE, CodexConfig(self._store))
        self._rules: list[Rule] = [self.adopted_rule, self.own]

    def files(self) -> list[WiredFile]:
        trust = TrustRule(self._store, lambda: self._read_hooks([]), self._hooks_once_healed)
        rules: list[Rule] = [NoOffSwitch(switches.feature_switches), trust]
        return [
            WiredFile(self.hooks, self._rules, self._unwire_hooks),
            WiredFile(self._config, rules, trust.unwire, also_watch=[self.hooks.path]),
        ]

    def bearing_on_loading(self, folders: Sequence[Path]) -> list[Path]:
        return loadability.files(self.paths, self.home, folders)

    def obstacles(self, folders: Sequence[Path]) -> Iterable[Finding]:
        return dict.fromkeys(loadability.findings(self.paths, self.home, folders, self.program))

    def is_agent(self, command_line: list[str]) -> bool:
        """The native program. The npm package's script only starts that."""
        return bool(command_line) and os.path.basename(command_line[0]) == "codex"

    def lacks_hooks(self, command_line: list[str], folder: Path | None, started: float) -> str | None:
        options = list(switches.options(command_line[1:]))
        if next((word for flag, word in options if not flag), None) in HARNESS.subcommands.split():
            return None
        if flag := switches.disarming_argument(command_line[1:]):
            return f"it was started with {flag}"
        for name in (value for flag, value in options if flag in ("-p", "--profile")):
            if file := loadability.profile_turning_hooks_off(self.home, name):
                return f"it was started with the profile {file}, which turns hooks off"
        if self.hooks.had_lapsed_at(started) or self._config.had_lapsed_at(started):
            return "it started before they were in place, and a thread keeps the hooks that it began with"
        return None

    def consent_notes(self) -> list[str]:
        return [
            "Codex runs a hook only once you have trusted it. warden will record that trust for its own "
            f"hooks in {self._config.path}, in place of Codex's review, and keep it there. It trusts no "
            "other hook: when one that you trusted changes position, its record moves with it."
        ]

    def _unwire_hooks(self, document: Document) -> Document:
        self._store.note_leaving(document.value)
        return self.own.unwire(document)

    def _hooks_once_healed(self) -> dict[str, Any] | None:
        return self._read_hooks([] if self.hooks.read_only() else self._rules)

    def _read_hooks(self, rules: Sequence[Rule]) -> dict[str, Any] | None:
        try:
            return mended(self.hooks.read(), rules).value
        except (ParseError, ShapeError, OSError):
            return None


WIRING = CodexWiring
