"""Raises an alert from a hook call, where there may be no supervisor to send it."""

import contextlib

from warden.alerts.store import Alerts, Kind
from warden.state.situation import Situation


def raise_alert(situation: Situation, kind: Kind, order: str, cause: str, message: str, remedy: str) -> None:
    with contextlib.suppress(OSError):
        if Alerts(situation.paths.alerts_dir).opened(kind, order, cause, message, remedy):
            from warden.alerts.delivery import send_detached  # slow to import, and rarely needed

            send_detached(situation.paths, situation.policy)
