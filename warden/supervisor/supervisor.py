"""The supervisor's life: start, keep the orders in step with the situation, answer, stop."""

import contextlib
import gc
import json
import logging
import os
import signal
import time
from collections.abc import Iterable, Iterator

from rollback.errors import printable
from standing_orders import Finding, Loop, Order, Outcome, order
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden import __version__, orders
from warden.alerts.delivery import DeliveryThread
from warden.alerts.store import Alerts, Kind
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.hook.answer import answer, warm_up
from warden.orders import agents, hooks, loadable, profiles, selftest
from warden.orders.reporter import Reporter
from warden.service.notify import Notifier
from warden.state.installation import Runtime
from warden.state.situation import CurrentSituation, Situation
from warden.supervisor import protocol, tuning
from warden.supervisor.inputs import Inputs
from warden.supervisor.instance import Instance
from warden.supervisor.linked_files import LinkedFiles
from warden.supervisor.published import Published
from warden.supervisor.relocation import Relocation
from warden.supervisor.server import Server
from warden.supervisor.upgrade import Upgrade, load_all_that_judges

_log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, paths: Paths) -> None:
        tuning.share_one_heap()
        tuning.wake_without_preempting()
        self._paths = paths
        self._instance = Instance(paths)
        self._current = CurrentSituation(paths)
        self._alerts = Alerts(paths.alerts_dir)
        self._notifier = Notifier()
        self._delivery = DeliveryThread(paths, lambda: self._current().policy)
        self._loop = Loop(report=self._report, tick=self._tick)
        self._linked = LinkedFiles(self._report, self._loop.wake)
        self._kept_here: list[Order] = []
        self._of_guards: list[Order] = []
        self._may_have_new_link = False
        self._server: Server | None = None
        self._socket_gone = Stillness(paths.socket)
        self._own_order = order(
            "supervisor",
            self._check_self,
            self._listen_again,
            watch=[paths.socket],
            every=5,
            remember=tuning.give_back_memory,
        )
        self._last_turn = time.monotonic()
        self._last_logged: dict[str, str] = {}
        self._unstored: dict[str, Outcome] = {}  # by order
        self._ousted: WardenError | None = None
        self._successor: Runtime | None = None
        self._upgrade = Upgrade(self._current(), self._make_way_for)
        self._relocation = Relocation(self._current, self._make_way_for)
        self._running = True
        self._published = Published(paths)
        self._inputs = Inputs(lambda: [*self._current.files, *self._published.files()])
        self._plan(self._current())

    def run(self) -> Runtime | None:
        """Returns when told to stop, or with the runtime whose newer code should take over."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self._loop.stop())
        try:
            load_all_that_judges(self._situation)
            warm_up(self._situation)
            gc.collect()
            gc.freeze()  # or each full collection would stop every thread to go through all the loaded code
            self._report_crash()
            self._delivery.start()
            self._inputs.start()
            self._loop.run()
        finally:
            self._running = False
            self._inputs.stop()
            self._linked.stop()
            if not self._successor:  # to the service manager, the new code is the same process going on
                self._notifier.stopping()
            if self._server:
                self._server.close()
            self._delivery.stop()
            self._instance.release()
        if self._ousted:
            raise self._ousted
        return self._successor

    def _plan(self, situation: Situation) -> None:
        self._situation, self._paused = situation, situation.paused
        self._reporter = Reporter(situation)
        self._installed = [
            *self._while_current(orders.installed(situation)),
            self._upgrade.order(situation),
            *self._relocation.orders(situation),
            *agents.lookout(situation, self._loop.recheck),
            *loadable.orders(situation),
            *profiles.orders(situation),
            *hooks.supervised(situation, self._loop.recheck),
            *selftest.orders(situation, lambda: self._running and self._current() is situation),
        ]
        self._plan_guards()

    def _plan_guards(self, proven: Iterable[str] = ()) -> None:
        """The `proven` guards keep their orders for cases, or each publish would run all cases again."""
        ids = {f"guard.{name}.cases" for name in proven}
        kept = {each.id: each for each in self._of_guards if each.id in ids}
        made = self._while_current(orders.published(self._situation))
        self._of_guards = [kept.get(each.id, each) for each in made]
        self._share_out()
        with contextlib.suppress(OSError):
            for dropped in self._alerts.open_orders() - {
                each.id for each in (*self._orders(), *self._kept_here)
            }:
                self._alerts.resolve(dropped)

    def _share_out(self) -> None:
        self._may_have_new_link = False
        kept_here = self._linked.share_out(self._orders(), self._situation)
        if kept_here != self._kept_here:
            self._kept_here = kept_here
            self._loop.replace(kept_here)

    def _while_current(self, made: list[Order]) -> list[Order]:
        return [orders.while_current(each, self._situation, self._current) for each in made]

    def _orders(self) -> list[Order]:
        return [*self._installed, *self._of_guards, self._own_order]

    def _tick(self) -> None:
        look = self._inputs.may_have_changed()
        situation = self._current() if look else self._current.last_read
        if situation is not self._situation or situation.paused != self._paused:
            self._plan(situation)
            self._delivery.wake()
        elif self._published.changed(look=look):
            self._plan_guards(self._published.unchanged)
            self._delivery.wake()
        elif self._may_have_new_link and self._server:
            self._share_out()
        if self._server is None and not self._ousted and self._linked.have_started:
            # Only now, so that whoever gets an answer knows that the files are watched and were healed.
            self._start_serving()
        unstored = [each for each in list(self._unstored.values()) if each.order in self._kept_here]
        for outcome in (*unstored, *self._upgrade.overdue()):
            self._log_and_alert(outcome)
        self._last_turn = time.monotonic()
        self._notifier.alive()

    def _start_serving(self) -> None:
        try:
            self._server = Server(self._paths.socket, self._respond)
        except OSError as error:
            self._oust(WardenError(f"The supervisor cannot listen, and exits. {error}"))
            return
        self._notifier.ready()
        _log.info("warden %s is running (process %d).", __version__, os.getpid())
        if not self._situation.sites:
            _log.info("Nothing is wired yet. Run `warden install`.")

    def _report(self, outcome: Outcome) -> None:
        self._may_have_new_link |= bool(outcome.order.watch) and not outcome.order.every
        if self._successor and (outcome.order.slow or not (outcome.healed and outcome.ok)):
            return  # it looks at everything afresh, but would find no trace of a file that was healed
        if outcome.order is self._own_order and self._server is None:
            return  # an outage lasts until calls are answered
        if not self._upgrade.holds_back(outcome):
            self._log_and_alert(outcome)

    def _log_and_alert(self, outcome: Outcome) -> None:
        line = "" if outcome.ok and not (outcome.healed or outcome.news) else printable(str(outcome))
        if line != self._last_logged.get(outcome.order.id, ""):
            self._last_logged[outcome.order.id] = line
            if line:
                _log.info("%s", line)
        self._unstored.pop(outcome.order.id, None)
        try:
            if self._reporter.report(outcome):
                self._delivery.wake()
        except OSError as error:
            _log.debug("An alert could not be stored: %s", error)  # the order "state" reports a full disk
            if outcome.order.slow:  # its next pass is half a minute or more away, so each tick tries again
                self._unstored[outcome.order.id] = outcome

    def _respond(self, header: str, payload: bytes) -> bytes:
        if header == protocol.STATUS_HEADER:
            self._loop.wake()
            status = {
                "pid": os.getpid(),
                "version": __version__,
                "seconds_since_pass": round(time.monotonic() - self._last_turn, 3),
                "polling_because": self._loop.watcher_problem or None,
            }
            return json.dumps(status).encode()
        version, harness, moment, invocation = [*header.split(), ""][:4]
        if version != protocol.CALL_VERSION:
            raise ValueError(f"a client speaks version {version} of the protocol")
        return answer(self._current(), harness, moment, payload, invocation)

    def _check_self(self) -> Iterator[Finding]:
        """While this passes, it also closes the alert that a hook's fallback raised."""
        if self._server and not (self._server.reachable() and self._instance.holds()):
            folder = self._paths.run_dir
            yield Finding("socket", f"The supervisor's socket or lock in {folder} was removed or changed.")

    def _listen_again(self) -> None:
        self._socket_gone.wait_for(NO_FOLDER_SECONDS)
        self._socket_gone.reset()
        if not self._instance.holds():
            self._instance.release()
            try:
                self._instance = Instance(self._paths)
            except WardenError as error:
                self._oust(error)
                return
        previous, self._server = self._server, Server(self._paths.socket, self._respond)
        if previous:
            previous.close()

    def _make_way_for(self, successor: Runtime) -> None:
        self._successor = successor
        self._loop.stop()

    def _oust(self, error: WardenError) -> None:
        self._ousted = error
        self._loop.stop()

    def _report_crash(self) -> None:
        if pid := self._instance.crashed_pid:
            message = f"warden's supervisor (process {pid}) was killed or crashed. A new one is running."
            with contextlib.suppress(OSError):
                self._alerts.opened(Kind.SUPERVISOR_DOWN, self._own_order.id, "down", message)
