import errno
import os
import shutil
import threading
from functools import partial

import pytest
from watchdog.observers.api import BaseObserver

from standing_orders import Finding, Loop, inspect, loop, order, reconcile, tripwire
from standing_orders.schedule import Schedule
from tests.support.waiting import wait_for


class Sentinel:
    """An order that a file says "ok". It counts its checks, and heals only when asked to."""

    def __init__(self, path):
        self.path, self.checks, self.seen = path, 0, None
        self.order = order("sentinel", self.check, lambda: None, watch=[path], auto_heal=False)

    def check(self):
        self.checks += 1
        self.seen = self.path.read_text() if self.path.is_file() else None

    def notices(self, text):
        wait_for(lambda: self.seen == text, seconds=10)


@pytest.fixture
def no_tripwire(monkeypatch):
    """As on macOS, or on a network drive."""
    monkeypatch.setattr(tripwire, "_LOCAL", set())


@pytest.fixture(params=["tripwire", "watchdog"])
def events_alone(monkeypatch, request):
    """With the poll out of the way, only a file event can start a pass."""
    if request.param == "watchdog":
        request.getfixturevalue("no_tripwire")
    monkeypatch.setattr(loop, "POLL_SECONDS", 3600)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "file").write_text("first")
    return tmp_path / "folder" / "file"


def replace(path, text, via=None):
    temporary = (via or path.parent) / "temporary"
    temporary.write_text(text)
    os.replace(temporary, path)


def test_every_way_of_saving_raises_an_event(events_alone, file, tmp_path):
    """custom-components/pyscript#872"""
    sentinel = Sentinel(file)
    with Loop([sentinel.order]):
        file.write_text("in place")
        sentinel.notices("in place")
        replace(file, "renamed")
        sentinel.notices("renamed")
        replace(file, "moved in", via=tmp_path)
        sentinel.notices("moved in")
        file.rename(tmp_path / "moved out")
        sentinel.notices(None)
        file.write_text("back")
        sentinel.notices("back")
        file.unlink()
        sentinel.notices(None)


def test_reads_and_neighbours_start_no_pass(events_alone, file):
    """timakro/superfsmon#5, gorakhargosh/watchdog#771"""
    sentinel, last = Sentinel(file), Sentinel(file.with_name("last"))
    with Loop([sentinel.order, order("last", last.check, lambda: None, watch=[last.path])]):
        for number in range(50):
            file.read_text()
            file.with_name(f"transcript-{number}").write_text("")
        last.path.write_text("events come in order")
        last.notices("events come in order")
    assert sentinel.checks == 1


@pytest.mark.parametrize(
    "take_away", [shutil.rmtree, lambda folder: folder.rename(f"{folder}.{os.urandom(4).hex()}")]
)
def test_the_watch_moves_to_a_new_folder_of_the_same_name(events_alone, file, take_away):
    """gorakhargosh/watchdog#415"""
    sentinel = Sentinel(file)
    with Loop([sentinel.order]):
        for turn in range(3):
            take_away(file.parent)
            file.parent.mkdir()
            for text in (f"new folder {turn}", f"and again {turn}"):
                file.write_text(text)
                sentinel.notices(text)


def test_a_folder_that_does_not_exist_yet_is_waited_for(events_alone, tmp_path):
    sentinel = Sentinel(tmp_path / "not" / "yet" / "file")
    with Loop([sentinel.order]):
        sentinel.path.parent.mkdir(parents=True)
        for text in ("here", "still heard"):
            sentinel.path.write_text(text)
            sentinel.notices(text)


def test_links_are_followed_and_so_is_a_change_of_target(events_alone, file, tmp_path):
    """emcrisostomo/fswatch#317"""
    for name in ("links", "other"):
        (tmp_path / name).mkdir()
    (tmp_path / "linked folder").symlink_to("links")
    (tmp_path / "links" / "link").symlink_to("../folder/file")
    sentinel = Sentinel(tmp_path / "linked folder" / "link")
    with Loop([sentinel.order]):
        replace(file, "through two links")
        sentinel.notices("through two links")
        (tmp_path / "other" / "file").write_text("another target")
        (tmp_path / "new link").symlink_to(tmp_path / "other" / "file")
        os.replace(tmp_path / "new link", tmp_path / "links" / "link")
        sentinel.notices("another target")
        (tmp_path / "other" / "file").write_text("which is watched now")
        sentinel.notices("which is watched now")


