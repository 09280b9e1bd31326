import os
import signal
import subprocess
import sys
import threading

import pytest

import rollback
from rollback import Busy, Outcome, Refused, Steps, Store, journal, preview, steps, trial
from tests.rollback import trees
from tests.rollback.trees import NEW, OLD


def test_steps_run_in_order_and_the_check_sees_the_future_tree_before_anything_changes(store, live, update):
    log = live.parent / "log"
    say = f'echo "$TRIAL_STEP $(./app.sh) $("$TRIAL_TARGET/app.sh") $(cat lib/untouched)" >>{log}'
    told = []
    report = rollback.publish(
        store, update, live, Steps(say, say, say, say), progress=lambda step, _seconds: told.append(step)
    )
    assert report.outcome is Outcome.COMMITTED
    assert log.read_text().splitlines() == [
        "check new old same",
        *(f"{step} new new same" for step in ("restart", "health", "prove")),
    ]
    assert " ".join(dict.fromkeys(told)) == "check bundle switch compare restart health prove commit"
    assert trees.read(live) == NEW
    assert not store.journal.exists() and not store.work.exists()


def test_a_failed_check_changes_nothing_whatever_it_writes(store, live, update):
    (live / "absolute").symlink_to(live / "lib/untouched")
    before = trees.read(live)
    report = rollback.publish(store, update, live, Steps(check="echo x >absolute; echo wrong; exit 3"))
    assert (report.outcome, report.failure.step, report.failure.output) == ("rejected", "check", "wrong\n")
    assert "status 3" in str(report)
    assert trees.read(live) == before
    assert rollback.list_bundles(store) == []


def test_a_check_that_edits_a_staged_file_fails(store, live, update):
    report = rollback.publish(store, update, live, Steps(check="echo more >>app.sh"))
    assert report.outcome is Outcome.REJECTED and "app.sh" in report.failure.reason


def test_the_checked_bytes_are_installed_though_the_source_changes(store, live, update):
    assert rollback.publish(store, update, live, Steps(check=f"echo late >{update}/app.sh")).ok
    assert trees.read(live) == NEW


def test_a_live_file_that_is_edited_during_the_check_is_not_overwritten(store, live, update):
    report = rollback.publish(store, update, live, Steps(check=f"echo mine >{live}/app.sh"))
    assert report.outcome is Outcome.REJECTED
    assert (live / "app.sh").read_text() == "mine\n"


def test_a_tree_too_large_to_copy_for_a_check_is_refused(store, live, update, monkeypatch):
    monkeypatch.setattr(preview, "MOST_BYTES", 1)
    assert "too large" in rollback.publish(store, update, live, Steps(check="true")).failure.reason


def test_installed_bytes_that_differ_from_the_checked_ones_fail_the_trial(store, live, update):
    def meddle(step, _seconds):
        if step == "compare":
            (live / "app.sh").write_text("meddled")

    report = rollback.publish(store, update, live, progress=meddle)
    assert (report.outcome, report.failure.step) == (Outcome.ROLLED_BACK, "compare")
    assert trees.read(live) == OLD
    assert [path.read_text() for path in report.bundle.glob("displaced/**/app.sh")] == ["meddled"]


@pytest.mark.parametrize("failing", ["restart", "health", "prove"])
def test_a_failure_restores_the_originals_then_restarts_and_confirms_health(store, live, update, failing):
    step = f'echo "$TRIAL_STEP $(./app.sh)" | tee -a ../log | grep -v "{failing} new" || ! echo broken'
    report = rollback.publish(store, update, live, Steps(None, step, step, step, health_timeout=0.05))
    assert (report.outcome, report.failure.step) == (Outcome.ROLLED_BACK, failing)
    assert "broken" in report.failure.output and not report.needs_person
    assert trees.read(live) == OLD
    assert (live.parent / "log").read_text().endswith("restart old\nhealth old\n")


def test_health_is_tried_again_until_it_passes(store, live, update):
    assert rollback.publish(store, update, live, Steps(health="echo >>../n; [ $(wc -l <../n) -ge 3 ]")).ok


