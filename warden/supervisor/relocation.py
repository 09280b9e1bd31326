"""Following warden's environment when it is moved or rebuilt."""

import contextlib
import fcntl
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from rollback.links import real_path
from standing_orders import CannotHeal, Finding, Order, order
from standing_orders.stillness import Stillness
from warden import service
from warden.alerts.store import Alerts
from warden.base.errors import WardenError
from warden.base.locks import wiring_lock
from warden.base.records import read_record, write_record
from warden.orders import launcher
from warden.state.installation import Installation, Runtime
from warden.state.situation import Situation
from warden.supervisor.upgrade import SETTLE_SECONDS, started_runtime

_ID = "environment"
# macOS, freedesktop.org in the home and on other disks, and pipx.
_TRASH = re.compile(r"/(?:\.Trash(?:es|-\d+)?|Trash/files|pipx/\.?trash)/")
_PACKAGE_OF_ANY_PYTHON = "lib/python*/site-packages/warden/hook/fallback.py"
_LONGEST_MACOS_PATH = 1024


class Relocation:
    """Holds the interpreter's folder open, so that the system can say where that folder has gone.

    `restart` is called with the runtime to go on with, once that is on record.
    """

    def __init__(self, current: Callable[[], Situation], restart: Callable[[Runtime], None]) -> None:
        self._current, self._restart = current, restart
        situation = current()
        self._python, self._folder = Path(situation.runtime.python), None
        with contextlib.suppress(OSError):
            self._folder = os.open(self._python.parent, os.O_RDONLY | os.O_DIRECTORY)
        service.preload()

    def orders(self, situation: Situation) -> Iterator[Order]:
        runtime, origin = situation.runtime, _origin(situation)
        scripts = [_script(python) for python in (Path(runtime.python), origin) if python]
        building = {script: Stillness(script) for script in scripts}

        def check() -> Iterator[Finding]:
            if python := self._destination():
                yield _finding(Path(runtime.python), python, origin)

        def heal() -> None:
            if python := self._destination():
                if _script(python) in building:
                    building[_script(python)].wait_for(SETTLE_SECONDS)
                if not (found := started_runtime(str(python), situation.paths)):
                    raise CannotHeal("warden does not start there. Reinstall it, then run `warden install`.")
                if _switch(situation, found, origin or Path(runtime.python)):
                    # Told here, as a supervisor that makes way reports nothing.
                    told = _finding(Path(runtime.python), python, origin)
                    with contextlib.suppress(OSError):
                        Alerts(situation.paths.alerts_dir).healed(
                            _ID, told.cause, f"{told.detail} Healed.", told.remedy
                        )
                    self._restart(found)

        if situation.sites and not situation.paths.is_managed:  # root's code may be moved to a user's folder
            watched = [*runtime.essentials(), *scripts]
            yield order(_ID, check, heal, watch=watched, auto_heal=not situation.paused, slow=True)

    def _destination(self) -> Path | None:
        """The interpreter to go on with, if the recorded environment will not do."""
        situation = self._current()
        origin = _origin(situation)
        # An installer that moved the old one aside has built this one, and may be about to delete the old.
        if origin and _has_warden(origin) and _is_ours(origin):
            return origin
        if situation.runtime.is_intact():
            return None
        recorded, moved = Path(situation.runtime.python), self._whereabouts()
        if _has_warden(recorded) and any(recorded.parent.parent.glob(_PACKAGE_OF_ANY_PYTHON)):
            return recorded
        return moved if moved and _has_warden(moved) else None

    def _whereabouts(self) -> Path | None:
        """Where the interpreter has been moved to. To put it in the trash is to delete it."""
        with contextlib.suppress(OSError):
            if self._folder is not None:
                folder = _path_of(self._folder)
                if str(folder) != real_path(self._python.parent) and not _TRASH.search(str(folder)):
                    return folder / self._python.name
        return None


def _path_of(descriptor: int) -> Path:
    if sys.platform == "darwin":
        answer = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(_LONGEST_MACOS_PATH))
        return Path(os.fsdecode(answer.partition(b"\0")[0]))
    return Path(os.readlink(f"/proc/self/fd/{descriptor}"))


def _script(python: Path) -> Path:
    """An installer writes this last."""
    return python.with_name("warden")


def _has_warden(python: Path) -> bool:
    return os.path.exists(python) and os.path.exists(_script(python))


def _is_ours(python: Path) -> bool:
    """A place that was left, such as one in /tmp, can be taken by another user."""
    return all(each.lstat().st_uid in (0, os.getuid()) for each in (python, *python.parents))


def _origin(situation: Situation) -> Path | None:
    """The interpreter that `warden install` ran from, if the supervisor has followed it elsewhere."""
    with contextlib.suppress(WardenError, OSError, KeyError, TypeError):
        move = read_record(situation.paths.move_record)
        if move and move["to"] == situation.runtime.python != move["from"]:
            return Path(move["from"])
    return None


def _finding(recorded: Path, python: Path, origin: Path | None) -> Finding:
    old, new = recorded.parent.parent, python.parent.parent
    if python in (origin, recorded):
        return Finding("rebuilt", f"warden has an environment at {new} again.")
    return Finding(
        "moved",
        f"warden's environment was moved from {old} to {new}.",
        "Its `warden` command may still name the old place. "
        "If that no longer runs, reinstall warden, then run `warden install`.",
    )


def _switch(situation: Situation, runtime: Runtime, origin: Path) -> bool:
    """The record comes last, so that a step that fails is tried again."""
    paths = situation.paths
    with wiring_lock(paths):
        installation = Installation.load(paths)
        if not (installation and installation.sites and installation.runtime == situation.runtime):
            return False
        if installation.service:
            service.manager_named(installation.service, paths).rewrite(runtime.command("run"))
        write_record(paths.move_record, {"from": str(origin), "to": runtime.python})
        installation = installation._replace(runtime=runtime)
        launcher.put_in_place(installation, situation.policy)
        installation.save(paths)
    return True
