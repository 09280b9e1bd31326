"""OpenClaw's plugins, as far as their entry files show which events they take, and its HOOK.md hooks."""

import dataclasses
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from standing_orders.document import lookup
from warden.harnesses import settings_text
from warden.harnesses.openclaw import homes
from warden.harnesses.openclaw.includes import Config
from warden.harnesses.settings_text import text_of
from warden.inventory import tables
from warden.inventory.calling import IN_PROCESS
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.state.installation import Site

_MANIFEST = "openclaw.plugin.json"
_TAKES = re.compile(r"""\bapi\.(on|registerHook)\(\s*["'`](\w+)["'`]""")
_TOOL_EVENTS = ("before_tool_call", "after_tool_call")
_OF_THE_CONVERSATION = ("before_prompt_build", "before_agent_run", "before_agent_finalize", "agent_end")
_SEES_NO_CALLS = Fault(
    "event",
    "OpenClaw sends tool calls only to a plugin's `api.on`, so this never runs.",
    "Take the event with `api.on` in a plugin.",
)


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    config = Config(homes.config_file(Path(site.home)))
    home, listed = config.root.parent, _list(config.get(("plugins", "load", "paths")))
    source = Hook("", "openclaw", Scope.PLUGIN, config.root, site=site.id, loaded_by=tuple(config.files()))
    named = (
        str(each).replace("${HOME}", "~").replace("\0", "") for each in listed if not homes.is_load_path(each)
    )
    roots = [*(home / machine.paths.expand(each) for each in named), *sorted(home.glob("extensions/*"))]
    hooks = [hook for root in dict.fromkeys(roots) for hook in _plugin_hooks(source, config, root)]
    for file in sorted(home.glob("hooks/*/HOOK.md")):
        each = dataclasses.replace(source, scope=Scope.USER, file=file)
        events = re.search(r"""events["']?\s*:\s*\[([^]]*)""", text_of(file))
        for event in re.findall(r"[\w:-]+", events[1]) if events else ():
            faults = [_SEES_NO_CALLS] if event in _TOOL_EVENTS else []
            hooks.append(tables.single(tables.hindered(each, *faults), event, {"type": IN_PROCESS}))
    return Found(hooks, [*config.files(), home / "extensions", home / "hooks"])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    if not (machine.anywhere and os.path.exists(project / _MANIFEST)):
        return Found()
    return Found(
        list(_plugin_hooks(Hook("", "openclaw", Scope.PLUGIN, project, project=project), None, project))
    )


def _plugin_hooks(source: Hook, config: Config | None, root: Path) -> Iterator[Hook]:
    name = str(settings_text.read(root / _MANIFEST).get("id", root.name))
    source = dataclasses.replace(source, plugin=name, plugin_root=root)
    if "$" not in str(root) and not os.path.exists(root):
        detail = "A path in plugins.load.paths leads nowhere, so no hook of that plugin runs."
        yield tables.whole_file(
            source, Fault("plugin-missing", detail, "Put the plugin back, or remove the path.")
        )
    if config and _is_off(config, name):
        source = tables.hindered(
            source, tables.plugin_disabled(f"{config.root} disables its plugin", "Enable it there.")
        )
    may_listen = not config or config.get(("plugins", "entries", name, "hooks", "allowConversationAccess"))
    entry_files = _list(lookup(settings_text.read(root / "package.json"), ["openclaw", "extensions"]))
    for file in (root / str(each).replace("\0", "") for each in entry_files or ["index.js", "index.ts"]):
        for how, event in dict.fromkeys(_TAKES.findall(text_of(file))):
            each = dataclasses.replace(source, file=file)
            if how == "registerHook" and event in _TOOL_EVENTS:
                each = tables.hindered(each, _SEES_NO_CALLS)
            elif event in _OF_THE_CONVERSATION and not may_listen:
                detail = "The plugin has no access to the conversation, so OpenClaw drops this hook."
                fix = "Set hooks.allowConversationAccess in the plugin's entry of the config."
                each = tables.hindered(each, Fault("untrusted", detail, fix))
            yield tables.single(each, event, {"type": IN_PROCESS})


def _is_off(config: Config, name: str) -> bool:
    allowed, entry = _list(config.get(("plugins", "allow"))), ("plugins", "entries", name)
    return (
        any(config.get((*keys, "enabled")) is False for keys in (("plugins",), entry))
        or name in _list(config.get(("plugins", "deny")))
        or bool(allowed and name not in allowed and config.get(entry) is None)
    )


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