def test_a_function_fails_a_step_by_raising_and_has_a_time_out_too(store, live, update):
    def prove(folder):
        raise ValueError((folder / "extra/added").read_text().strip())

    assert rollback.publish(store, update, live, Steps(prove=prove)).failure[:2] == ("prove", "added")
    released = threading.Event()
    report = rollback.publish(store, update, live, Steps(prove=lambda _: released.wait(), timeout=0.05))
    released.set()
    assert "did not end" in report.failure.reason
    assert trees.read(live) == OLD


def test_a_time_out_ends_the_whole_group_and_shows_progress_meanwhile(store, live, update):
    told = []
    steps = Steps(prove="sleep 100 & echo $!; wait", timeout=1.5)
    report = rollback.publish(store, update, live, steps, progress=lambda *event: told.append(event))
    assert "did not end within 1.5 s" in report.failure.reason
    assert any(step == "prove" and seconds >= 1 for step, seconds in told)
    trees.wait_until(lambda: trees.has_ended(int(report.failure.output)))


def test_a_daemon_that_a_restart_leaves_behind_lives_on_may_print_and_holds_no_lock(store, live, update):
    daemon = "while [ ! -e ../go ]; do sleep 0.02; done; head -c 300000 /dev/zero && touch ../done"
    try:
        assert rollback.publish(store, update, live, Steps(restart=f"({daemon}) &")).ok
        with store.lock("test", timeout=0):
            pass
    finally:
        (live.parent / "go").touch()
    trees.wait_until((live.parent / "done").exists)


def test_output_is_bounded_keeps_its_end_and_stays_text(store, live, update):
    check = r"yes | head -c 3000000; printf 'last \033[2J\377'; false"
    report = rollback.publish(store, update, live, Steps(check=check))
    assert len(report.failure.output) < steps.OUTPUT_LIMIT + 100
    assert "last \\x1b[2J" in str(report) and "\x1b" not in str(report)


def test_a_closed_terminal_does_not_stop_the_way_back(store, live, update):
    def progress(_step, _seconds):
        raise BrokenPipeError

    report = rollback.publish(store, update, live, Steps(prove="false"), progress=progress)
    assert report.outcome is Outcome.ROLLED_BACK


