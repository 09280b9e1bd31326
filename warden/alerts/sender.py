"""The short-lived process that delivers alerts. Its settings come on stdin, as URLs hold passwords."""

import json
import os
import signal
import sys
import threading
import time
from datetime import UTC, datetime

from warden.alerts import channels, problems
from warden.alerts.alert import Alert, Kind
from warden.alerts.outbox import LOCK_NAME, Outbox
from warden.alerts.targets import Target, targets_of
from warden.base.locks import try_lock
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.state.installation import order_label

LINGER_SECONDS = 5  # Stay for a retry this near: there may be no supervisor to start another sender.
TURN_SECONDS = 0.05


class _Attempt(threading.Thread):
    """One message to one target, on its own thread so that a hang holds up no other."""

    def __init__(self, target: Target, names: list[str], alerts: list[Alert]) -> None:
        super().__init__(daemon=True)
        self.target, self.names, self._alerts = target, names, alerts
        self.problem = f"no answer within {channels.seconds_for(target)} s"
        self._deadline = time.monotonic() + channels.seconds_for(target)

    def run(self) -> None:
        self.problem = channels.send(self.target, self._alerts) if self._alerts else ""

    @property
    def is_over(self) -> bool:
        return not self.is_alive() or time.monotonic() > self._deadline


def deliver(paths: Paths, policy: Policy, stop: threading.Event | None = None) -> None:
    """Send what is due, and whatever falls due meanwhile."""
    # A sender that keeps the lock for longer than this wait will see our alerts itself.
    with try_lock(paths.alerts_dir / LOCK_NAME, patience=2) as held:
        if held:
            _drain(Outbox(paths.alerts_dir, targets_of(paths, policy)), paths, stop or threading.Event())


def _drain(outbox: Outbox, paths: Paths, stop: threading.Event) -> None:
    attempts: dict[Target, _Attempt] = {}
    while not stop.is_set():
        for attempt in [attempt for attempt in attempts.values() if attempt.is_over]:
            outbox.finish(attempt.target, attempt.names, attempt.problem)
            del attempts[attempt.target]
        outbox.address_new()
        outbox.save()
        for target in outbox.targets:
            if target not in attempts and outbox.due_at(target) <= time.time():
                names = outbox.begin(target)
                alerts = [
                    each._replace(order=order_label(each.order, paths)) for each in outbox.alerts(names)
                ]
                attempts[target] = _Attempt(target, names, alerts)
                attempts[target].start()
        if not attempts and outbox.seconds_until_due() > LINGER_SECONDS:
            return
        time.sleep(TURN_SECONDS)
    # A message that has arrived but is not recorded would be sent again.
    deadline = time.monotonic() + 1
    for attempt in attempts.values():
        attempt.join(max(deadline - time.monotonic(), 0))
        if not attempt.is_alive():
            outbox.finish(attempt.target, attempt.names, attempt.problem)


def try_each(paths: Paths, policy: Policy) -> dict[Target, str]:
    """Send a test to every target at once, a digest's too, and store nothing. Returns what went wrong."""
    now, text = datetime.now(UTC).isoformat(), "This is a test. warden's alerts reach you here."
    alert = Alert("test", Kind.NOTICE, "test", "test", text, "", now, now)
    attempts = [_Attempt(target, [], [alert]) for target in targets_of(paths, policy)]
    for attempt in attempts:
        attempt.start()
    while not all(attempt.is_over for attempt in attempts):
        time.sleep(TURN_SECONDS)
    return {attempt.target: attempt.problem for attempt in attempts}


def main() -> None:
    os.nice(10)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    paths, policy = Paths.from_environment(), Policy(**json.load(sys.stdin))
    deliver(paths, policy, stop)
    if not stop.is_set():
        problems.record_accepted(paths, policy)


if __name__ == "__main__":
    main()
