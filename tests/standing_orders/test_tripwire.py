"""A poll skips what the tripwire covers, so no change may get past it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from standing_orders import tripwire

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every path is polled")

PATHS = ("a/b/file", "a/b", "a/b/new/deep", "link/file", "other")
BELOW_A = {"a/b/file", "a/b", "a/b/new/deep", "link/file"}
FILE = {"a/b/file", "link/file"}
CHANGES = {
    "written in place": (lambda: Path("a/b/file").write_text("x"), FILE),
    "written through a hard link": (lambda: Path("hard").write_text("x"), FILE),
    "mode": (lambda: os.chmod("a/b/file", 0o400), {*FILE, "a/b"}),
    "replaced": (lambda: os.replace("spare", "a/b/file"), {*FILE, "a/b"}),
    "made": (lambda: os.mkdir("a/b/new"), {"a/b", "a/b/new/deep"}),
    "folder far above renamed": (lambda: os.rename("a", "z"), BELOW_A),
    "folder deleted": (lambda: shutil.rmtree("a"), BELOW_A),
    "link removed": (lambda: os.unlink("link"), {"link/file"}),
    "read": (lambda: Path("a/b/file").read_text(), set()),
    "neighbour": (lambda: Path("a/neighbour").write_text("x"), set()),
}


@pytest.fixture
def tripped(tmp_path, monkeypatch):
    """Gives the names of the suspects, and covers them again."""
    monkeypatch.chdir(tmp_path)
    os.makedirs("a/b")
    for name in ("a/b/file", "spare", "other"):
        Path(name).touch()
    os.link("a/b/file", "hard")
    os.symlink("a/../a/b", "link")
    wire = tripwire.Tripwire()
    wire.start()
    wire.follow({tmp_path / name for name in PATHS})

    def tripped():
        for path in (suspects := wire.suspects()):
            wire.cover(path)
        return {str(path.relative_to(tmp_path)) for path in suspects}

    yield tripped
    wire.stop()


@pytest.mark.parametrize(("change", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_change_makes_suspects_of_just_the_paths_that_it_bears_on(tripped, change, expected):
    assert (tripped(), tripped()) == (set(PATHS), set())
    change()
    assert (tripped(), tripped()) == (expected, set())


def test_a_new_folder_of_the_same_name_is_covered_in_its_turn(tripped):
    tripped()
    os.rename("a", "z")
    os.makedirs("a/b/new")
    tripped()
    Path("a/b/new/deep").touch()
    assert tripped() == {"a/b/new/deep"}


def test_a_loop_of_links_ends(tripped):
    os.unlink("link")
    os.symlink("link", "link")
    assert (tripped(), tripped()) == (set(PATHS), set())


@pytest.mark.parametrize(("name", "value"), [("_LOCAL", set()), ("TRUST_SECONDS", -1)])
def test_on_a_network_share_and_after_a_while_everything_is_looked_at(tripped, monkeypatch, name, value):
    monkeypatch.setattr(tripwire, name, value)
    assert tripped() == tripped() == set(PATHS)


def test_a_change_is_not_lost_in_a_flood_of_others(tripped):
    tripped()
    names = ("spare", "elsewhere")
    for turn in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
        os.rename(names[turn % 2], names[1 - turn % 2])
    Path("other").write_text("x")
    assert "other" in tripped()


@pytest.mark.slow
def test_a_mount_is_noticed_and_one_that_is_not_known_to_be_local_is_polled(tmp_path):
    if subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    (folder := tmp_path / "a drive").mkdir()
    code = """
import pathlib, subprocess, sys
from standing_orders.tripwire import Tripwire
wire, path = Tripwire(), pathlib.Path(sys.argv[1], "file")
wire.start()
wire.follow({path})
assert wire.suspects() and wire.cover(path) and not wire.suspects()
subprocess.run(["mount", "-t", "ramfs", "none", sys.argv[1]], check=True)
assert not wire.is_quiet() and wire.suspects() and not wire.cover(path)"""
    subprocess.run(["unshare", "-rm", sys.executable, "-c", code, folder], check=True)
