"""Why Hermes would not load a plugin that is in place and enabled."""

from collections.abc import Iterator
from pathlib import Path

from rollback.links import real_path
from standing_orders import Finding
from warden.base.paths import Paths
from warden.harnesses import moved_home, versions
from warden.harnesses.hermes import switches
from warden.harnesses.hermes.descriptor import SAFE_MODE
from warden.harnesses.hermes.program import PLUGIN
from warden.harnesses.settings_text import text_of

TESTED = (0, 19, 0)


def files(paths: Paths, home: Path) -> list[Path]:
    configs = [folder / "config.yaml" for folder in (home, switches.managed_folder(paths))]
    return [*configs, *switches.env_files(paths, home), home / "plugins"]


def findings(paths: Paths, home: Path, program: Path | None = None) -> Iterator[Finding]:
    config, managed = home / "config.yaml", switches.managed_folder(paths) / "config.yaml"
    settings = switches.parse(text_of(config))
    if settings is None:
        yield Finding("rejected", f"{config} does not parse, so Hermes loads no plugin.")
    for reason in switches.spoilt(settings or {}):
        if versions.certain([reason], version := installed_version(program), TESTED):
            yield Finding("rejected", f"In {config}, {reason}.", "Change it there, then restart Hermes.")
        else:
            yield versions.doubt("Hermes", version, TESTED, config, reason)
    for reason in switches.overrides(switches.parse(text_of(managed)) or {}):
        detail = f"{managed} overrides your settings, and there {reason}."
        yield Finding("managed", detail, "Ask whoever manages this machine to change it.")
    # warden keeps a copy of each file that it edits. These hold the user's keys, so it edits none.
    for file in switches.env_files(paths, home):
        if (is_on := switches.safe_mode(text_of(file))) is not None:
            if is_on:
                detail = f"{file} sets {SAFE_MODE}, which turns every plugin off."
                yield Finding("off-switch", detail, "Remove that line, then restart Hermes.")
            break
    for file in switches.env_files(paths, home)[:2]:  # the last one overrides no variable
        if moved_home.moved_by_env_file(text_of(file), paths.home):
            yield moved_home.env_file_finding(file, "Hermes")
    for manifest in sorted((home / "plugins").glob("*/plugin.y*ml")):
        if manifest.parent.name > PLUGIN and switches.takes_our_name(text_of(manifest)):
            detail = f"{manifest.parent} is named {PLUGIN} too, and Hermes loads it in place of warden's."
            yield Finding("shadowed", detail, "Move that folder elsewhere, then restart Hermes.")


def installed_version(program: Path | None) -> versions.Version | None:
    """From the environment that its script is in."""
    root = Path(real_path(program)).parent.parent if program else None
    found = root.glob("lib/python*/site-packages/hermes_agent-*.dist-info") if root else ()
    return next((versions.parse(each.name.partition("-")[2]) for each in found), None)
