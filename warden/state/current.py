"""The paths, the situation and the folder that a command run from this shell works with."""

from pathlib import Path

from warden.base.paths import Paths
from warden.state import state_link
from warden.state.installation import Installation
from warden.state.situation import Situation


def installed_paths() -> Paths:
    """The config and the state stay where they were at install, whatever this shell's XDG variables say."""
    paths = state_link.followed(Paths.from_environment())
    installation = Installation.load(paths)
    if installation and installation.paths.home == paths.home:
        return paths._replace(config_home=installation.paths.config_home)
    return paths


def current_situation(*, store: bool = False) -> Situation:
    return Situation.load(installed_paths(), store=store)


def current_folders() -> list[Path]:
    """The working folder, or none if it was deleted."""
    try:
        return [Path.cwd()]
    except FileNotFoundError:
        return []
