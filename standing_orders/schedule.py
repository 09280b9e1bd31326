"""When one order is looked at next. All times are by the monotonic clock."""

import dataclasses
import math

from standing_orders.orders import Order, Outcome

_RETRY_SECONDS = 0.25  # after a heal that failed: the disk may have room again
_RECHECK_SECONDS = 5.0  # while an order fails: the cure may touch no watched file
_SLOW_RECHECK_SECONDS = 30.0
_PATIENCE_SECONDS = 0.6  # how long a heal may be put off, if that is to be reported within a second

# In a fight, each heal adds a step to the pause before the next. The longest pause still ends well
# before a program that rereads its settings after a second has seen the damage.
_FIGHT_STEP_SECONDS = 0.0001
_FIGHT_LONGEST_PAUSE_SECONDS = 0.25
_FIGHT_OVER_SECONDS = 10.0


@dataclasses.dataclass(eq=False)
class Schedule:
    order: Order
    due: float = 0.0  # zero until the order's first pass
    running: bool = False
    heals: int = 0
    last_heal: float = -math.inf
    waiting_since: float = math.inf
    put_off_at: float = math.inf
    told_of_work: bool = False

    @property
    def place(self) -> float:
        """In the queue. A heal that has had to wait keeps its own."""
        return min(self.due, self.put_off_at)

    def come_due(self, moment: float) -> None:
        self.due = min(self.due, moment)

    def pause_left(self, now: float) -> float:
        return self.last_heal + min(self.heals * _FIGHT_STEP_SECONDS, _FIGHT_LONGEST_PAUSE_SECONDS) - now

    def note_pass(self, outcome: Outcome, now: float) -> None:
        self.put_off_at = now if outcome.wait else math.inf
        self.come_due(self.put_off_at + outcome.wait)
        if outcome.error:  # not left to `conclude`, which a busy loop gets to late
            self.come_due(now + _RETRY_SECONDS)
        if outcome.healed:
            self.heals = 1 + (self.heals if now - self.last_heal < _FIGHT_OVER_SECONDS else 0)
            self.last_heal = now

    def conclude(self, outcome: Outcome, now: float, audit_seconds: float) -> bool:
        """Set the time of the next pass. False if the outcome is a wait that is too short to report."""
        delay = self.order.every or audit_seconds
        if outcome.wait:
            delay = outcome.wait
        elif not outcome.ok:
            delay = min(delay, _SLOW_RECHECK_SECONDS if self.order.slow else _RECHECK_SECONDS)
        self.running = False
        self.come_due(now + delay)
        at_work = any(finding.wait for finding in outcome.findings)
        if self.told_of_work and not at_work:
            self.waiting_since = now  # the heal's own short wait is no new trouble
        self.waiting_since = min(self.waiting_since, now) if outcome.wait else math.inf
        overdue = now - self.waiting_since >= _PATIENCE_SECONDS
        self.told_of_work = at_work and overdue
        return overdue or not outcome.wait
