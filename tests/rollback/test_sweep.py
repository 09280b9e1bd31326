"""Fails every step of the durable-write layer in turn, and cuts the power before each."""

import contextlib
import itertools
import os
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

import rollback
from rollback import Outcome, Steps, Store, durable, stale_processes
from tests.rollback import trees
from tests.rollback.disk import Crash, Disk, crash_at, full_from, io_error_at

OLD = {"app": trees.file("old\n", 0o755), "alias": trees.link("app")}
UPDATE = {
    "app": trees.file("new\n", 0o750),
    "alias": trees.link("extra"),
    "extra": trees.FOLDER,
    "extra/added": trees.file("added\n"),
}
POWER_CUTS = (
    lambda _name: False,
    lambda _name: True,
    lambda name: name.startswith("live/"),
    lambda name: not name.startswith("live/"),
)


class Publish:
    """A small world: a store, a live tree, and one change to make. `act` is what gets swept."""

    TREES = OLD, UPDATE

    def __init__(self, folder):
        self.root = folder / "disk"
        self.live = trees.build(self.root / "live", OLD)
        self.store = Store(trees.build(self.root / "store", {}))
        self.sources = [trees.build(folder / str(number), tree) for number, tree in enumerate(self.TREES)]
        with Disk(self.root).installed():
            self.prepare()
        self.start, self.old = trees.read(self.root), self.state()
        with self.fresh_disk() as disk:
            self.act()
        self.steps, self.new = disk.steps, self.state()
        assert self.new != self.old

    def prepare(self):
        pass

    def act(self):
        return rollback.publish(self.store, self.sources[1], self.live)

    def state(self):
        return trees.read(self.live)

    def fresh_disk(self, tree=None):
        shutil.rmtree(self.root)
        trees.build(self.root, tree or self.start)
        return Disk(self.root).installed()

    def promised(self, report):
        """The states that a caller who got this report may find after recovery."""
        if report and any("power cut" in note for note in report.notes):
            return [self.old, self.new]
        return [self.new if report and report.ok else self.old]

    def recover_and_expect(self, states):
        report = Store(self.store.folder).recover()
        assert report is None or report.outcome is Outcome.ROLLED_BACK, str(report)
        assert self.state() in states
        assert not self.store.journal.exists()
        bundles = rollback.list_bundles(self.store)
        assert [bundle.verify() for bundle in bundles] == [[]] * len(bundles)
        self.expect_a_true_history(bundles)

    def expect_a_true_history(self, bundles):
        at_start = sum(value == trees.file("committed\n", 0o600) for value in self.start.values())
        assert sum(bundle.committed for bundle in bundles) == at_start + (self.state() == self.new)


class RollBack(Publish):
    def prepare(self):
        super().act()

    def act(self):
        return rollback.roll_back(self.store)


class Release(Publish):
    # More files would only repeat steps that the other worlds sweep.
    TREES = {"app": "old"}, {"lib/app": "new"}

    def prepare(self):
        rollback.publish_release(self.store, "guard", self.sources[0])

    def act(self):
        return rollback.publish_release(self.store, "guard", self.sources[1])

    def state(self):
        return trees.read(self.store.release_link("guard")), rollback.verify_release(self.store, "guard")


class Recovery(Publish):
    """Starts from a publish that died with all its files switched. There is one right end: the old files."""

    def prepare(self):
        def die(_folder):
            self.crashed = trees.read(self.root)

        rollback.publish(self.store, self.sources[1], self.live, Steps(prove=die))
        shutil.rmtree(self.root)
        trees.build(self.root, self.crashed)

    def act(self):
        return Store(self.store.folder).recover()

    def promised(self, _report):
        return [OLD]

    def recover_and_expect(self, _states):
        super().recover_and_expect([OLD])

    def expect_a_true_history(self, bundles):
        assert not any(bundle.committed for bundle in bundles)


@pytest.fixture
def folder(monkeypatch):
    """In memory where that is to be had, as a sweep builds its world some hundred times."""
    monkeypatch.setattr(stale_processes, "running_now", list)
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None) as name:
        yield Path(name).resolve()


SCRATCH = ("store/trial-work", "store/trial.holder")


def essence(tree):
    """Without litter and time stamps, so that trees which recover alike are recovered once."""
    ids = sorted({name.split("/")[2] for name in tree if name.startswith("store/bundles/")})
    text = repr(sorted(item for item in tree.items() if not item[0].startswith(SCRATCH)))
    for number, bundle_id in enumerate(ids):
        text = text.replace(bundle_id, str(number))
    return re.sub(r"\.[0-9a-f]{12}\.", "", text)


def sweep_power_cuts(world, lose_sync=lambda _path: False):
    """A crash before each step: with the page cache intact, and with some unsynced writes lost."""
    chance = random.Random(3)
    cuts = (*POWER_CUTS, lambda _name: chance.random() < 0.5)
    left = {}

    def cut():
        for tree in (trees.read(world.root), *map(disk.after_power_cut, cuts)):
            left[essence(tree)] = tree, [world.old, world.new]

    with world.fresh_disk() as disk:
        disk.before_step, disk.lose_sync = cut, lose_sync
        report = world.act()
        for tree in map(disk.after_power_cut, cuts):
            left[essence(tree)] = tree, world.promised(report)
    for tree, states in reversed(left.values()):
        with world.fresh_disk(tree):
            world.recover_and_expect(states)
    return len(left)


WORLDS = [Publish, RollBack, Release, Recovery]


@pytest.mark.parametrize("kind", WORLDS)
def test_a_crash_or_power_cut_before_any_step_leaves_wholly_old_or_wholly_new(folder, kind):
    assert sweep_power_cuts(kind(folder)) > 5


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can sync a whole file system")
def test_the_same_holds_when_a_batch_syncs_the_whole_file_system(folder, monkeypatch):
    monkeypatch.setattr(durable, "_MANY", 1)
    assert sweep_power_cuts(Publish(folder)) > 5


@pytest.mark.parametrize(
    ("kind", "fault"),
    [*itertools.product(WORLDS, [full_from, io_error_at]), (Publish, crash_at), (Recovery, crash_at)],
)
def test_failing_any_step_leaves_what_the_report_says_even_if_the_power_goes_after_recovery(
    folder, kind, fault
):
    world = kind(folder)
    endings, tried = set(), set()
    for step in range(1, world.steps + 1):
        with world.fresh_disk() as disk:
            disk.fault = fault(step)
            states = [world.old, world.new]
            with contextlib.suppress(Crash):
                states = world.promised(world.act())
            assert disk.steps >= step
            disk.fault = lambda _step, _call: None
            world.recover_and_expect(states)
            endings.add(repr(world.state()))
            tree = disk.after_power_cut(POWER_CUTS[0])
        if (case := (essence(tree), repr(states))) not in tried:
            tried.add(case)
            with world.fresh_disk(tree):
                world.recover_and_expect(states)
    assert len(endings) == (1 if kind is Recovery else 2)


@pytest.mark.parametrize(
    "unsynced",
    [
        r"trial-work/bundle/files/app$",
        r"store/bundles$",
        r"store/\.trial\.json.*tmp$",
        r"store$",
        r"live/\..*tmp$",
        r"live/extra$",
    ],
)
def test_the_sweep_fails_when_an_fsync_is_removed(folder, unsynced):
    with pytest.raises(AssertionError):
        sweep_power_cuts(Publish(folder), lose_sync=re.compile(unsynced).search)
