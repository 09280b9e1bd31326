"""Runs the supervisor under the user's service manager."""

import sys
from pathlib import Path
from typing import Protocol

from warden.base.paths import Paths
from warden.service.launchd import PLIST, Launchd
from warden.service.systemd import UNIT, Systemd
from warden.service.units import NoManager, template

__all__ = ["Manager", "NoManager", "find_manager", "manager_named", "preload"]


class Manager(Protocol):
    name: str
    unit_file: Path
    restart_command: str
    log_hint: str  # a command that shows the supervisor's output

    def check(self) -> None:
        """Raise NoManager unless the manager answers."""

    def render(self, command: list[str]) -> bytes:
        """The unit that runs `command`. It depends on that and on the paths alone."""

    def start(self, command: list[str]) -> list[str]:
        """Write the unit if it differs, enable it, and start or restart it. Returns hints for the user."""

    def rewrite(self, command: list[str]) -> None:
        """Have an existing unit run `command` from its next start. The supervisor is left running."""

    def remove(self) -> None:
        """Stop, disable and delete the unit. It is deleted even if this raises, so a second call passes."""


def find_manager(paths: Paths) -> Manager:
    manager = manager_named("launchd" if sys.platform == "darwin" else "systemd", paths)
    manager.check()
    return manager


def preload() -> None:
    """For a process that may outlive its package, and still has to write a unit."""
    template(PLIST)
    template(UNIT)


def manager_named(name: str, paths: Paths) -> Manager:
    """The manager that an installation recorded, whether or not it answers now."""
    if name == Systemd.name:
        return Systemd(paths)
    if name == Launchd.name:
        return Launchd(paths)
    raise NoManager(f"warden knows no service manager called {name!r}. Run `warden install` again.")
