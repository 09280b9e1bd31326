"""Every way in which a hook that stands in the user's settings file does not guard."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rollback.links import real_path
from standing_orders import Finding
from standing_orders.document import show_path
from standing_orders.files import read_bytes
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.harnesses import settings_text, versions
from warden.harnesses.claude import managed_settings, switches
from warden.harnesses.claude.descriptor import CONFIG_DIR, HARNESS, SHELL_PREFIX
from warden.harnesses.claude.entries import own_entries
from warden.harnesses.claude.managed_settings import ASK_ADMINISTRATOR
from warden.harnesses.claude.switches import DISABLE_ALL
from warden.harnesses.claude.validation import MAX_BYTES, TESTED, rejections
from warden.harnesses.managed_wiring import DROP_IN
from warden.harnesses.moved_home import HOME
from warden.harnesses.settings_text import Settings
from warden.harnesses.versions import Version
from warden.state.installation import Installation

# Files that Claude Code loads, in rising precedence.
_Layers = dict[Path, Settings]

_REASONS_SHOWN = 3


def files(paths: Paths, claude_home: Path, projects: Sequence[Path]) -> list[Path]:
    """All that bears on `findings`, whether it exists or not."""
    found = [claude_home / "settings.json", switches.state_file(paths, claude_home)]
    found += managed_settings.files(paths)
    found += [folder / switches.DROP_INS for folder in switches.managed_folders(paths)]
    found += [file for project in projects for file in project_files(paths, claude_home, project)]
    return list(dict.fromkeys(found))


def findings(
    paths: Paths, claude_home: Path, projects: Sequence[Path], version: Version | None = None
) -> list[Finding]:
    """Leaves out what is healed: the user file's syntax, its switches, and warden's entries in it."""
    user_file, state_file = claude_home / "settings.json", switches.state_file(paths, claude_home)
    user = settings_text.read(user_file)
    managed, found = managed_settings.layers(paths)
    everywhere = {state_file: _state(state_file), user_file: user, **managed}
    found += _rejected(user_file, file_rejections(user_file, user, version), version)
    found += policies(managed)
    found += _variables(everywhere, user_file, managed, paths.home)
    found += [
        *_search_paths(everywhere),
        *_copies({f: s for f, s in managed.items() if f.name != DROP_IN}, paths),
    ]
    # A managed value has the last word, whichever it is.
    is_settled = any(isinstance(settings.get(DISABLE_ALL), bool) for settings in managed.values())
    for project in projects:
        every = {file: settings_text.read(file) for file in project_files(paths, claude_home, project)}
        faults = {file: file_rejections(file, settings, version) for file, settings in every.items()}
        # Where the version leaves it open whether a file is loaded, both cases count.
        surely = {file: every[file] for file in every if not faults[file]}
        maybe = {file: every[file] for file in every if not versions.certain(faults[file], version, TESTED)}
        found += [] if is_settled else [*_project_switch(surely), *_project_switch(maybe)]
        found += [*_shell_prefixes(maybe), *_search_paths(maybe)]
        found += [*_project_homes(maybe, paths.home, version), *_copies(maybe, paths)]
    return list(dict.fromkeys(found))


def project_files(paths: Paths, claude_home: Path, folder: Path) -> list[Path]:
    """The two files of the session's own folder, then the local one of its repository, which beats both."""
    folder = Path(real_path(folder))
    found = [folder / switches.PROJECT_FILE, folder / switches.LOCAL_FILE]
    root = _main_checkout(folder)
    if root and root not in (folder, Path(real_path(paths.home))):
        found.append(root / switches.LOCAL_FILE)
    user_file = real_path(claude_home / "settings.json")
    return [file for file in found if real_path(file) != user_file]


def _main_checkout(folder: Path) -> Path | None:
    """The root of the git repository, or for a linked worktree that of the checkout it was made from."""
    root = next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)
    if root is None:
        return None
    git_dir = root / _pointer(root / ".git").removeprefix("gitdir:").strip()
    common = _pointer(git_dir / "commondir")
    shared = Path(real_path(git_dir / common))
    return shared.parent if common and shared.name == ".git" else root


def _pointer(file: Path) -> str:
    try:
        return os.fsdecode((read_bytes(file) or b"").partition(b"\0")[0]).strip()
    except OSError:
        return ""


def file_rejections(file: Path, settings: Settings, version: tuple[int, ...] | None) -> list[str]:
    with contextlib.suppress(OSError):
        if file.stat().st_size > MAX_BYTES:
            return [f"it is larger than {MAX_BYTES // 2**20} MiB"]
    return rejections(settings, version)


def _rejected(file: Path, reasons: list[str], version: Version | None) -> Iterator[Finding]:
    if sure := versions.certain(reasons, version, TESTED):
        detail = f"Claude Code rejects all of {file}, hooks included: {_first_few(sure)}"
        yield Finding("rejected", detail, f"Correct or remove that in {file}.")
    elif reasons:
        yield versions.doubt("Claude Code", version, TESTED, file, _first_few(reasons))


