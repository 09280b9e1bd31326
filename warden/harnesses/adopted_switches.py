"""The edits and commands that would take an adopted hook out of service, for self-protection."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from standing_orders.document import lookup
from warden.harnesses import settings_text
from warden.harnesses.copilot.handlers import respelt
from warden.harnesses.hook_table import entries
from warden.harnesses.settings_text import Settings
from warden.model.off_switches import OffSwitches, SwitchFile
from warden.state.installation import AdoptedHook

_PLUGIN_COMMANDS = ("plugin", "plugins", "extension", "extensions")
_REMOVING = ("disable", "uninstall", "remove", "rm")
_PLUGIN_RECORDS = ("installed_plugins.json", "known_marketplaces.json")


def with_adopted(switches: OffSwitches, home: Path, hooks: Sequence[AdoptedHook]) -> OffSwitches:
    """A site's off switches, and those of the hooks that were adopted there."""
    plugins = [hook for hook in hooks if hook.plugin]
    files = {each.pattern: False for each in switches.files if each.pattern.suffix in (".json", ".toml")}
    own = home / ("hooks.json" if {"codex", "cursor-agent"} & {*switches.programs} else "settings.json")
    files |= {Path(hook.file or own): True for hook in hooks}
    files |= {home / "plugins" / name: False for name in _PLUGIN_RECORDS if plugins}
    more = (
        SwitchFile(file, holds, functools.partial(_objection, hooks, file), is_adopted=True)
        for file, holds in files.items()
    )
    return switches._replace(
        files=(*switches.files, *more),
        keys=(*switches.keys, *(hook.plugin for hook in plugins)),
        scripts={script: hook.id for hook in hooks for script in hook.scripts},
        removed_plugin=functools.partial(_removed_plugin, plugins),
    )


def _removed_plugin(hooks: Sequence[AdoptedHook], arguments: list[str]) -> str | None:
    operands = [word for word in arguments if not word.startswith("-")]
    start = next((place for place, word in enumerate(operands) if word in _PLUGIN_COMMANDS), len(operands))
    verb = next((place for place, word in enumerate(operands) if place > start and word in _REMOVING), None)
    if verb is None or arguments[-1] in ("--help", "-h"):
        return None
    named, is_market = operands[verb + 1 :], "marketplace" in operands[start:verb]
    takes_any = not {"--all", "-a"}.isdisjoint(arguments) or any("*" in word for word in named)
    for hook in hooks:
        name, _, market = hook.plugin.lower().partition("@")
        if takes_any or {*([market] if is_market else [name, hook.plugin.lower()])} & set(
            map(str.lower, named)
        ):
            return hook.plugin
    return None


def _objection(hooks: Sequence[AdoptedHook], file: Path, before: str | None, after: str) -> str | None:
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
    # Few calls write one of these files, and the others need not load their parsers.
    from standing_orders.json5_document import JsoncDocument
    from standing_orders.toml_document import TomlDocument

    if file.suffix == ".toml":
        return settings_text.parse(text, TomlDocument)
    return settings_text.parse(text or "{}", JsoncDocument) if file.suffix == ".json" else None


def _supports(hook: AdoptedHook, settings: Settings) -> Iterator[str]:
    """Each thing that holds in these settings, and that the hook needs in order to run."""
    from warden.harnesses.codex.trust import hash_in, hook_hash, records_in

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
