"""What a supervisor reports while it starts, and while it makes way for new code."""

import pytest

from standing_orders import Finding, Outcome, inspect, order
from tests.support.cli import stored_alerts
from warden.alerts.store import Alerts, Kind
from warden.state.installation import Runtime
from warden.supervisor.protocol import is_listening
from warden.supervisor.supervisor import Supervisor


@pytest.fixture
def starting(paths):
    supervisor = Supervisor(paths)
    yield supervisor
    if supervisor._server:
        supervisor._server.close()
    supervisor._instance.release()


def test_an_outage_ends_only_once_the_supervisor_listens(starting, paths):
    Alerts(paths.alerts_dir).opened(Kind.SUPERVISOR_DOWN, "supervisor", "down", "It is down.")
    starting._report(inspect(starting._own_order))
    assert [alert.open for alert in stored_alerts()] == [True]
    starting._start_serving()
    starting._report(inspect(starting._own_order))
    assert [alert.open for alert in stored_alerts()] == [False]


def test_publishes_that_keep_coming_do_not_put_off_the_listening(starting, paths):
    paths.state_dir.joinpath("bundles").mkdir()
    assert not is_listening(paths)
    starting._tick()
    assert is_listening(paths)


def test_a_heal_just_before_a_restart_is_still_told(starting):
    found = (Finding("entry", "It was wiped."),)
    starting._make_way_for(Runtime.current())
    starting._report(Outcome(order("kept", list), healed=found))
    starting._report(Outcome(order("failing", list), findings=found))
    assert [(alert.order, alert.kind) for alert in stored_alerts()] == [("kept", Kind.HEALED)]


def test_a_slow_orders_alert_that_could_not_be_stored_is_stored_at_the_next_tick(starting, paths):
    slow = order("slow", list, slow=True)
    starting._kept_here.append(slow)
    paths.alerts_dir.write_text("a file in the folder's place")
    starting._report(Outcome(slow, findings=(Finding("dead", "A guard is dead."),)))
    paths.alerts_dir.unlink()
    starting._tick()
    assert [(alert.order, alert.open) for alert in stored_alerts()] == [("slow", True)]
    assert not starting._unstored
