"""No trial is left unfinished: one whose process has died is rolled back."""

import contextlib
from collections.abc import Iterator

from rollback import Outcome, Report, Store, journal
from rollback.bundles import Bundle
from rollback.errors import Damaged
from standing_orders import CannotHeal, Finding, NotYet, Order, order
from warden.alerts.delivery import send_detached
from warden.alerts.store import Alerts, Kind
from warden.base.locks import try_lock
from warden.base.paths import Paths
from warden.config.policy import load_policy
from warden.guards.store import store_of
from warden.state.situation import Situation

WAY_OUT = (
    "Once the cause is mended, `warden rollback` tries again. "
    "`warden rollback --abandon` forgets the trial and leaves its files as they are."
)

# A step's output may hold secrets, so an alert only says how things stand.
_NEEDS = {
    Outcome.STUCK: f"It could not be rolled back, so its files may be partly old and partly new. {WAY_OUT}",
    Outcome.UNHEALTHY: "Its files are the old ones again, but restart or health failed with those too.",
}
_ID, _CAUSE = "trial", "unfinished"
_LOOK_SECONDS = 0.5  # at a trial under way: the death of its process changes no file


def orders(situation: Situation) -> Iterator[Order]:
    store = store_of(situation.paths)

    def check() -> Iterator[Finding]:
        if is_orphaned(store):
            yield Finding(_CAUSE, f"{_label(store)} was left unfinished, and has to be rolled back.")
        elif store.journal.exists():
            yield Finding("under-way", f"{_label(store)} is under way.", warning=True)

    def heal() -> None:
        report = store.recover()
        if report is None:
            raise NotYet(_LOOK_SECONDS)  # a command got there first
        if report.needs_person:
            raise CannotHeal(_NEEDS[report.outcome])

    if (under_way := store.journal.exists()) or store.bundles.exists():
        # Slow, since the way back runs the user's restart and health commands.
        every = _LOOK_SECONDS if under_way else None
        yield order(
            _ID, check, heal, watch=[store.journal], every=every, slow=True, holds="No trial is unfinished."
        )


def is_orphaned(store: Store) -> bool:
    if not store.journal.exists():
        return False
    with try_lock(store.lock_file, 0) as free:
        return free and store.journal.exists()


def describe(report: Report) -> str:
    return f"{report}\n{WAY_OUT}" if report.outcome is Outcome.STUCK else str(report)


def alert(paths: Paths, report: Report) -> None:
    """For a command that took the way back. The supervisor's own alerts come from the order."""
    alerts = Alerts(paths.alerts_dir)
    message = f"The trial `{report.label}` did not finish."
    with contextlib.suppress(OSError):
        if report.outcome is Outcome.STUCK:
            alerts.opened(Kind.CANNOT_HEAL, _ID, _CAUSE, message, _NEEDS[report.outcome])
        elif report.needs_person:
            alerts.resolve(_ID)
            alerts.notice(_ID, "unhealthy", message, _NEEDS[report.outcome])
        else:
            alerts.resolve(_ID)
            alerts.healed(_ID, _CAUSE, f"{message} It was rolled back.")
        send_detached(paths, load_policy(paths, store=False).policy)


def close_alerts(paths: Paths) -> None:
    Alerts(paths.alerts_dir).resolve(_ID)


def _label(store: Store) -> str:
    with contextlib.suppress(Damaged):
        if trial := journal.read(store):
            return f"The trial `{Bundle(store.bundles / trial.bundle).manifest.label}`"
    return "A trial"
