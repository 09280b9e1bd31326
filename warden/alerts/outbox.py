"""Which target is still owed which alert, and when to try next.

An alert is addressed once, to the targets of that moment, so a new URL gets no backlog.
"""

import math
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from rollback import durable
from warden.alerts.alert import Alert, load
from warden.alerts.store import Alerts, record_names
from warden.alerts.targets import Target
from warden.base.records import DamagedRecord, read_record, write_record

LOCK_NAME = "delivery.lock"
FIRST_RETRY_SECONDS = 2
LONGEST_RETRY_SECONDS = 900
MESSAGES_A_MINUTE = 6
DESKTOP_TRIES = 8  # Over about four minutes. A machine may never have a desktop, and a late pop-up misleads.


@dataclass
class Queue:
    waiting: list[str] = field(default_factory=list)
    since: float = 0
    tries: int = 0  # since the last success
    tried_at: float = 0
    problem: str = ""
    sent_at: list[float] = field(default_factory=list)  # the last few messages


class Outbox:
    """Anyone may look. Only the holder of the delivery lock may save."""

    def __init__(self, folder: Path, targets: list[Target]) -> None:
        self.targets = targets
        self._alerts = Alerts(folder)
        self._file = folder / "delivery.json"
        try:
            fields = read_record(self._file) or {"addressed": [], "queues": {}}
            self._addressed = set(fields["addressed"])
            stored = {key: Queue(**queue) for key, queue in fields["queues"].items()}
        except (DamagedRecord, KeyError, TypeError, AttributeError):
            # Starting afresh can only repeat what is still in the outbox.
            fields, self._addressed, stored = {}, set(), {}
        self._saved = fields
        self.queues = {target.key: stored.get(target.key, Queue()) for target in targets}

    def address_new(self) -> bool:
        """Queue new alerts for every target. True if there were any."""
        present = set(record_names(self._alerts.outbox))
        new, self._addressed = sorted(present - self._addressed), present
        now = time.time()
        for queue in self.queues.values():
            queue.waiting = [name for name in queue.waiting if name in present]
            if new and not queue.waiting:
                queue.since = now
            queue.waiting += new
            # If the clock was set back, do not wait for it to catch up.
            queue.since, queue.tried_at = min(queue.since, now), min(queue.tried_at, now)
            queue.sent_at = [moment for moment in queue.sent_at if moment <= now]
        return bool(new)

    def due_at(self, target: Target) -> float:
        queue = self.queues[target.key]
        if not queue.waiting:
            return math.inf
        moments = [queue.since + target.delay]
        if queue.tries:
            pause = min(FIRST_RETRY_SECONDS * 2 ** (queue.tries - 1), LONGEST_RETRY_SECONDS)
            moments.append(queue.tried_at + pause)
        if len(queue.sent_at) >= MESSAGES_A_MINUTE:
            moments.append(queue.sent_at[0] + 60)
        return max(moments)

    def seconds_until_due(self) -> float:
        return min(map(self.due_at, self.targets), default=math.inf) - time.time()

    def begin(self, target: Target) -> list[str]:
        """Count the try before it is made, so that a crash or a full disk cannot cause a flood."""
        queue = self.queues[target.key]
        queue.tries, queue.tried_at = queue.tries + 1, time.time()
        self.save()
        return list(queue.waiting)

    def finish(self, target: Target, names: list[str], problem: str) -> None:
        queue, now = self.queues[target.key], time.time()
        queue.problem, queue.tried_at = problem, now
        if not problem:
            queue.sent_at = [*queue.sent_at, now][-MESSAGES_A_MINUTE:]
        if not problem or (target.is_desktop and queue.tries >= DESKTOP_TRIES):
            done = set(names)
            queue.waiting = [name for name in queue.waiting if name not in done]
            queue.tries, queue.since = 0, now
        self.save()

    def alerts(self, names: list[str]) -> list[Alert]:
        """The alerts behind these entries as they stand now, each once."""
        current = {alert.id: alert for alert in self._alerts.all()}
        found = {}
        for name in names:
            identity = name.partition(".")[0]
            if alert := current.get(identity) or load(self._alerts.outbox / name):
                found[identity] = alert
        return list(found.values())

    def save(self) -> None:
        fields: dict[str, Any] = {
            "addressed": sorted(self._addressed),
            "queues": {key: asdict(queue) for key, queue in self.queues.items()},
        }
        if fields != self._saved:
            write_record(self._file, fields)
            self._saved = fields
        for name in self._addressed.difference(*(queue.waiting for queue in self.queues.values())):
            durable.remove(self._alerts.outbox / name)