def test_the_poll_finds_what_raises_no_event(file, tmp_path, no_tripwire):
    os.link(file, tmp_path / "hard link")
    sentinel = Sentinel(file)
    with Loop([sentinel.order]):
        (tmp_path / "hard link").write_text("from elsewhere")
        sentinel.notices("from elsewhere")


@pytest.mark.parametrize(("failing", "number"), [("start", errno.EMFILE), ("schedule", errno.ENOSPC)])
def test_without_events_the_loop_polls_and_says_why(file, no_tripwire, monkeypatch, failing, number):
    """gorakhargosh/watchdog#846"""

    def refuse(*arguments, **options):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(BaseObserver, failing, refuse)
    sentinel = Sentinel(file)
    with Loop([sentinel.order]) as running:
        file.write_text("polled")
        sentinel.notices("polled")
        assert os.strerror(number) in running.watcher_problem


def test_the_poll_finds_a_change_for_an_order_that_cannot_heal(file):
    sentinel = Sentinel(file)
    with Loop([order("report", sentinel.check, watch=[file])]):
        replace(file, "second")
        sentinel.notices("second")


def test_an_order_is_checked_again_on_request(file):
    sentinel = Sentinel(file)
    with Loop([order("report", sentinel.check)]) as running:
        replace(file, "second")
        running.recheck("no such order")
        running.recheck("report")
        sentinel.notices("second")


def test_a_watcher_that_hears_nothing_fails_its_self_test(file, no_tripwire, monkeypatch):
    """gorakhargosh/watchdog#918"""
    monkeypatch.setattr("standing_orders.watcher._SELF_TEST_SECONDS", 0.05)
    monkeypatch.setattr("watchdog.observers.api.EventEmitter.queue_event", lambda *arguments: None)
    with Loop([Sentinel(file).order]) as running:
        assert running.watcher_problem == "no event came for a test file"


def test_an_order_heals_and_one_that_is_not_automatic_only_when_told(file):
    def check():
        if file.read_text() != "ok":
            yield "It is not ok."

    manual = order("file", check, lambda: file.write_text("ok"), auto_heal=False)
    assert str(reconcile(manual)) == "file: FAILING. It is not ok."
    assert file.read_text() == "first"
    assert str(reconcile(manual, heal=True)) == "file: healed. It is not ok."
    assert inspect(manual).ok


def test_a_check_or_a_heal_that_raises_is_never_green():
    assert "Could not check: division by zero" in str(inspect(order("bad", lambda: 1 / 0)))
    outcome = reconcile(order("bad", lambda: ["Wrong."], lambda: 1 / 0))
    assert (outcome.ok, outcome.error) == (False, "division by zero")
    assert not reconcile(order("futile", lambda: ["Wrong."], lambda: None)).ok
    assert inspect(order("warned", lambda: [Finding("odd", "Odd.", warning=True)])).ok


def test_a_heal_that_failed_is_tried_again_with_no_event():
    attempts, outcomes = [], []

    def heal():
        attempts.append(1)
        if len(attempts) == 1:
            raise OSError("no room")

    with Loop([order("retried", lambda: ["Wrong."] * (len(attempts) < 2), heal)], report=outcomes.append):
        wait_for(lambda: len(outcomes) == 2)
    assert [(each.ok, each.error) for each in outcomes] == [(False, "no room"), (True, "")]


def test_a_slow_order_and_a_faulty_report_hold_nothing_up(file):
    release, sentinel = threading.Event(), Sentinel(file)
    stuck = order("stuck", lambda: [] * release.wait(), slow=True)
    with Loop([stuck, sentinel.order], report=lambda outcome: 1 / 0):
        file.write_text("still looking")
        sentinel.notices("still looking")
        release.set()


def test_a_heal_that_comes_due_goes_before_the_checks_and_reports_that_are_waiting(file, monkeypatch):
    monkeypatch.setattr(loop, "POLL_SECONDS", 0)
    done = []

    def check():
        if file.read_text() == "wrong":
            yield Finding("text", "It is wrong.")

    def heal():
        file.write_text("right")
        done.append("heal")

    def spoil(name):
        file.write_text("wrong")
        done.append(name)

    orders = [order(name, lambda: spoil("check")) for name in "ab"] + [
        order("kept", check, heal, watch=[file])
    ]
    with Loop(orders, report=lambda outcome: outcome.order.id == "kept" or spoil("report")):
        pass
    assert done == ["check", "heal"] * 2 + ["report", "heal"] * 2


