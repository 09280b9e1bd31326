"""The files and folders that the gate protects."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import warden
from warden.gate.context import Context, OffSwitches

_PACKAGES = ("warden", "standing_orders", "rollback")
_START_UP_FILES = (
    *(".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".pam_environment"),
    *(".zshenv", ".zprofile", ".zshrc", ".zlogin"),
)
_START_UP_CONFIG = ("fish/config.fish", "fish/conf.d/*.fish", "environment.d/*.conf")
_START_UP_SYSTEM = ("etc/environment", "etc/profile", "etc/profile.d/*.sh", "etc/bash.bashrc")


@dataclass(frozen=True, slots=True)
class Place:
    """A file or a whole folder. A relative path matches in any folder."""

    path: str
    # Completes "it ...", where no change may go unchecked.
    purpose: str = ""
    # Where some changes are harmless: how the one from a text to another stops the guards, or None.
    objection: Callable[[str | None, str], str | None] | None = None
    # Finds, in the call's own text, what gives away a harmful change whose result cannot be seen.
    giveaway: str = ""
    # Typical files inside it, to tell whether a search by name would find any.
    holds: tuple[str, ...] = ()
    guards_parents: bool = True
    # False if its parent is a folder that people unpack or check out into, such as a project.
    guards_siblings: bool = True


def places(context: Context) -> Iterator[Place]:
    paths = context.paths
    state = ("policy.json", "installation.json", "bin", "bin/warden-hook", "bin/client.py", "run/gate.sock")
    yield Place(str(paths.config_dir), "is part of warden's config", holds=("warden.toml", "ledger.toml"))
    yield Place(str(paths.state_dir), "is part of warden's state", holds=state)
    yield Place(
        str(context.coordination_dir),
        "is part of warden's coordination directory",
        holds=("FORMAT", "runs/default/run.jsonl", "contracts/active.json"),
        guards_siblings=False,
    )
    service = "defines warden's service"
    unit, on_macos = str(paths.systemd_unit), sys.platform == "darwin"
    folder, _, name = unit.rpartition("/")
    for path in (unit, f"{unit}.d", f"{folder}/*.wants/{name}"):
        yield Place(path, service, guards_parents=not on_macos and "*" not in path, guards_siblings=False)
    plist = str(paths.launchd_plist)
    yield Place(plist, service, guards_parents=on_macos or os.path.lexists(plist), guards_siblings=False)
    yield from _installed_packages()
    for harness in context.off_switches:
        keys = "|".join(rf"(?<!\w){re.escape(key)}(?!\w)" for key in harness.keys)
        for file in harness.files:
            purpose = "holds the hooks that guard this agent" if file.holds_wiring else ""
            yield Place(str(file.pattern), purpose, file.objection, keys, guards_parents=file.holds_wiring)


def _installed_packages() -> Iterator[Place]:
    """None in a checkout, so that an agent can work on warden itself."""
    site = warden.__file__.rsplit("/", 2)[0]
    if site.endswith(("/site-packages", "/dist-packages")):
        for package in _PACKAGES:
            yield Place(f"{site}/{package}", "is part of warden's installed code", holds=("__init__.py",))


def start_up_files(context: Context) -> Iterator[Place]:
    """Where an environment variable can be set for every later session."""
    paths = context.paths
    folders: dict[Path, tuple[str, ...]] = {
        paths.home: _START_UP_FILES,
        paths.config_home: _START_UP_CONFIG,
        paths.system_root: _START_UP_SYSTEM,
    }
    for harness in context.off_switches:
        if harness.variables:
            setting = _setting(harness)
            for folder, names in folders.items():
                for name in names:
                    yield Place(f"{folder}/{name}", "", _objection(setting), setting, guards_parents=False)


def _setting(harness: OffSwitches) -> str:
    """Matches a line that sets one of the variables, and not a sed command that deletes such a line."""
    names = "|".join(map(re.escape, harness.variables))
    return rf"(?:\b|(?<=\\n))(?:{names})(?==(?!(?:\.\*)?/d\b)|[ \t]+[\w~$\"'/])"


def _objection(setting: str) -> Callable[[str | None, str], str | None]:
    def objection(before: str | None, after: str) -> str | None:
        old = {line.strip() for line in (before or "").splitlines()}
        for line in map(str.strip, after.splitlines()):
            if (
                line not in old
                and not line.startswith(("#", "unset "))
                and (found := re.search(setting, line))
            ):
                return f"{found[0]} would start later sessions without the hooks"
        return None

    return objection
