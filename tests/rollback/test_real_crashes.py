"""Real processes, real signals and real syncs."""

import contextlib
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import rollback
from rollback import Outcome, journal
from tests.rollback import trees
from tests.rollback.trees import NEW, OLD

PREAMBLE = """
import os, signal, sys
from pathlib import Path
from rollback import Steps, Store, publish, roll_back
signal.signal(signal.SIGINT, signal.default_int_handler)
store, live, source = Store(Path(sys.argv[1])), Path(sys.argv[2]), Path(sys.argv[3])
"""


@pytest.fixture
def start(store, live, update):
    with contextlib.ExitStack() as running:

        def start(program, source=update):
            command = [sys.executable, "-c", PREAMBLE + program, store.folder, live, source]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            process = running.enter_context(
                subprocess.Popen(command, cwd=Path(rollback.__file__).parents[1], **pipes)
            )
            running.callback(process.kill)
            return process

        yield start


def test_kill_9_at_random_moments_leaves_wholly_old_or_wholly_new(store, live, start):
    # Each victim is a fork of one warmed-up process, which kills it after the time that it is told.
    forker = start("""
import time, filelock
parent = os.getpid()
for line in sys.stdin:
    if (child := os.fork()) == 0:
        while os.getppid() == parent:
            publish(store, source, live), roll_back(store)
        os._exit(1)
    while not store.journal.exists():
        time.sleep(0.001)
    time.sleep(float(line))
    os.kill(child, signal.SIGKILL)
    print(os.waitpid(child, 0)[1], flush=True)
""")
    chance, recovered = random.Random(9), 0
    for number in range(200):
        print(chance.expovariate(100), file=forker.stdin, flush=True)
        assert int(forker.stdout.readline()) == signal.SIGKILL
        if report := store.recover():
            assert report.outcome is Outcome.ROLLED_BACK
            recovered += 1
        assert trees.read(live) == (NEW if rollback.last_publish(store) else OLD)
        if number >= 25 and recovered >= 5:
            break
    assert recovered >= 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_rolls_back_and_a_second_one_does_not_stop_that(live, start, number):
    process = start(f"""
restart = "./app.sh >>../log; kill -{number:d} $PPID; if grep -q new app.sh; then sleep 100; fi"
report = publish(store, source, live, Steps(restart=restart, health="echo well >>../log"))
print(report.outcome, report.interrupted, report.failure)
""")
    assert process.communicate()[0] == f"rolled back True restart failed: interrupted by {number.name}.\n"
    assert trees.read(live) == OLD
    assert (live.parent / "log").read_text() == "new\nold\nwell\n"


def test_a_killed_trial_takes_its_step_along_and_recovery_restarts_and_confirms_health(store, live, start):
    steps = 'restart="./app.sh >>../log", health="echo well >>../log", prove="echo $$ >../pid; sleep 100"'
    process = start(f"publish(store, source, live, Steps({steps}))")
    pid = live.parent / "pid"
    trees.wait_until(lambda: pid.exists() and pid.read_text())
    assert store.recover() is None and trees.read(live) == NEW
    process.kill()
    process.wait()
    trees.wait_until(lambda: trees.has_ended(int(pid.read_text())))
    assert store.recover().outcome is Outcome.ROLLED_BACK
    assert trees.read(live) == OLD
    assert (live.parent / "log").read_text() == "new\nwell\nold\nwell\n"


def test_a_restart_that_kills_whoever_runs_it_is_not_run_for_ever(store, live, start):
    start('publish(store, source, live, Steps(restart="kill -9 $PPID"))').wait()
    for _ in range(journal.TRIES):
        assert start("store.recover()").wait() == -signal.SIGKILL
    assert start("print(store.recover().outcome)").communicate()[0] == "unhealthy\n"
    assert trees.read(live) == OLD and store.recover() is None


def test_rolling_back_after_a_crash_undoes_that_publish_and_not_the_one_before(store, live, start, tmp_path):
    rollback.publish(store, trees.build(tmp_path / "earlier", {"earlier": "x"}), live)
    start('publish(store, source, live, Steps(prove="kill -9 $PPID"))').wait()
    assert rollback.roll_back(store).ok
    assert trees.read(live) == OLD | {"earlier": trees.file("x")}


def test_two_publishes_at_once_take_turns(store, live, start, tmp_path):
    program = """
print(flush=True), input()
alone = Steps(restart="mkdir ../busy && sleep 0.1", health="rmdir ../busy")
print(publish(store, source, live, alone).outcome)
"""
    versions = [{f"file-{number}": trees.file(name) for number in range(10)} for name in "ab"]
    processes = [start(program, trees.build(tmp_path / str(n), tree)) for n, tree in enumerate(versions)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [process.communicate()[0] for process in processes] == ["committed\n"] * 2
    assert trees.read(live) in [OLD | version for version in versions]
    assert rollback.roll_back(store).ok and rollback.roll_back(store).ok
    assert trees.read(live) == OLD
