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
