"""The managed installation is root's alone to change, and every account can read what its hook needs."""

import contextlib
import functools
import stat
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from rollback import durable, releases
from standing_orders import Finding, Order, order
from warden.base import root_only
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.guards.sources import Source
from warden.guards.store import store_of
from warden.harnesses.installed import wired_files
from warden.harnesses.managed_wiring import FILE_MODE, FOLDER_MODE
from warden.state.installation import Installation
from warden.state.situation import Situation

_PACKAGES = ("warden", "standing_orders", "rollback")
_REMEDY = "Give it to root, and let others read but not write it (chown root, chmod go=rX)."


def orders(situation: Situation) -> Iterator[Order]:
    installation = situation.require_installation()

    def check_modes() -> Iterator[Finding]:
        for path, mode in _wrong_modes(installation):
            yield Finding("mode", f"{path} does not have mode {mode:o}.")

    def check(faults: functools.partial[Iterator[str]]) -> Iterator[Finding]:
        if found := next(faults(), None):
            yield Finding("exposed", f"{found}.", _REMEDY)

    paths = situation.paths
    yield order(
        "modes",
        check_modes,
        functools.partial(_set_modes, installation),
        watch=list(_modes(installation)),
        remember=functools.partial(share, situation),
        holds="Every account can read the hooks, the launcher and the guards.",
    )
    yield order(
        "root-only.files",
        functools.partial(check, functools.partial(_faults_of_files, installation)),
        watch=[paths.config_file, paths.ledger_file],
        holds="Only root can change the policy, the hooks and the guards.",
    )
    yield order(
        "root-only.code",
        functools.partial(check, functools.partial(_faults_of_code, installation)),
        watch=installation.runtime.essentials(),
        every=3600,
        slow=True,
        holds="Only root can change warden's code and its Python, and every account can read them.",
    )


def require_root_only(installation: Installation) -> None:
    if found := next(_faults_of_files(installation), None):
        raise WardenError(f"{found}. Nothing was changed. {_REMEDY}")
    if found := next(_faults_of_code(installation), None):
        raise WardenError(
            f"{found}, and every account's hook would run warden from there. Nothing was changed. "
            "As root and with umask 022, install warden in a venv of the system's Python."
        )


def require_roots_sources(sources: Iterable[Source], paths: Paths) -> None:
    """Root runs a guard's cases, and so must not take the guard from a folder that a user can write to."""
    if not paths.is_managed:
        return
    if found := root_only.fault(paths.config_file, paths.system_root):
        raise WardenError(f"{found}, so a user could name the guards. Nothing was changed. {_REMEDY}")
    for folder in filter(None, (source.local_path for source in sources)):
        if found := next(root_only.faults_within(folder, paths.system_root), None):
            raise WardenError(
                f"{found}, and root runs no guard that a user can change. Nothing was changed. "
                f"Copy it into {paths.config_dir}/guards as root, read the copy, and name that."
            )


def share(situation: Situation) -> None:
    """Lets every account read what its hook needs. That includes the parsed copies, which speed up a call."""
    from warden.guards import live  # it loads the rules, which a plain install does not need

    keeping, store = situation._replace(store=True), store_of(situation.paths)
    _ = keeping.commands, [live.guard_for_calls(keeping, each) for each in store.live_releases()]
    parsed = situation.paths.state_dir / "parsed"
    for path in (situation.paths.commands_record, parsed, *parsed.glob("*.json")):
        with contextlib.suppress(FileNotFoundError):
            if stat.S_IMODE(path.stat().st_mode) != (mode := FOLDER_MODE if path == parsed else FILE_MODE):
                path.chmod(mode)
    if situation.installation:
        _set_modes(situation.installation)


def _modes(installation: Installation) -> dict[Path, int]:
    paths, store = installation.paths, store_of(installation.paths)
    modes = dict.fromkeys([paths.state_dir, paths.bin_dir], FOLDER_MODE)
    for release in store.live_releases():
        modes |= releases.shared_modes(store, release.name, release.id)
    return modes | {wired.file.path: FILE_MODE for wired in wired_files(installation).values()}


def _wrong_modes(installation: Installation) -> Iterator[tuple[Path, int]]:
    """A link is not followed."""
    for path, mode in _modes(installation).items():
        with contextlib.suppress(FileNotFoundError):
            if not path.is_symlink() and stat.S_IMODE(path.stat().st_mode) != mode:
                yield path, mode


def _set_modes(installation: Installation) -> None:
    for path, mode in _wrong_modes(installation):
        with durable.writing(path):
            path.chmod(mode)


def _faults_of_files(installation: Installation) -> Iterator[str]:
    paths = installation.paths
    hooks = [wired.file.path for wired in wired_files(installation).values()]
    # Whoever can write a file beside warden's can turn its hooks off.
    beside = [each for file in hooks for each in file.parent.glob("*")]
    private = [paths.config_file, paths.ledger_file, paths.launcher, paths.systemd_unit, *hooks, *beside]
    shared = [paths.state_home, *(file.parent for file in hooks)]
    for path in (*private, *shared):
        if found := root_only.fault(path, paths.system_root, shared=path in shared):
            yield found


def _faults_of_code(installation: Installation) -> Iterator[str]:
    python, top = Path(installation.runtime.python), installation.paths.system_root
    folders = list(map(Path, installation.runtime.import_paths))
    for path in (python, python.parent.with_name("pyvenv.cfg"), *folders):
        if found := root_only.fault(path, top, shared=True):
            yield found
    # Of a checkout, only the packages are imported.
    libraries = [each for each in folders if each.name.endswith("-packages")]
    for tree in (*libraries, *(folders[0] / name for name in _PACKAGES)):
        yield from root_only.faults_within(tree, top, shared=True)
    yield from root_only.faults_within(
        Path(sysconfig.get_path("stdlib")), top, shared=True, skip="site-packages"
    )