def test_a_bug_in_the_middle_is_rolled_back_and_raised(store, live, update, monkeypatch):
    monkeypatch.setattr(trial.stale_processes, "still_running_from", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rollback.publish(store, update, live)
    assert trees.read(live) == OLD


def test_old_files_that_are_unhealthy_too_need_a_person_who_can_publish_a_fix(store, live, update):
    report = rollback.publish(store, update, live, Steps(restart="echo >>../restarts; false"))
    assert report.outcome is Outcome.UNHEALTHY and report.needs_person
    assert store.recover() is None
    assert (live.parent / "restarts").read_text() == "\n\n"
    assert rollback.publish(store, update, live).ok


def test_a_way_back_that_fails_stops_and_waits_for_a_person(store, live, update):
    def damage_the_bundle(_folder):
        (rollback.list_bundles(store)[0].path / "files/app.sh").write_text("damaged")
        raise ValueError

    report = rollback.publish(store, update, live, Steps(prove=damage_the_bundle))
    assert report.outcome is Outcome.STUCK and "recover.sh" in str(report)
    for _ in range(5):
        assert store.recover().needs_person
    assert journal.read(store).failed_restores == 2
    for _ in range(5):
        assert Store(store.folder).recover().needs_person
    assert journal.read(store).failed_restores == journal.TRIES
    with pytest.raises(Refused, match="unfinished"):
        rollback.publish(store, update, live)
    assert trees.read(live) == NEW

    (report.bundle / "files/app.sh").write_text("echo old\n")
    assert store.recover().needs_person
    assert store.recover(retry=True).outcome is Outcome.ROLLED_BACK
    assert trees.read(live) == OLD


@pytest.mark.parametrize("content", ["{", "[]", '{"version": 1}', '{"version": 2}'])
def test_a_journal_that_cannot_be_read_needs_a_person_who_can_abandon_it(store, live, update, content):
    trees.build(store.folder, {store.journal.name: content})
    assert store.recover().outcome is Outcome.STUCK
    assert not store.on_trial(live / "app.sh")
    store.abandon()
    assert rollback.publish(store, update, live).ok


def test_during_a_trial_others_learn_its_paths_and_its_owner_and_recover_nothing(store, live, update):
    (live.parent / "elsewhere").symlink_to(live)

    def prove(_folder):
        other = Store(store.folder, lock_timeout=0)
        assert other.recover() is None
        assert other.on_trial(live / "alias") and other.on_trial(live.parent / "elsewhere/app.sh")
        assert not other.on_trial(live / "lib/untouched")
        with pytest.raises(Busy, match=rf"process {os.getpid()} \(publish into"):
            rollback.publish(other, update, live)

    report = rollback.publish(store, update, live, Steps(prove=prove))
    assert report.ok, str(report)
    assert not store.on_trial(live / "app.sh")


def test_a_declined_change_runs_no_step(store, live, update):
    shown = []
    with pytest.raises(Refused, match="Declined"):
        rollback.publish(store, update, live, Steps(check="touch $TRIAL_TARGET/ran"), confirm=shown.append)
    assert set(shown[0].changes) == {"app.sh", "alias", "lib/token", "extra", "extra/added"}
    assert trees.read(live) == OLD


def test_signal_handlers_are_given_back(store, live, update):
    before = signal.getsignal(signal.SIGINT)
    rollback.publish(store, update, live)
    assert signal.getsignal(signal.SIGINT) is before


def test_python_does_not_keep_the_bad_bytecode_when_size_and_second_are_the_same(store, tmp_path):
    live = trees.build(tmp_path / "app", {"module.py": "OK = 1\n"})
    update = trees.build(tmp_path / "bad", {"module.py": "OK = 0\n"})
    restart = f"{sys.executable} -S -c 'import module; assert module.OK'"
    assert rollback.publish(store, update, live, Steps(restart=restart)).outcome is Outcome.ROLLED_BACK


def test_processes_that_still_run_the_old_files_are_named(store, tmp_path):
    live = trees.build(tmp_path / "app", {"main.sh": ". ./lib.sh; echo; read _\n", "lib.sh": "", "log": ""})
    update = trees.build(tmp_path / "new", {"lib.sh": "true\n"})
    started = []

    def start(*command):
        started.append(subprocess.Popen(command, cwd=live, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        started[-1].stdout.readline()
        return started[-1].pid

    try:
        old = start("sh", "main.sh")
        start("sh", "-c", "echo; read _", "log")
        report = rollback.publish(store, update, live, Steps(prove=lambda _: start("sh", "main.sh")))
    finally:
        for process in started:
            process.communicate(b"\n")
    assert [(each.pid, each.path) for each in report.stale_processes] == [(old, str(live / "main.sh"))]


def test_the_hook_path_imports_nothing_heavy(store):
    program = (
        "import sys, pathlib, rollback, rollback.durable\n"
        f"store = rollback.Store(pathlib.Path({str(store.folder)!r}))\n"
        "store.recover(), store.live_releases(), store.on_trial(store.folder), print(*sys.modules)"
    )
    root = os.path.dirname(os.path.dirname(rollback.__file__))
    loaded = subprocess.check_output([sys.executable, "-S", "-c", program], cwd=root, text=True).split()
    assert not {"filelock", "psutil", "subprocess", "difflib", "dataclasses", "hashlib", "ctypes"} & set(
        loaded
    )


def test_every_exported_name_loads():
    assert [getattr(rollback, name).__name__ for name in rollback.__all__] == rollback.__all__


def test_a_restart_that_works_only_with_the_new_files_does_not_defeat_a_rollback(store, live, update):
    assert rollback.publish(store, update, live, Steps(restart="cat extra/added")).ok
    report = rollback.roll_back(store)
    assert (report.outcome, report.failure.step, trees.read(live)) == (Outcome.UNHEALTHY, "restart", OLD)
    assert rollback.last_publish(store) is None and store.recover() is None
