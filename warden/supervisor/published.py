"""Tells the supervisor when a publish calls for other orders, and remembers guards that are wiped out."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from rollback import durable
from warden.base.paths import Paths
from warden.guards.store import MANIFEST_NAME, store_of

# A folder is deleted file by file, so the roster may go a while after a guard has.
_DELETING_SECONDS = 2.0


class Published:
    def __init__(self, paths: Paths) -> None:
        self._paths, self._store = paths, store_of(paths)
        self._manifests: dict[str, bytes] = {}  # each guard's guard.toml, as the roster has it
        self._gone_since: dict[str, float] = {}
        self._wiped: set[str] = set()
        self._releases, self._stage = self._store.live_releases(), self._stage_now()
        self.unchanged: set[str] = set()  # the guards whose release the last change left as it was
        self._read_manifests()

    def files(self) -> Iterator[Path]:
        """Nothing changes unless one of these does."""
        store = self._store
        yield from (store.bundles, store.journal)
        for area in (store.releases, store.pristine, store.roster, store.lost):
            yield area
            with contextlib.suppress(OSError):
                yield from area.iterdir()

    def changed(self, *, look: bool = True) -> bool:
        """Since the last time that this was asked."""
        earlier = self._releases, self._stage
        if look:
            self._releases, self._stage = self._store.live_releases(), self._stage_now()
        if is_changed := earlier != (self._releases, self._stage):
            self.unchanged = {each.name for each in self._releases if each in earlier[0]}
            self._read_manifests()
        if self._gone_since:
            self._put_back_on_roster()
        return is_changed

    def _stage_now(self) -> tuple[bool, bool, list[str]]:
        return self._store.bundles.exists(), self._store.journal.exists(), self._store.lost_releases()

    def _read_manifests(self) -> None:
        files = {name: self._store.roster / name for name in self._stage[-1]}
        files |= {release.name: release.folder / MANIFEST_NAME for release in self._releases}
        for name, file in files.items():
            self._manifests.setdefault(name, b"")
            with contextlib.suppress(OSError):
                self._manifests[name] = file.read_bytes()
        gone = self._manifests.keys() - files.keys()
        self._gone_since = {name: self._gone_since.get(name, time.monotonic()) for name in gone}
        self._wiped &= gone

    def _put_back_on_roster(self) -> None:
        """A guard that went along with the roster was not removed. On the roster again, it counts as lost."""
        if not self._store.roster.is_dir():
            self._wiped |= self._gone_since.keys()
        for name, since in list(self._gone_since.items()):
            if name not in self._wiped and time.monotonic() - since > _DELETING_SECONDS:
                del self._gone_since[name], self._manifests[name]
        # Not into a folder that is being deleted. Calls are refused until the launcher is back.
        if self._wiped and self._paths.launcher.exists():
            with contextlib.suppress(OSError):  # the next turn tries again
                for name in self._wiped:
                    durable.write(self._store.roster / name, self._manifests[name])