def test_when_the_time_for_heals_is_up_each_that_is_due_still_has_one_turn(file, monkeypatch):
    """As after a suspend. The heals fail, and come due again without end."""
    monkeypatch.setattr(loop, "POLL_SECONDS", 0)
    monkeypatch.setattr(loop, "_HEALING_SECONDS", 0)
    done = []

    def heal(name):
        done.append(name)
        replace(file, str(len(done)))
        raise OSError("no room")

    failing = [order(name, lambda: ["Wrong."], partial(heal, name), watch=[file]) for name in "abc"]
    with Loop(failing, tick=lambda: done.append("tick")):
        wait_for(lambda: done.count("tick") > 3)
    stretches = "".join(done).split("tick")[:3]
    assert all(stretch and sorted(stretch) == sorted("abc" * (len(stretch) // 3)) for stretch in stretches)


def test_a_long_first_turn_ticks_as_soon_as_the_heals_are_done(monkeypatch):
    monkeypatch.setattr(loop, "POLL_SECONDS", 0)
    done = []
    healing = order("healing", lambda: [] if done else ["Wrong."], lambda: done.append("heal"))
    checks = [order(name, lambda: done.append("check")) for name in "ab"]
    with Loop([*checks, healing], tick=lambda: done.append("tick")):
        pass
    assert done[:4] == ["heal", "check", "tick", "check"]


def test_endless_heals_leave_the_checks_a_share_of_the_turn(monkeypatch):
    monkeypatch.setattr(loop, "POLL_SECONDS", 3600)  # a tick would let the heals in too
    monkeypatch.setattr(loop, "_HEALING_SECONDS", 0)
    done = []

    def heal():
        done.append("heal")
        for each in failing:
            running.recheck(each.id)

    failing = [order(f"failing-{n}", lambda: ["Wrong."], heal) for n in range(6)]
    checks = [order(f"check-{n}", lambda: done.append("check")) for n in range(3)]
    running = Loop([*failing, *checks])
    with running:
        pass
    assert done[:9] == ["heal"] * 6 + ["check"] * 3


def test_every_order_hears_of_a_change_before_any_has_its_pass(file):
    done = []

    def listening(name):
        return order(name, lambda: done.append("check"), watch=[file], on_change=lambda: done.append("heard"))

    with Loop([listening("a"), listening("b")]):
        done.clear()
        replace(file, "second")
        wait_for(lambda: len(done) == 4)
    assert done == ["heard", "heard", "check", "check"]


def test_an_order_that_a_tick_drops_is_not_reported_afterwards(monkeypatch):
    monkeypatch.setattr(loop, "POLL_SECONDS", 0)
    checks, done = [], []

    def tick():
        if len(checks) == 2 and "dropped" not in done:  # in the middle of the second turn
            running.replace([])
            done.append("dropped")

    failing = order("failing", lambda: checks.append(1) or ["Wrong."], every=1e-9)
    running = Loop([failing], report=lambda outcome: done.append("report"), tick=tick)
    with running:
        wait_for(lambda: "dropped" in done)
    assert done == ["report", "dropped"]


def test_a_stop_that_comes_in_the_middle_of_a_turn_ends_the_loop(events_alone):
    stopping = Loop()
    stopping.replace([order("stop", stopping.stop)])
    thread = threading.Thread(target=stopping.run, daemon=True)
    thread.start()
    wait_for(lambda: not thread.is_alive(), seconds=10)


def test_the_audit_checks_again_when_nothing_changes(file):
    sentinel = Sentinel(file)
    with Loop([sentinel.order], audit_seconds=0.01):
        assert wait_for(lambda: sentinel.checks > 3)


def test_in_a_fight_the_pause_grows_but_stays_short_and_nothing_is_called_a_failure(file):
    """rullerzhou-afk/clawd-on-desk#286"""
    outcomes = []

    def heal_and_lose():
        replace(file, "ok" if len(outcomes) >= 30 else "undone at once")

    fought = order("fought", lambda: ["Wrong."] * (file.read_text() != "ok"), heal_and_lose, watch=[file])
    with Loop([fought], report=outcomes.append):
        wait_for(lambda: file.read_text() == "ok")
    assert all(outcome.ok for outcome in outcomes)
    pauses = [Schedule(fought, heals=heals, last_heal=0).pause_left(0) for heals in (1, 1000, 10**6)]
    assert pauses == pytest.approx([0.0001, 0.1, 0.25])