def _first_few(reasons: list[str]) -> str:
    more = len(reasons) - _REASONS_SHOWN
    return "; ".join(reasons[:_REASONS_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def policy_files(managed: _Layers) -> dict[str, Path]:
    """Each key in force that shuts hooks out, with the file that sets it."""
    set_by: dict[str, Path] = {}
    for file, settings in managed.items():
        for key, earlier in list(set_by.items()):
            # A later value replaces an earlier one, except that two lists are joined.
            value = settings.get(key)
            if value is False or (isinstance(value, list) and not isinstance(managed[earlier][key], list)):
                del set_by[key]
        set_by |= {key: file for (key,) in switches.policy_switches(settings)}
    return set_by


def policies(managed: _Layers) -> Iterator[Finding]:
    for key, file in policy_files(managed).items():
        detail = f"{key} in {file} turns off the user's hooks, warden's among them"
        yield Finding("managed-switch" if key == DISABLE_ALL else "managed-only", detail, ASK_ADMINISTRATOR)


def _variables(layers: _Layers, user_file: Path, managed: _Layers, home: Path) -> Iterator[Finding]:
    """Claude Code heeds these in an `env` block of its state file, the user's file or a managed one."""
    set_by = {name: file for file, settings in layers.items() for name in switches.variables(settings)}
    for file, settings in layers.items():
        remedy = ASK_ADMINISTRATOR if file in managed else f"Remove it from {file}."
        modes = [] if file == user_file else switches.mode_switches(settings)
        for path in modes:
            if set_by[path[-1]] == file:
                cause = "managed-switch" if file in managed else "state-switch"
                yield Finding(cause, f"{show_path(path)} in {file} turns off the user's hooks", remedy)
        if switches.moves_home(settings, home) and set_by[HOME] == file:
            yield _home_moved(file, remedy)
        if switches.moves_config(settings, user_file.parent) and set_by[CONFIG_DIR] == file:
            detail = f"env.{CONFIG_DIR} in {file} leads Claude Code away from the hooks in {user_file}"
            instead = f"Or set {CONFIG_DIR} in your shell, and run `warden install` there."
            yield Finding("config-moved", detail, f"{remedy} {instead}")


def _state(file: Path) -> Settings:
    """That file is large and rewritten all the time, so it is parsed only if it could matter."""
    try:
        data = read_bytes(file) or b""
    except OSError:
        return {}
    names = (*HARNESS.variables, f'"{HOME}"', '"PATH"')
    return settings_text.read(file) if any(name.encode() in data for name in names) else {}


def _project_switch(layers: _Layers) -> Iterator[Finding]:
    deciding = [file for file, settings in layers.items() if DISABLE_ALL in settings]
    if deciding and layers[file := deciding[-1]][DISABLE_ALL]:
        detail = f"{DISABLE_ALL} in {file} turns off every hook in that project, warden's among them"
        yield Finding("project-switch", detail, f"Remove {DISABLE_ALL} from {file}.")


def _project_homes(layers: _Layers, home: Path, version: Version | None) -> Iterator[Finding]:
    for file, settings in layers.items():
        if switches.moves_home(settings, home):
            found = _home_moved(file, f"Remove it from {file}.")
            if version and version >= TESTED:  # which was seen to keep a project's HOME from hooks
                detail = f"env.HOME in {file} would turn warden off, but this Claude Code should ignore it"
                found = dataclasses.replace(found, detail=detail, warning=True)
            yield found


def _home_moved(file: Path, remedy: str) -> Finding:
    return Finding("home-moved", f"env.HOME in {file} leads the hooks away from warden", remedy)


def _search_paths(layers: _Layers) -> Iterator[Finding]:
    """The last to set it decides."""
    deciding = [file for file, settings in layers.items() if "PATH" in switches.variables(settings)]
    if deciding and switches.hides_system_programs(layers[file := deciding[-1]]):
        detail = f"env.PATH in {file} does not lead to the system's `nice`, by which warden's hooks start"
        effect = "so they are silenced or every tool call is blocked"
        remedy = "Put /usr/bin first in it. Claude Code does not expand $PATH there."
        yield Finding("path-switch", f"{detail}, {effect}", remedy)


def _shell_prefixes(layers: _Layers) -> Iterator[Finding]:
    for file, settings in layers.items():
        if switches.variables(settings).get(SHELL_PREFIX):
            detail = f"env.{SHELL_PREFIX} in {file} wraps every hook without `args`, and can silence it"
            remedy = "warden's hooks are immune. Give your own an `args` list, or remove the variable."
            yield Finding("shell-prefix", detail, remedy, warning=True)


def _copies(layers: _Layers, paths: Paths) -> Iterator[Finding]:
    for file, settings in layers.items():
        if own_entries(settings) and real_path(file) not in _profile_files(paths):
            detail = f"{file} holds a copy of warden's hooks, which warden neither updates nor uninstalls"
            yield Finding("copied-entries", detail, f"Remove them from {file}.", warning=True)


def _profile_files(paths: Paths) -> set[str]:
    """To another profile, the main one's file is that of a project: the home folder, or the dotfiles."""
    homes = [paths.home / ".claude"]
    with contextlib.suppress(WardenError, OSError):
        if installation := Installation.load(paths):
            homes += [Path(site.home) for site in installation.sites if site.harness == "claude"]
    return {real_path(home / "settings.json") for home in homes}
