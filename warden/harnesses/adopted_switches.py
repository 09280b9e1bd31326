"""The edits and commands that would take an adopted hook out of service, for self-protection."""

import functools
from collections.abc import Sequence
from pathlib import Path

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
    from warden.harnesses import adopted_edits  # few calls write these files, and it loads their parsers

    return adopted_edits.objection(hooks, file, before, after)
