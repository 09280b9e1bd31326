"""The gates pass the selftest. Only the supervisor keeps this order: status shows the last result."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from standing_orders import Finding, Order, order
from warden.guards.store import store_of
from warden.selftest.result import Result, fingerprint, is_due, last_result, triggers
from warden.state.situation import Situation

ID = "selftest"

_ONE_AT_A_TIME = threading.Lock()


def orders(situation: Situation, is_current: Callable[[], bool]) -> Iterator[Order]:
    """`is_current` turns false when the situation changes or the supervisor stops, which ends a run."""
    paths, trial = situation.paths, store_of(situation.paths).journal

    def check() -> Iterator[Finding]:
        with contextlib.suppress(FileNotFoundError):  # the order "state" reports a lost record
            last = last_result(paths)
            if last and last.misses and not is_due(paths):
                yield finding_for(last, situation)

    def run_if_due() -> Iterator[Finding]:
        with _ONE_AT_A_TIME:
            if trial.exists() or not (paths.installation_file.exists() and is_due(paths)):
                return
            from warden.selftest.runner import run_selftest

            result = run_selftest(situation, is_current, low_priority=True)
            # A result stands for a week, and a deleted launcher or a full disk may be over in a moment.
            if not all(miss.is_by_choice(situation.policy) for miss in result.misses):
                result = run_selftest(situation, is_current, low_priority=True)
            if not (is_current() and result.fingerprint == fingerprint(paths)):
                return
            result.save(paths)
        # A miss that stands is alerted by the check. One that the user chose is news, once.
        if result.misses and (finding := finding_for(result, situation)).warning:
            yield finding

    if situation.sites and not (situation.paused or paths.is_managed):
        yield order(
            ID,
            check,
            watch=[paths.selftest_record, trial, *triggers(paths)],
            slow=True,
            remember=run_if_due,
            holds="No selftest is known to have missed.",
        )


def finding_for(result: Result, situation: Situation) -> Finding:
    if faults := [miss for miss in result.misses if not miss.is_by_choice(situation.policy)]:
        return Finding(
            "miss", f"The selftest failed: {result.summary}. On {faults[0]}", "Run `warden selftest`."
        )
    gates = ", ".join(sorted({f"gates.{miss.switch}" for miss in result.misses}))
    detail = f"The selftest failed, as {gates} is not set to enforce: {result.summary}."
    return Finding("not-enforced", detail, f"If that is not meant, edit {situation.paths.config_file}.", True)
