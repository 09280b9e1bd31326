"""The files and folders that the gate protects."""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import warden
from warden.base.paths import Paths
from warden.gate.context import Context

_PACKAGES = ("warden", "standing_orders", "rollback")
_START_UP_FILES = (
    *(".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_aliases", ".pam_environment"),
    *(".zshenv", ".zprofile", ".zshrc", ".zlogin"),
)
_START_UP_CONFIG = ("fish/config.fish", "fish/conf.d/*.fish", "environment.d/*.conf")
_START_UP_SYSTEM = ("etc/environment", "etc/profile", "etc/profile.d/*.sh", "etc/bash.bashrc")
# Many start-up files set XDG_CONFIG_HOME to its default, which moves nothing.
_USUAL_CONFIG = r"""(?<=_CONFIG_HOME)=["']?(?:\$\{\w+:[-=])?(?:~|\$\{?HOME\}?)"?/\.config/?(?![\w./-])"""


class Place(NamedTuple):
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
    # True for a file among the user's work, which unknown programs check and whose folder git tidies.
    is_worked_on: bool = False


def places(context: Context) -> Iterator[Place]:
    yield from _own_places(context.paths, context.coordination_dir)
    yield from _installed_packages()
    for harness in context.off_switches:
        keys = _any_word(harness.keys)
        for script, id in harness.scripts.items():
            purpose = f"is a script of the adopted hook {id} (`warden disown` would release it)"
            yield Place(script, purpose, guards_siblings=False, is_worked_on=True)
        for file in harness.files:
            purpose = "holds the hooks that guard this agent" if file.holds_wiring else ""
            if file.pattern.suffix == ".plist":
                purpose = "holds a policy that can turn the hooks off"
                yield _preferences(file.pattern, purpose)
            place = Place(str(file.pattern), purpose, file.objection, keys, guards_parents=file.holds_wiring)
            yield place._replace(is_worked_on=True) if file.is_adopted else place


def _preferences(plist: Path, purpose: str) -> Place:
    """The file that `defaults` writes when it is given the plist's domain in place of its path."""
    return Place(f"Library/Preferences/{plist.name}", purpose, guards_parents=False)


@functools.lru_cache(maxsize=8)
def _any_word(words: tuple[str, ...]) -> str:
    return "|".join(rf"(?<!\w){re.escape(word)}(?!\w)" for word in words)


@functools.lru_cache(maxsize=8)
def _own_places(paths: Paths, coordination_dir: Path) -> tuple[Place, ...]:
    config, service = "is part of warden's config", "defines warden's service"
    config_files = ("warden.toml", "ledger.toml")
    state = ("policy.json", "installation.json", "bin", "bin/warden-hook", "bin/client.py", "run/gate.sock")
    shared = ("FORMAT", "runs/default/run.jsonl", "contracts/active.json")
    unit, plist, on_macos = paths.systemd_unit, paths.launchd_plist, sys.platform == "darwin"
    return (
        Place(str(paths.config_dir), config, holds=config_files),
        # Either may be a link into a dotfiles folder.
        *(Place(f"{paths.config_dir}/{name}", config, guards_siblings=False) for name in config_files),
        Place(str(paths.state_dir), "is part of warden's state", holds=state),
        # An agent may run as root, as in a CI image.
        Place(str(paths.managed.config_dir), config, guards_parents=False, guards_siblings=False),
        Place(str(paths.managed.state_dir), "is warden's own", guards_parents=False, guards_siblings=False),
        Place(str(paths.state_link), "leads the hooks to warden", guards_siblings=False),
        Place(
            str(coordination_dir),
            "is part of warden's coordination directory",
            holds=shared,
            guards_siblings=False,
        ),
        Place(str(unit), service, guards_parents=not on_macos, guards_siblings=False),
        Place(f"{unit}.d", service, guards_parents=False),
        Place(f"{unit.parent}/*.wants/{unit.name}", service, guards_parents=False),
        Place(str(plist), service, guards_parents=on_macos, guards_siblings=False),
        _preferences(plist, service),
    )


def _installed_packages() -> Iterator[Place]:
    """None in a checkout, so that an agent can work on warden itself."""
    site = warden.__file__.rsplit("/", 2)[0]
    if site.endswith(("/site-packages", "/dist-packages")):
        for package in _PACKAGES:
            yield Place(f"{site}/{package}", "is part of warden's installed code", holds=("__init__.py",))


def start_up_files(context: Context) -> Iterator[Place]:
    """Where an environment variable can be set for every later session."""
    for harness in context.off_switches:
        if harness.variables:
            yield from _start_up_files(context.paths, _setting(tuple(harness.variables)))


@functools.lru_cache(maxsize=64)
def _start_up_files(paths: Paths, setting: str) -> tuple[Place, ...]:
    folders: dict[Path, tuple[str, ...]] = {
        paths.home: _START_UP_FILES,
        paths.config_home: _START_UP_CONFIG,
        paths.system_root: _START_UP_SYSTEM,
    }
    files = (f"{folder}/{name}" for folder, names in folders.items() for name in names)
    return tuple(Place(file, "", _objection(setting), setting, guards_parents=False) for file in files)


def _setting(variables: tuple[str, ...]) -> str:
    """Matches a line that sets one of the variables, and not a sed command that deletes such a line."""
    names = "|".join(map(re.escape, variables))
    return rf"(?:\b|(?<=\\n))(?:{names})(?!{_USUAL_CONFIG})(?==(?!(?:\.\*)?/d\b)|[ \t]+[\w~$\"'/])"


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
