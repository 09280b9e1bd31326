from standing_orders import Finding, Outcome, order
from standing_orders.schedule import Schedule


def after_a_pass(**fields):
    kept = order("kept", list, lambda: None)
    schedule = Schedule(kept, due=float("inf"))
    schedule.note_pass(Outcome(kept, **fields), now=100.0)
    return schedule


def test_a_failed_heal_is_due_again_though_a_busy_loop_has_yet_to_report_it():
    schedule = after_a_pass(findings=(Finding("gone", "It is gone."),), error="No space left on device")
    assert schedule.due == 100.25


def test_a_pass_that_found_nothing_asks_for_no_retry():
    assert after_a_pass().due == float("inf")


def test_work_is_reported_within_a_second_and_the_heals_own_wait_after_it_is_not():
    kept = order("kept", lambda: None)
    schedule = Schedule(kept)
    at_work = Outcome(kept, (Finding("conflict", "A conflict.", wait=0.1),), wait=0.1)
    put_off = Outcome(kept, (Finding("entry", "An entry is missing."),), wait=0.1)
    passes = [(at_work, 0), (at_work, 0.7), (put_off, 5), (put_off, 5.4), (put_off, 5.7)]
    assert [schedule.conclude(outcome, now, 600) for outcome, now in passes] == [
        False,
        True,
        False,
        False,
        True,
    ]
