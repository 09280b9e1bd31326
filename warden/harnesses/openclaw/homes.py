"""Where OpenClaw keeps its config, and where warden keeps the plugin for it.

A site's home is OpenClaw's state folder, or the config file itself if that was given another name.
"""

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from standing_orders.document import lookup
from standing_orders.time_limit import Stalled, through_links
from warden.base.paths import Paths
from warden.harnesses.openclaw.descriptor import VARIABLES
from warden.harnesses.openclaw.includes import Config

CONFIG_NAME = "openclaw.json"
PROFILE_PREFIX = ".openclaw-"

_ANY_LOAD_PATH = re.compile(r"/warden/plugins/(openclaw-\w+|releases/openclaw-\w+/current)/?$")


def homes(paths: Paths, environment: Mapping[str, str]) -> list[Path]:
    """The one that this environment selects, then every other that has a config."""
    config, state, base, profile = (environment.get(name, "").strip() for name in VARIABLES)
    parent = paths.expand(base).absolute() if base else paths.home
    main = paths.expand(config or state).absolute() if config or state else profile_home(parent, profile)
    legacy = parent / ".clawdbot"
    if main == parent / ".openclaw" and not main.exists() and legacy.is_dir():
        main = legacy  # OpenClaw goes on using it for as long as there is no new one
    if main.name == CONFIG_NAME:
        main = main.parent
    return list(dict.fromkeys([main, *configured(parent)]))


def configured(parent: Path) -> list[Path]:
    """The default home and the profiles' homes in this folder, as far as they have a config."""
    candidates = [parent / ".openclaw", *sorted(parent.glob(f"{PROFILE_PREFIX}*"))]
    return [each for each in candidates if os.path.exists(each / CONFIG_NAME)]


def profile_home(parent: Path, profile: str) -> Path:
    return parent / (".openclaw" if profile.lower() in ("", "default") else PROFILE_PREFIX + profile)


def config_file(home: Path) -> Path:
    try:
        return through_links(lambda _: _config_file(home), home / CONFIG_NAME)
    except Stalled:  # the orders on that file report it
        return home / CONFIG_NAME


def _config_file(home: Path) -> Path:
    if home.suffix in (".json", ".json5") or os.path.isfile(home):
        return home
    usual, legacy = home / CONFIG_NAME, home / "clawdbot.json"
    return legacy if os.path.exists(legacy) and not os.path.exists(usual) else usual


def workspaces(paths: Paths, config: Config) -> Iterator[Path]:
    """Those that the config names. An agent with none of its own may have a folder in the default one."""
    agents = {
        str(id): agent
        for spot in config.spots(("agents", "entries"))
        if isinstance(spot.value, dict)
        for id, agent in spot.value.items()
    }
    listed = config.get(("agents", "list"))
    agents |= {str(lookup(each, ["id"])): each for each in (listed if isinstance(listed, list) else ())}
    default = config.get(("agents", "defaults", "workspace"))
    own = [lookup(agent, ["workspace"]) or (default and f"{default}/{id}") for id, agent in agents.items()]
    for folder in [default, *own]:
        if isinstance(folder, str) and (path := paths.expand(folder.replace("${HOME}", "~"))).is_absolute():
            yield path


def store_folder(paths: Paths) -> Path:
    """Apart from the guards' store, so that `warden rollback` never takes the plugin away."""
    return paths.state_dir / "plugins"


def release_name(home: Path) -> str:
    return f"openclaw-{zlib.crc32(os.fsencode(home)):08x}"


def plugin_link(paths: Paths, home: Path) -> Path:
    """Leads to the current release, under a name that is the same on every machine."""
    return store_folder(paths) / release_name(Path(paths.portable(home)))


def portable_load_path(paths: Paths, home: Path) -> str:
    """As it is spelled in the config. `~` would not do, since there it follows OPENCLAW_HOME."""
    return paths.portable(paths.linked(plugin_link(paths, home))).replace("~", "${HOME}", 1)


def load_path(paths: Paths, home: Path, listed: Iterable[object]) -> str:
    """The one for a config that lists these. This machine's of release 0.1.0 may stay."""
    link = store_folder(paths) / "releases" / release_name(home) / "current"
    former = re.sub(r"\$\{[A-Z_][A-Z0-9_]*\}", r"$\g<0>", str(link))  # or `${NAME}` would be a variable
    ours = [item for item in listed if is_load_path(item)]
    return former if ours == [former] else portable_load_path(paths, home)


def is_load_path(item: object) -> bool:
    """True for that of any home, so that one from another machine is replaced, not doubled."""
    return isinstance(item, str) and bool(_ANY_LOAD_PATH.search(item))
