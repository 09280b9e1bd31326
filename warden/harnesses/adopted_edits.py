"""Whether an edit of a settings file would change an adopted hook, or turn it off."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from standing_orders.document import lookup
from standing_orders.json5_document import JsoncDocument
from standing_orders.toml_document import TomlDocument
from warden.harnesses import settings_text
from warden.harnesses.codex.trust import hash_in, hook_hash, records_in
from warden.harnesses.copilot.handlers import respelt
from warden.harnesses.hook_table import entries
from warden.harnesses.settings_text import Settings
from warden.state.installation import AdoptedHook


def objection(hooks: Sequence[AdoptedHook], file: Path, before: str | None, after: str) -> str | None:
    old, new = _parsed(file, before or ""), _parsed(file, after)
    for hook in hooks:
        if old is None:  # such as a skill, whose entry is in its front matter
            harmed = hook.file == str(file) and before != after
        else:
            was, now = set(_supports(hook, old)), set(_supports(hook, new or {}))
            harmed = bool(was - now)
        if harmed:
            return f"it changes or turns off the adopted hook {hook.id} (`warden disown` would release it)"
    return None


def _parsed(file: Path, text: str) -> Settings | None:
    if file.suffix == ".toml":
        return settings_text.parse(text, TomlDocument)
    return settings_text.parse(text or "{}", JsoncDocument) if file.suffix == ".json" else None


def _supports(hook: AdoptedHook, settings: Settings) -> Iterator[str]:
    """Each thing that holds in these settings, and that the hook needs in order to run."""
    for entry in entries(settings):
        is_it = hook.handler in (entry.handler, respelt(entry.handler))
        if is_it and (entry.event, entry.matcher) == (hook.event, hook.matcher):
            yield "its entry"
    if settings.get("disableAllHooks") is not True:
        yield "not turned off with its file"
    disabled = _listed(lookup(settings, ["hooksConfig", "disabled"]))
    if (hook.handler.get("name") or hook.handler.get("command")) not in disabled:
        yield "not disabled by name"
    digest = hook_hash(hook.event, hook.matcher, hook.handler)
    for key, record in records_in(settings).items():
        if hash_in(record) == digest and record.get("enabled") is not False:
            yield f"trusted at {key}"
    if name := hook.plugin:
        enabled, installed = lookup(settings, ["enabledPlugins", name]), lookup(settings, ["plugins", name])
        barred = any(str(rule).startswith("!") for rule in _listed(lookup(settings, [name, "overrides"])))
        facts = {
            "enabled": enabled,
            "installed": installed,
            "not disabled": not (enabled is False or lookup(installed, ["enabled"]) is False or barred),
            "marketplace": name.partition("@")[2] in settings,
        }
        yield from (fact for fact, holds in facts.items() if holds)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
