"""Hermes's shell hooks, each of which needs consent, and its plugins."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from standing_orders import ParseError
from standing_orders.document import lookup
from standing_orders.files import read_bytes
from warden.harnesses import settings_text
from warden.harnesses.hermes import loadability, switches
from warden.harnesses.hermes.descriptor import SAFE_MODE
from warden.harnesses.hermes.program import PLUGIN
from warden.harnesses.settings_text import Settings, text_of
from warden.inventory import tables
from warden.inventory.calling import IN_PROCESS
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.state.installation import Site


def in_home(machine: Machine, site: Site, project: Path | None) -> Found:
    home = Path(site.home)
    config, consent = home / "config.yaml", home / "shell-hooks-allowlist.json"
    managed = switches.managed_folder(machine.paths) / config.name
    env_files = switches.env_files(machine.paths, home)
    version = loadability.installed_version(Path(site.program) if site.program else None)
    files = (config, managed, consent, *env_files)
    user = Hook("", "hermes", Scope.USER, config, site=site.id, version=version, loaded_by=files)
    said = [(file, is_on) for file in env_files if (is_on := switches.safe_mode(text_of(file))) is not None]
    if said and said[0][1]:
        user = tables.hindered(user, tables.turned_off(SAFE_MODE, said[0][0]))
    settings = _read(config) | _read(managed)
    accepts_all = str(settings.get("hooks_auto_accept")).lower() in ("true", "1", "yes", "on") or any(
        "HERMES_ACCEPT_HOOKS" in each for each in (machine.environment, *map(text_of, env_files))
    )
    approvals = settings_text.read(consent).get("approvals")
    approved = [
        (lookup(each, ["event"]), lookup(each, ["command"]))
        for each in (approvals if isinstance(approvals, list) else ())
    ]
    detail = "You have not consented to it, so Hermes skips it wherever it cannot ask, as in the gateway."
    untrusted = Fault("untrusted", detail, "Start `hermes chat` on a terminal, and approve it.")
    hooks = [
        hook
        if accepts_all or not hook.event or (hook.event, hook.command.strip()) in approved
        else tables.hindered(hook, untrusted)
        for source in (user, dataclasses.replace(user, scope=Scope.MANAGED, file=managed))
        for hook in tables.numbered(_shell_hooks(source))
    ]
    return Found([*hooks, *_plugins(user, home, settings)], [*files, home / "plugins"])


def in_project(machine: Machine, site: Site, project: Path) -> Found:
    return Found()


def _shell_hooks(source: Hook) -> Iterator[Hook]:
    try:
        data = read_bytes(source.file) or b""
        table = _parse(data).get("hooks") if b"hooks" in data else None
    except (OSError, ParseError) as error:
        detail = f"{source.file} cannot be read ({error}), so no hook in it runs."
        yield tables.whole_file(
            source, Fault("rejected", detail, "Correct that.", dead=isinstance(error, ParseError))
        )
        return
    detail = "It is not an item with a `command` in a list under its event, so Hermes never runs it."
    astray = tables.hindered(source, Fault("misshapen", detail, "Write it as `- command: ...`."))
    for event, items in table.items() if isinstance(table, dict) else ():
        for index, item in enumerate(items if isinstance(items, list) else [items]):
            if isinstance(items, list) and isinstance(lookup(item, ["command"]), str):
                yield tables.single(source, event, item, ("hooks", event, index))
            elif item and event != "output_spill":
                yield tables.single(astray, event, item if isinstance(item, dict) else {"command": item})


def _plugins(user: Hook, home: Path, settings: Settings) -> Iterator[Hook]:
    """As far as their manifests name their hooks."""
    enabled, disabled = (
        found if isinstance(found := lookup(settings, key), list) else []
        for key in (switches.ENABLED, switches.DISABLED)
    )
    for file in sorted(home.glob("plugins/*/plugin.y*ml")):
        manifest, root = _read(file), file.parent
        names = [str(manifest.get("name", root.name)), root.name]
        source = dataclasses.replace(user, scope=Scope.PLUGIN, file=file, plugin=names[0], plugin_root=root)
        if any(name in disabled for name in names) or not any(name in enabled for name in names):
            fix = "If you want it, run `hermes plugins enable` with its name."
            source = tables.hindered(
                source, tables.plugin_disabled(f"{user.file} does not enable its plugin", fix)
            )
        events = manifest.get("provides_hooks") or manifest.get("hooks")
        for event in events if isinstance(events, list) and names[0] != PLUGIN else ():
            yield tables.single(source, str(event), {"type": IN_PROCESS})


def _read(file: Path) -> Settings:
    return (switches.parse(text) or {}) if (text := text_of(file)) else {}


def _parse(data: bytes) -> Settings:
    from standing_orders.yaml_document import YamlDocument  # PyYAML is slow to load, and few have Hermes

    return YamlDocument.parse(data).value
