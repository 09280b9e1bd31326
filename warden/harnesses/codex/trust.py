"""Codex runs a hook only if config.toml has its hash under a key that names its position.

warden writes records for its own entries alone. Any other record is only ever moved, with its hash as it
was, to follow the very hook that the user trusted.

A key starts with the path of hooks.json, so machines that share config.toml each keep records of their own.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from rollback.links import real_path
from standing_orders import Document, Finding
from standing_orders.document import lookup
from warden.base.paths import Paths
from warden.harnesses.codex.descriptor import HARNESS, HOOKS_FILE
from warden.harnesses.codex.validation import EVENTS
from warden.harnesses.former_entries import former_shell_entries
from warden.harnesses.hook_table import Handler, entries, runs_launcher
from warden.harnesses.off_switch_rule import REMEDY
from warden.harnesses.own_entries import shell_entries
from warden.harnesses.settings_text import Settings

STATE = ("hooks", "state")
HASH = "trusted_hash"

# Ends the key of a record whose position another hook has taken. It waits there for its hook to come back.
_ASIDE = ":displaced"
_WITHOUT_MATCHER = ("UserPromptSubmit", "Stop", "Interrupt")
_WITH_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart")
_HURRIED = ("SessionEnd", "Interrupt")
_DEFAULT_CONTEXT_LIMIT = 2500

Records = dict[str, Any]


def hook_hash(event: str, matcher: Any, handler: Handler) -> str:
    """As Codex computes it: over the handler with its defaults filled in."""
    timeout, hurried = handler.get("timeout"), event in _HURRIED
    seconds = max(timeout, 1) if isinstance(timeout, int) else 1 if hurried else 600
    fields = {key: handler.get(key) for key in ("type", "statusMessage")}
    fields["timeout"] = min(seconds, 3) if hurried else seconds
    if handler.get("type") == "mcp_tool":
        fields |= {key: _numbers_wrapped(handler.get(key, {})) for key in ("server", "tool", "input")}
    else:
        fields |= {"command": handler.get("command"), "async": handler.get("async", False)}
        if event in _WITH_CONTEXT and handler.get("additionalContextLimit") != _DEFAULT_CONTEXT_LIMIT:
            fields["additionalContextLimit"] = handler.get("additionalContextLimit")
    identity = {"event_name": event_key(event), "hooks": [{k: v for k, v in fields.items() if v is not None}]}
    if matcher is not None and event not in _WITHOUT_MATCHER:
        identity["matcher"] = matcher
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def records_in(config: Settings) -> Records:
    found = lookup(config, STATE)
    return found if isinstance(found, dict) else {}


def hash_in(record: Any) -> str | None:
    found = lookup(record, [HASH])
    return found if isinstance(found, str) else None


class TrustStore:
    """The records for one Codex home's hooks.json."""

    def __init__(self, paths: Paths, codex_home: Path) -> None:
        # No edit to one of warden's entries is tolerated, as warden vouches for them.
        self._rules = shell_entries(HARNESS), former_shell_entries(HARNESS, paths.launcher)
        self._own_hashes = {
            hook_hash(event, None, each) for rule in self._rules for event, each in rule.handlers.items()
        }
        self._leaving: set[str] = set()
        self._home, self._is_default = codex_home, codex_home == paths.home / HARNESS.home

    def own_records(self, config: Settings) -> Records:
        """Those that this machine keeps."""
        prefixes = tuple(self._prefixes())
        return {key: each for key, each in self._wardens(config).items() if key.startswith(prefixes)}

    def note_leaving(self, hooks: Settings) -> None:
        """Before warden's entries are taken out: another machine's have hashes that only they can tell."""
        ours = (entry for entry in entries(hooks) if runs_launcher(entry.handler))
        self._leaving |= {hook_hash(entry.event, entry.matcher, entry.handler) for entry in ours}

    def wanted(self, config: Settings, hooks: Settings, *, with_ours: bool = True) -> Records:
        """The records as they should be for these hooks."""
        records = dict(records_in(config))
        ours = self.own_records(config) if with_ours else self._wardens(config, self._leaving)
        for key in ours:
            rest = {name: value for name, value in ours[key].items() if name not in (HASH, "enabled")}
            records[key] = rest
            if not rest:
                del records[key]
        for prefix in self._prefixes():
            own, others = self._positions(prefix, hooks)
            records = _following(records, prefix, others)
            for key, digest in own.items() if with_ours else ():
                if hash_in(records.get(key)):
                    _set_aside(records, key)
                kept = ours.get(key, {})
                records[key] = {k: v for k, v in kept.items() if k != "enabled" or v is True} | {HASH: digest}
            for key in [] if with_ours else [key for key in records if key.startswith(prefix)]:
                if key.endswith(_ASIDE) and (origin := key.replace(_ASIDE, "")) not in records:
                    records[origin] = records.pop(key)
        return records

    def by_hash(self, config: Settings) -> Records:
        """Others' records, under keys that stay the same when a hook moves. `wanted` finds them there too."""
        ours, prefixes, records = self._wardens(config), self._prefixes(), {}
        for key, record in records_in(config).items():
            prefix = next(filter(key.startswith, prefixes), None)
            if key not in ours and (hash_in(record) or not prefix):
                records[f"{prefix}{hash_in(record)}" if prefix else key] = record
        return records

    def _wardens(self, config: Settings, more: Iterable[str] = ()) -> Records:
        """The records for warden's entries, whichever machine keeps them."""
        hashes = self._own_hashes.union(more)
        return {key: each for key, each in records_in(config).items() if hash_in(each) in hashes}

    def _prefixes(self) -> list[str]:
        """Codex resolves links in CODEX_HOME, but not in its default."""
        folders = [*([str(self._home)] if self._is_default else []), real_path(self._home)]
        return [f"{folder}/{HOOKS_FILE}:" for folder in dict.fromkeys(folders)]

    def _positions(self, prefix: str, hooks: Settings) -> tuple[dict[str, str], dict[str, str]]:
        """The hash at each key: of warden's intact entries, and of all the others."""
        own: dict[str, str] = {}
        others: dict[str, str] = {}
        for entry in entries(hooks):
            if entry.event in EVENTS and not entry.flat:
                key = f"{prefix}{event_key(entry.event)}:{entry.path[2]}:{entry.path[4]}"
                digest = hook_hash(entry.event, entry.matcher, entry.handler)
                (own if any(rule.is_intact(entry) for rule in self._rules) else others)[key] = digest
        return own, others


