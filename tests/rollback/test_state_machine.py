"""Any order of publishes, failures, crashes, rollbacks and prunes, against a stack of dictionaries."""

import contextlib
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import rollback
from rollback import Outcome, Refused, Steps, Store, stale_processes
from tests.rollback import trees
from tests.rollback.disk import Crash, Disk, crash_at

VALUES = st.sampled_from([trees.file("1"), trees.file("2"), trees.file("2", 0o755), trees.link("nowhere")])
UPDATES = st.dictionaries(st.sampled_from(["a", "b", "sub/c", "sub/d"]), VALUES, min_size=1)


def fail(_folder):
    raise ValueError("planted")


class Trials(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = contextlib.ExitStack()
        self.folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.live = trees.build(self.folder / "live", {"a": "0"})
        self.store = Store(self.folder / "store")
        self.disk = self.cleanup.enter_context(Disk(self.folder).installed())
        self.history = [trees.read(self.live)]
        self.last_rollback = None

    def teardown(self):
        self.cleanup.close()

    def source(self, update):
        shutil.rmtree(self.folder / "source", ignore_errors=True)
        source = trees.build(self.folder / "source", update)
        return source, self.history[-1] | trees.read(source)

    def went_live(self, tree):
        if tree != self.history[-1]:
            self.history.append(tree)
            self.last_rollback = None

    @rule(update=UPDATES, failing=st.sampled_from([None, None, "check", "prove"]))
    def publish(self, update, failing):
        source, new = self.source(update)
        report = rollback.publish(self.store, source, self.live, Steps(**{failing: fail} if failing else {}))
        if failing != "check" and new == self.history[-1]:
            assert report.outcome is Outcome.UNCHANGED
        else:
            assert report.outcome == {None: "committed", "check": "rejected", "prove": "rolled back"}[failing]
        if report.ok:
            self.went_live(new)

    @rule(update=UPDATES, steps=st.tuples(st.integers(40, 110), st.integers(1, 25)))
    def crash_in_a_publish_and_again_in_recovery(self, update, steps):
        source, new = self.source(update)
        actions = (lambda: rollback.publish(self.store, source, self.live), self.store.recover)
        for action, step in zip(actions, steps, strict=True):
            self.disk.fault = crash_at(self.disk.steps + step)
            with contextlib.suppress(Crash):
                action()
        self.disk.fault = lambda _step, _call: None
        self.store.recover()
        if trees.read(self.live) == new:
            self.went_live(new)

    @rule()
    def roll_back(self):
        if len(self.history) == 1:
            with pytest.raises(Refused):
                rollback.roll_back(self.store)
        else:
            self.last_rollback = rollback.roll_back(self.store).bundle.name, self.history.pop()

    @precondition(lambda self: self.last_rollback)
    @rule()
    def undo_the_rollback(self):
        bundle, tree = self.last_rollback
        assert rollback.roll_back(self.store, bundle).ok
        self.went_live(tree)

    @rule()
    def prune_all_that_may_go(self):
        rollback.prune(self.store, timedelta(0))
        self.history, self.last_rollback = self.history[-2:], None

    @invariant()
    def the_files_are_as_the_history_says_and_every_bundle_is_sound(self):
        assert trees.read(self.live) == self.history[-1]
        assert not self.store.journal.exists()
        assert not any(bundle.verify() for bundle in rollback.list_bundles(self.store))


def test_any_history_of_trials_leaves_the_files_that_it_should():
    with mock.patch.object(stale_processes, "running_now", list):
        run_state_machine_as_test(Trials, settings=settings(max_examples=15, stateful_step_count=12))
