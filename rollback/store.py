"""The folder that holds bundles, releases, the journal and the lock.

Hooks and healers import this module, so recovery and filelock are imported only when needed.
"""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rollback import durable, journal, records
from rollback.errors import Busy, Damaged
from rollback.layout import CURRENT, Layout
from rollback.links import read_link

if TYPE_CHECKING:
    from rollback.report import Progress, Report

LOCK_TIMEOUT = 30.0


class Release(NamedTuple):
    name: str
    id: str
    folder: Path


class Store(Layout):
    def __init__(
        self, folder: Path, *, lock_timeout: float = LOCK_TIMEOUT, keepsake: str = "", shared: bool = False
    ) -> None:
        """The roster keeps a backup of the file `keepsake` of each live release, in case that is lost.

        Other users can find and verify the releases of a `shared` store. Its bundles stay private.
        """
        self.keepsake, self.shared = keepsake, shared
        super().__init__(folder)
        self._lock_timeout = lock_timeout
        self._stuck: tuple[bytes, Report] | None = None

    def release_link(self, name: str) -> Path:
        return self.releases / name / CURRENT

    def live_releases(self) -> list[Release]:
        """The live releases, by name. Each link is read once, so a `folder` is one whole release.

        One whose link or files were deleted is still listed: losing a guard must not pass for having none.
        """
        live: dict[str, Release] = {}
        for area in (self.releases, self.pristine):
            with contextlib.suppress(FileNotFoundError):
                for name in set(os.listdir(area)) - live.keys():
                    if release_id := read_link(f"{area}/{name}/{CURRENT}"):
                        live[name] = Release(name, release_id, _folder(self.releases, name, release_id))
        return sorted(live.values())

    def lost_releases(self) -> list[str]:
        """The names that lost both copies or both links, and not by a removal or a prune."""
        return [name for name in _names_in(self.roster) if self._is_lost(name)]

    def _is_lost(self, name: str) -> bool:
        if self._is_linked(name):
            return False
        # The backup is on the roster only while the release is meant to be live.
        if _has_content(self.roster / name):
            return not self._is_linked(name)  # a publish may have ended meanwhile
        is_gone = not _names_in(self.pristine / name) or os.path.lexists(self.lost / name)
        # Looked at last: a prune takes the name off the roster, and then deletes its copies.
        return is_gone and os.path.lexists(self.roster / name)

    def _is_linked(self, name: str) -> bool:
        return any(read_link(f"{area}/{name}/{CURRENT}") for area in (self.releases, self.pristine))

    def forget_release(self, name: str) -> None:
        """Accept that a lost release is gone."""
        durable.remove(self.roster / name)
        durable.remove(self.lost / name)

    def on_trial(self, path: Path) -> bool:
        """Whether an unfinished trial changes or protects this path. If so, leave it alone for now."""
        try:
            trial = journal.read(self)
        except Damaged:
            return False
        return trial is not None and not trial.given_up and trial.covers(path)

    def recover(self, *, retry: bool = False, progress: "Progress | None" = None) -> "Report | None":
        """Roll back a trial whose process died. None if there is no trial, or its process is alive.

        If that fails, this Store repeats its report and tries no more, until `retry` says that a person asks.
        """
        try:
            state = self.journal.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if self._stuck and self._stuck[0] == state and not retry:
            return self._stuck[1]
        from rollback import undo_trial

        with contextlib.suppress(Busy), self.lock("recovery", timeout=0):
            report = undo_trial.recover(self, retry, progress)
            if report and self.journal.exists():
                self._stuck = (self.journal.read_bytes(), report)
            return report
        return None

    def abandon(self) -> None:
        """Forget an unfinished trial, on a person's word. Its files and its bundle stay as they are."""
        with self.lock("abandoning a trial"):
            durable.remove(self.journal)

    @contextlib.contextmanager
    def lock(self, purpose: str, timeout: float | None = None) -> Iterator[None]:
        """Hold the mutation lock, or raise Busy naming who does. It is not reentrant."""
        import filelock

        durable.make_folder(self.folder)
        path, holder = self.lock_file, self.folder / "trial.holder"
        lock = filelock.FileLock(path, mode=0o600, fallback_to_soft=False)
        try:
            lock.acquire(self._lock_timeout if timeout is None else timeout)
        except filelock.Timeout:
            who = "another process"
            with contextlib.suppress(Damaged), records.reading(holder) as fields:
                who = f"process {fields['pid']} ({fields['purpose']})"
            raise Busy(f"{path} is held by {who}. Nothing was changed. Try again when it is done.") from None
        try:
            # The name is a courtesy. A full disk must not keep recovery from the lock.
            with contextlib.suppress(OSError):
                durable.remove_tree(holder)
                durable.Batch().create(
                    str(holder), [records.encode({"pid": os.getpid(), "purpose": purpose})]
                )
            yield
        finally:
            lock.release()


@functools.lru_cache(maxsize=256)  # each hook call asks, and a Path is slow to make and to hash
def _folder(releases: Path, name: str, release_id: str) -> Path:
    return releases / name / release_id


def _has_content(file: Path) -> bool:
    try:
        return file.lstat().st_size > 0
    except OSError:
        return False


def _names_in(folder: Path) -> list[str]:
    """Without hidden ones, such as a write that is under way."""
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError:
        return []