class TrustRule:
    """The rule that config.toml's records fit hooks.json."""

    def __init__(
        self,
        store: TrustStore,
        present: Callable[[], Settings | None],
        once_healed: Callable[[], Settings | None],
    ) -> None:
        """Both give the content of hooks.json, or None if it cannot be read."""
        self._store, self._present, self._once_healed = store, present, once_healed

    def check(self, document: Document) -> Iterator[Finding]:
        hooks, ours = self._once_healed(), self._store.own_records(document.value)
        if hooks is None or (ours and hooks != self._present()):
            return  # that file may be in mid-save; its own order sees to it, and a heal brings us back here
        found, wanted = records_in(document.value), self._store.wanted(document.value, hooks)
        if any(record.get("enabled") is False for record in ours.values()):
            yield Finding("off-switch", "enabled = false in hooks.state turns warden's hook off.", REMEDY)
        elif ours != self._store.own_records({"hooks": {"state": wanted}}):
            yield Finding(
                "untrusted", "warden's hooks are not trusted where they stand, so Codex skips them."
            )
        elif found != wanted:
            yield Finding("trust-moved", "A hook that you trusted has moved away from its trust record.")

    def mend(self, document: Document) -> Document:
        hooks = self._once_healed()
        return document if hooks is None else _written(document, self._store.wanted(document.value, hooks))

    def unwire(self, document: Document) -> Document:
        """For after warden's entries have left hooks.json, which may have moved the hooks behind them."""
        return _written(document, self._store.wanted(document.value, self._present() or {}, with_ours=False))


def _following(before: Records, prefix: str, hooks: dict[str, str]) -> Records:
    """The records, with each that has lost its hook moved to where that hook now stands."""
    records = dict(before)
    stray = [key for key in records if key.startswith(prefix) and hash_in(records[key]) != hooks.get(key)]
    moving = {}
    for key, digest in hooks.items():
        if hash_in(before.get(key)) != digest:
            source = next((each for each in stray if hash_in(records.get(each)) == digest), None)
            if source:
                moving[key] = records.pop(source)
    for key, record in moving.items():
        if key in records:
            _set_aside(records, key)
        records[key] = record
    return records


def _set_aside(records: Records, key: str) -> None:
    record = records.pop(key)
    key += _ASIDE
    while records.get(key, record) != record:
        key += _ASIDE
    records[key] = record


def _written(document: Document, wanted: Records) -> Document:
    for key in records_in(document.value).keys() - wanted.keys():
        document = document.remove([*STATE, key])
    for key, record in wanted.items():
        document = document.set([*STATE, key], record)
    return document


def _numbers_wrapped(value: Any) -> Any:
    """Codex's JSON library leaves this trace in the hash of free-form input."""
    if isinstance(value, dict):
        return {key: _numbers_wrapped(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_numbers_wrapped, value))
    return {"$serde_json::private::Number": str(value)} if type(value) in (int, float) else value


def event_key(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
