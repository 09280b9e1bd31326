"""Tells the supervisor when a publish calls for other orders, and notices a guard that was wiped out."""

import contextlib

from warden.alerts.store import Alerts
from warden.guards.store import store_of
from warden.orders import guards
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
            if not self._store.roster.is_dir():  # the whole store went, so no order will tell of it
                found = guards.lost(name)
                with contextlib.suppress(OSError):
                    self._alerts.notice(f"guard.{name}.files", found.cause, found.detail, "Publish it again.")
        return earlier != (self._releases, self._stage)

    def _stage_now(self) -> tuple[bool, bool, list[str]]:
        return self._store.bundles.exists(), self._store.journal.exists(), self._store.lost_releases()
