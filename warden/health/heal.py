"""`warden heal`: the supervisor's own orders, run once by a person."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from standing_orders import Order, Outcome, reconcile
from standing_orders.work_in_progress import BRIEF_CAUSES
from warden import orders, service
from warden.alerts.delivery import send_detached
from warden.base.locks import wiring_lock
from warden.harnesses.claude.adopted_plugins import DROPPED_PLUGIN
from warden.health.status import Row, row_of
from warden.orders.coordination import make_pruning_due
from warden.orders.reporter import Reporter
from warden.state.installation import Runtime
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status

_PATIENCE_SECONDS = 3.0


def heal_everything(situation: Situation, folders: Sequence[Path]) -> tuple[list[Row], set[str]]:
    """How each order stands afterwards, and the ids of those that were healed."""
    situation = _with_a_runtime(situation)
    make_pruning_due(situation)
    reporter, everything = Reporter(situation), orders.everything(situation, folders)
    # Heals come first, and the launcher's first of all, so that the checks see their result.
    sequence = sorted(everything, key=lambda order: (order.id != "launcher", order.slow or not order.heal))
    outcomes = {order.id: _reconcile_patiently(order, situation) for order in sequence}
    rows = []
    for outcome in (outcomes[order.id] for order in everything):
        with contextlib.suppress(OSError):  # the person is looking at the result anyway
            if outcome.healed or outcome.ok:
                reporter.report(outcome)
        healed = outcome.healed and outcome.ok
        rows.append(
            Row(outcome.order.id, True, *reporter.describe_heal(outcome)) if healed else row_of(outcome)
        )
    if not ask_status(situation.paths, 0.5):
        send_detached(situation.paths, situation.policy)
    return rows, {id for id, outcome in outcomes.items() if outcome.healed and outcome.ok}


def _with_a_runtime(situation: Situation) -> Situation:
    """If the environment that was installed from is gone, the one that runs this command takes over."""
    installation = situation.require_installation()
    if installation.runtime.is_intact():
        return situation
    installation = installation._replace(runtime=Runtime.current())
    with wiring_lock(situation.paths):
        installation.save(situation.paths)
    if installation.service:
        service.manager_named(installation.service, situation.paths).start(
            installation.runtime.command("run")
        )
    return situation._replace(installation=installation)


def _reconcile_patiently(order: Order, situation: Situation) -> Outcome:
    guarded = orders.while_current(order, situation, lambda: situation)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (outcome := reconcile(guarded, heal=True)).wait and time.monotonic() < deadline:
        if any(each.wait and each.cause not in (*BRIEF_CAUSES, DROPPED_PLUGIN) for each in outcome.findings):
            break  # a person has to end it
        time.sleep(outcome.wait)
    return outcome
