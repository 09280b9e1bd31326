"""The reconcile loop. Start-up, a file event, the poll and the audit all lead to the same pass."""

import dataclasses
import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from standing_orders.deadlines import IsolatedOrder
from standing_orders.files import Signature, signature
from standing_orders.isolated_watcher import IsolatedWatcher
from standing_orders.orders import Order, Outcome, healable, inspect, mend, reconcile, remembered
from standing_orders.schedule import Schedule
from standing_orders.tripwire import Tripwire
from standing_orders.watcher import Watcher

POLL_SECONDS = 0.5
POLL_SECONDS_WITHOUT_EVENTS = 0.2
AUDIT_SECONDS = 600.0

_REARM_SECONDS = 10.0  # for a watch that could not be set, or has died unnoticed
_HEALING_SECONDS = 0.25  # at a stretch
_HEALS_FOR_ONE_STEP = 2  # so many in a stretch earn the checks and reports one more step before the next

_log = logging.getLogger(__name__)


class Loop:
    """Keeps orders true. Call `run`, or use it in a `with` block to run it on a thread.

    report: gets the outcome of every pass, after all the heals that were due.
    tick: called on every turn and at least twice a second, from the loop itself, after the first heals.
    """

    def __init__(
        self,
        orders: Iterable[Order] = (),
        *,
        report: Callable[[Outcome], object] = lambda outcome: None,
        tick: Callable[[], object] = lambda: None,
        audit_seconds: float = AUDIT_SECONDS,
    ) -> None:
        self._report, self._tick, self._audit_seconds = report, tick, audit_seconds
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._watcher = Watcher(lambda path: self._inbox.put(lambda: self._changed.add(path)))
        self._isolated_watcher = IsolatedWatcher(
            lambda paths: self._inbox.put(lambda: self._notice_isolated(paths))
        )
        self._tripwire = Tripwire()
        self._isolated_paths: dict[Schedule, set[Path]] = {}
        self._schedules: dict[str, Schedule] = {}
        self._watchers_of: dict[Path, list[Schedule]] = {}
        self._signatures: dict[Path, Signature] = {}
        self._unreported: dict[Schedule, Outcome] = {}
        self._urgent: set[Path] = set()
        self._changed: set[Path] = set()
        self._next_poll = self._next_rearm = 0.0
        self._next_tick = math.inf  # none before the first heals are done
        self._steps_earned = 0
        self._stopping = False
        self._started = threading.Event()
        self._thread = threading.Thread(target=self.run, name="standing-orders", daemon=True)
        self.replace(orders)

    @property
    def watcher_problem(self) -> str:
        """Why the loop has only its poll to go by, or an empty string."""
        return self._watcher.problem

    def replace(self, orders: Iterable[Order]) -> None:
        """Keep these orders from now on. Like `wake` and `stop`, this may be called from any thread."""
        given = list(orders)
        if len({order.id for order in given}) < len(given):
            raise ValueError("two orders have the same id")
        self._inbox.put(lambda: self._take(given))

    def recheck(self, id: str) -> None:
        """Make an order due now, as a change to a path that it watches would. From any thread."""

        def come_due() -> None:
            if schedule := self._schedules.get(id):
                schedule.come_due(time.monotonic())

        self._inbox.put(come_due)

    def wake(self) -> None:
        """Start a turn now."""
        self._inbox.put(lambda: None)

    def stop(self) -> None:
        self._stopping = True
        self.wake()

    def run(self) -> None:
        self._watcher.start()
        self._tripwire.start()
        try:
            while not self._stopping:
                self._turn()
                self._started.set()
                self._call_tick()
                self._sleep()
        finally:
            self._started.set()
            for schedule in list(self._unreported):
                self._catch_up(schedule)
            self._watcher.stop()
            self._tripwire.stop()
            self._isolated_watcher.stop()

    def __enter__(self) -> Self:
        self._thread.start()
        self._started.wait()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        self._thread.join()

    def _take(self, orders: list[Order]) -> None:
        previous, self._schedules, self._watchers_of = self._schedules, {}, {}
        for order in orders:
            schedule = self._schedules[order.id] = previous.get(order.id) or Schedule(order)
            if schedule.order is not order:
                schedule.order, schedule.due = order, 0.0
            for path in order.watch:
                self._watchers_of.setdefault(path, []).append(schedule)
        self._signatures = {path: self._signatures.get(path) or signature(path) for path in self._watchers_of}
        self._tripwire.follow(frozenset(self._signatures))
        # Events buy a faster heal at a thread per folder. For a mere report the poll is soon enough.
        self._urgent = {path for order in orders if order.heal for path in order.watch}
        self._watcher.follow(self._urgent)
        for each in self._schedules.values():
            if isinstance(each.order, IsolatedOrder) and not self._isolated_watcher.has_seen(
                each.order.isolated_paths()
            ):
                each.due = math.inf  # that watcher's first sight starts it, so no change falls in between
        self._follow_isolated(new_orders=True)

    def _follow_isolated(self, *, new_orders: bool = False) -> None:
        earlier = self._isolated_paths
        self._isolated_paths = {
            each: set(each.order.isolated_paths())
            for each in self._schedules.values()
            if isinstance(each.order, IsolatedOrder)
        }
        if earlier == self._isolated_paths and not new_orders:
            return
        self._isolated_watcher.follow(
            (path for paths in self._isolated_paths.values() for path in paths),
            (path for each, paths in self._isolated_paths.items() if each.order.heal for path in paths),
        )

    def _notice_isolated(self, changed: set[Path]) -> None:
        for schedule, paths in self._isolated_paths.items():
            if not changed.isdisjoint(paths):
                schedule.come_due(time.monotonic())

    def _turn(self) -> None:
        self._heal()
        self._next_tick = min(self._next_tick, time.monotonic() + POLL_SECONDS)
        for schedule in self._due():
            if not (schedule.order.heal or schedule.order.slow) and self._is_kept(schedule):
                self._quick_pass(schedule)
                self._let_urgent_work_in()
        for schedule in list(self._unreported):
            self._catch_up(schedule)
            self._let_urgent_work_in()
        for schedule in self._due():
            if schedule.order.slow:
                self._catch_up(schedule)
                schedule.running, schedule.due = True, math.inf
                threading.Thread(target=self._slow_pass, args=[schedule], daemon=True).start()

    def _let_urgent_work_in(self) -> None:
        """On saturated cores a turn takes seconds. With a stretch of heals after each step, minutes."""
        if self._steps_earned:
            self._steps_earned -= 1
        else:
            self._heal()
        if time.monotonic() >= self._next_tick:
            self._call_tick()
            self._heal()  # this takes up the tick's new orders, so that no dropped one is reported

    def _call_tick(self) -> None:
        self._next_tick = time.monotonic() + POLL_SECONDS
        _guarded(self._tick)

    def _heal(self) -> None:
        touched, self._steps_earned = self._notice(), 0
        for count, schedule in enumerate(self._stretch_of_heals(), 1):
            self._steps_earned = count // _HEALS_FOR_ONE_STEP
            if self._quick_pass(schedule).healed:
                touched.update(schedule.order.watch)
            touched |= self._notice()
        if touched or time.monotonic() >= self._next_rearm:
            self._next_rearm = time.monotonic() + _REARM_SECONDS
            self._watcher.follow(self._urgent, moved=touched)
            # Whatever happened before a new watch was in place raised no event.
            self._changed |= self._differing(touched & self._signatures.keys())

    def _stretch_of_heals(self) -> Iterator[Schedule]:
        """Nothing else would get a turn if heals came due without end, so a stretch ends in a last round.

        It does not just stop, since the time may have gone to a stall, after which heals are most overdue.
        """
        until = time.monotonic() + _HEALING_SECONDS
        while time.monotonic() < until and (due := self._due_heals()):
            yield due[0]
        had_their_turn: set[Schedule] = set()
        while due := [each for each in self._due_heals() if each not in had_their_turn]:
            had_their_turn.add(due[0])
            yield due[0]

    def _differing(self, paths: Iterable[Path]) -> set[Path]:
        return {path for path in paths if signature(path) != self._signatures[path]}

    def _notice(self) -> set[Path]:
        """Make the orders due whose paths have changed, and return those paths."""
        while not self._inbox.empty():
            self._inbox.get()()
        now = time.monotonic()
        if now >= self._next_poll:
            self._next_poll = now + (POLL_SECONDS_WITHOUT_EVENTS if self._watcher.problem else POLL_SECONDS)
            suspects = self._tripwire.suspects()
            for path in suspects:
                self._tripwire.cover(path)
            self._changed |= self._differing(suspects)
            self._isolated_watcher.poll()
        changed, self._changed = {path for path in self._changed if path in self._signatures}, set()
        for path in changed:
            self._signatures[path] = signature(path)
            for schedule in self._watchers_of[path]:
                schedule.come_due(now)
                if schedule.order.on_change:
                    _guarded(schedule.order.on_change)
        return changed

    def _due(self) -> list[Schedule]:
        """The one that has waited longest comes first."""
        now = time.monotonic()
        due = [each for each in self._schedules.values() if each.due <= now and not each.running]
        return sorted(due, key=lambda each: each.place)

    def _due_heals(self) -> list[Schedule]:
        return [each for each in self._due() if each.order.heal and not each.order.slow]

    def _is_kept(self, schedule: Schedule) -> bool:
        return self._schedules.get(schedule.order.id) is schedule

    def _quick_pass(self, schedule: Schedule) -> Outcome:
        self._catch_up(schedule)
        outcome = self._unreported[schedule] = self._pass(schedule)
        schedule.note_pass(outcome, time.monotonic())
        return outcome

    def _pass(self, schedule: Schedule) -> Outcome:
        order, pause = schedule.order, schedule.pause_left(time.monotonic())
        schedule.due = math.inf
        checked = inspect(order)
        if order.auto_heal and healable(checked) and pause > 0:
            return dataclasses.replace(checked, wait=pause)
        outcome = mend(checked, order.auto_heal)
        if outcome.healed and healable(outcome) and self._differing(order.watch):
            # The heal was written and is undone already. That is a fight, not a heal that fails.
            schedule.come_due(time.monotonic())
            return dataclasses.replace(outcome, findings=())
        return outcome

    def _slow_pass(self, schedule: Schedule) -> None:
        outcome = reconcile(schedule.order)
        self._inbox.put(lambda: self._unreported.update({schedule: outcome}))

    def _catch_up(self, schedule: Schedule) -> None:
        """Record and report the order's last pass, unless that is done."""
        if passed := self._unreported.pop(schedule, None):
            order, followed = schedule.order, self._isolated_paths.get(schedule)
            if isinstance(order, IsolatedOrder) and set(order.isolated_paths()) != followed:
                self._follow_isolated()
            outcome = passed if passed.order.slow else remembered(passed)
            if schedule.conclude(outcome, time.monotonic(), self._audit_seconds) and self._is_kept(schedule):
                _guarded(lambda: self._report(outcome))

    def _sleep(self) -> None:
        dues = (schedule.due for schedule in self._schedules.values() if not schedule.running)
        seconds = min(self._next_poll, min(dues, default=math.inf)) - time.monotonic()
        if seconds > 0 and not (self._changed or self._unreported or self._stopping):
            try:
                self._inbox.get(timeout=seconds)()
            except queue.Empty:
                return


def _guarded(callback: Callable[[], object]) -> None:
    try:
        callback()
    except Exception:
        _log.exception("a callback of the loop raised; the loop carries on")
