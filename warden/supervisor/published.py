"""Tells the supervisor when a publish calls for other orders, and notices a guard that was wiped out."""

import contextlib

from warden.alerts.store import Alerts
from warden.guards.store import store_of
from warden.paths import Paths


class Published:
    def __init__(self, paths: Paths) -> None:
        self._store, self._alerts = store_of(paths), Alerts(paths.alerts_dir)
        self._releases, self._stage = self._store.live_releases(), self._stage_now()

    def changed(self) -> bool:
        """Since the last time that this was asked."""
        earlier = self._releases, self._stage
        self._releases, self._stage = self._store.live_releases(), self._stage_now()
        for name in {each.name for each in earlier[0]} - {each.name for each in self._releases}:
            if not (self._store.pristine / name).is_dir():  # a removal keeps that, for the way back
                message = f"The guard {name} was deleted with its pristine copy, and no longer runs."
                with contextlib.suppress(OSError):
                    self._alerts.notice(
                        f"guard.{name}.files", "deleted", message, "Run `warden publish` again."
                    )
        return earlier != (self._releases, self._stage)

    def _stage_now(self) -> tuple[bool, bool]:
        return self._store.bundles.exists(), self._store.journal.exists()
