import os
import subprocess
from pathlib import Path

import pytest

import rollback
from rollback import Outcome, Refused, Steps
from tests.rollback import trees
from tests.rollback.trees import NEW, OLD, file, link
from tests.support.git import git, needs_git

EDIT = "--- a/lib/token\n+++ b/lib/token\n@@ -1 +1 @@\n-secret\n+patched\n"


def commit_all(folder):
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "start")


def test_publishing_the_same_files_again_writes_nothing(store, live, update):
    rollback.publish(store, update, live)
    inode = (live / "app.sh").stat().st_ino
    assert rollback.publish(store, update, live).outcome is Outcome.UNCHANGED
    assert (live / "app.sh").stat().st_ino == inode
    assert len(rollback.list_bundles(store)) == 1


@pytest.mark.parametrize(
    ("there", "source", "complaint"),
    [
        ({}, {"out": link("../outside")}, "leads out"),
        ({}, {"out": link("/etc")}, "leads out"),
        ({}, {"self": link("."), "out": link("self/../outside")}, "leads out"),
        ({}, {"a": link("b"), "b": link("a")}, "circle"),
        ({"out": link("../outside")}, {"out/file": "x"}, "leads out"),
        ({"out": link("../outside/file")}, {"out": "x"}, "leads out"),
        ({}, {"lib": "x"}, "in the way"),
        ({}, {"app.sh/file": "x"}, "in the way"),
        ({"nowhere": link("missing")}, {"nowhere/file": "x"}, "in the way"),
        ({"again": link("lib")}, {"again/token": "x", "lib/token": "y"}, "Two of"),
        ({}, {}, "nothing to publish"),
    ],
)
def test_what_leads_out_or_does_not_fit_is_refused(store, live, tmp_path, there, source, complaint):
    outside = trees.build(tmp_path / "outside", {"file": "outside"})
    before = trees.read(trees.build(live, there))
    with pytest.raises(Refused, match=complaint):
        rollback.publish(store, trees.build(tmp_path / "source", source), live)
    assert (trees.read(live), trees.read(outside)) == (before, {"file": file("outside")})


def test_a_pipe_a_missing_folder_and_the_store_itself_are_refused(store, live, update, tmp_path):
    with pytest.raises(Refused, match="no folder"):
        rollback.publish(store, update, tmp_path / "typo")
    with pytest.raises(Refused, match="holds the way back"):
        rollback.publish(store, update, store.folder)
    os.mkfifo(update / "pipe")
    with pytest.raises(Refused, match="not a file"):
        rollback.publish(store, update, live)


def test_a_linked_folder_inside_the_tree_is_followed_and_kept(store, live, tmp_path):
    (live / "again").symlink_to("lib")
    assert rollback.publish(store, trees.build(tmp_path / "source", {"again/token": "x"}), live).ok
    assert trees.read(live) == OLD | {"again": link("lib"), "lib/token": file("x")}


def test_a_tree_of_many_files_goes_live_and_comes_back(store, live, tmp_path):
    many = {f"file-{number}": file(str(number)) for number in range(100)}
    assert rollback.publish(store, trees.build(tmp_path / "source", many), live).ok
    assert trees.read(live) == OLD | many
    assert rollback.roll_back(store).ok and trees.read(live) == OLD


@pytest.mark.root
def test_a_replaced_file_keeps_its_owner(store, live, update):
    os.chown(live / "lib/token", 4321, 4321)
    report = rollback.publish(store, update, live)
    assert (live / "lib/token").stat().st_uid == 4321
    subprocess.run(["sh", report.bundle / "recover.sh"], check=True)
    assert (live / "lib/token").stat().st_uid == 4321


def test_a_new_folder_that_gained_other_files_stays_with_them(store, live, update):
    report = rollback.publish(store, update, live, Steps(prove="echo data >extra/data; false"))
    assert report.outcome is Outcome.ROLLED_BACK and "extra stays" in str(report)
    assert set(trees.read(live)) == {*OLD, "extra", "extra/data"}


def test_a_git_patch_edits_adds_deletes_renames_and_changes_modes(store, live, tmp_path):
    copy = trees.build(tmp_path / "copy", OLD)
    commit_all(copy)
    (copy / "lib/untouched").rename(copy / "moved é")
    (copy / "alias").unlink()
    trees.build(copy, {"lib/token": file("new\n", 0o600), "deep/er/data": b"\0\1", "app.sh": "echo old\n"})
    git(copy, "add", ".")
    (tmp_path / "patch").write_bytes(git(copy, "diff", "--cached", "--binary"))
    commit_all(trees.build(tmp_path, {".gitignore": "*\n!.gitignore\n"}))

    assert rollback.publish(store, tmp_path / "patch", live, Steps(check="[ ! -e lib/untouched ]")).ok
    assert trees.read(live) == {name: value for name, value in trees.read(copy).items() if ".git" not in name}
    assert rollback.roll_back(store).ok and trees.read(live) == OLD


@pytest.mark.parametrize("patch", [EDIT, "\ufeff" + EDIT, EDIT.replace(" a/", " ").replace(" b/", " ")])
@needs_git
def test_a_plain_patch_applies_and_a_private_file_stays_private(store, live, tmp_path, patch):
    (tmp_path / "patch").write_text(patch)
    assert rollback.publish(store, tmp_path / "patch", live).ok
    assert trees.read(live) == OLD | {"lib/token": file("patched\n", 0o600)}


@pytest.mark.parametrize(
    ("patch", "complaint"),
    [
        (EDIT.replace("-secret", "-different"), "does not apply"),
        (EDIT.replace("\n", "\r\n"), "CRLF"),
        (EDIT.replace("\n", "\r"), "CR line ends"),
        ("not a patch\n", "cannot be applied"),
        ("--- /dev/null\n+++ b/../escaped\n@@ -0,0 +1 @@\n+x\n", "leads out|invalid path"),
        ("--- /dev/null\n+++ b/out/escaped\n@@ -0,0 +1 @@\n+x\n", "leads out"),
        ("--- /dev/null\n+++ {tmp}/escaped\n@@ -0,0 +1 @@\n+x\n", "absolute"),
    ],
)
@needs_git
def test_a_bad_patch_is_refused_with_its_cause(store, live, tmp_path, patch, complaint):
    (live / "out").symlink_to("..")
    (tmp_path / "patch").write_text(patch.format(tmp=tmp_path))
    with pytest.raises(Refused, match=complaint):
        rollback.publish(store, tmp_path / "patch", live)
    assert trees.read(live) == OLD | {"out": link("..")}
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    "harm",
    [
        "echo x >key",
        "chmod 666 key",
        "rm key",
        "touch sub/new",
        "rm key; mkdir key; touch key/new",
        "cd ..; rm -r config",
    ],
)
def test_a_change_to_a_protected_path_fails_the_trial_and_is_undone(store, live, update, tmp_path, harm):
    config = trees.build(tmp_path / "config", {"key": file("key", 0o600), "sub/file": "x"})
    before = trees.read(config)
    report = rollback.publish(store, update, live, Steps(prove=f"cd {config}; {harm}"), protect=[config])
    assert (report.outcome, report.failure.step) == (Outcome.ROLLED_BACK, "protect")
    assert (trees.read(live), trees.read(config)) == (OLD, before)


def test_a_protected_file_is_whole_even_if_the_restart_on_the_way_back_harms_it_again(store, live, update):
    steps = Steps(restart="echo harm >>lib/untouched")
    report = rollback.publish(store, update, live, steps, protect=[Path("lib/untouched")])
    assert report.outcome is Outcome.ROLLED_BACK
    assert trees.read(live) == OLD


def test_a_later_rollback_leaves_a_protected_file_alone(store, live, update):
    assert rollback.publish(store, update, live, protect=[live / "lib/untouched"]).ok
    (live / "lib/untouched").write_text("later")
    assert rollback.roll_back(store).ok
    assert trees.read(live) == OLD | {"lib/untouched": file("later")}


@pytest.mark.parametrize("path", ["typo", "app.sh", "lib"])
def test_protecting_nothing_or_a_published_file_is_refused(store, live, update, path):
    with pytest.raises(Refused, match="protect"):
        rollback.publish(store, update, live, protect=[Path(path)])


def test_uncommitted_work_in_a_checkout_is_protected_unasked(store, live, update):
    commit_all(live)
    (live / "lib/untouched").write_text("unsaved work")
    report = rollback.publish(store, update, live, Steps(prove="git checkout lib/untouched"))
    assert report.failure.step == "protect"
    assert (live / "lib/untouched").read_text() == "unsaved work"
    assert rollback.publish(store, update, live).ok
    assert trees.read(live)["app.sh"] == NEW["app.sh"]


@pytest.mark.parametrize("ending", ["true", "false"])
def test_what_a_check_does_to_a_protected_file_is_undone_and_kept(store, live, update, ending):
    steps = Steps(check=f'echo harm >"$TRIAL_TARGET/lib/untouched"; {ending}')
    report = rollback.publish(store, update, live, steps, protect=[Path("lib/untouched")])
    assert (report.outcome, report.failure.step, trees.read(live)) == (Outcome.REJECTED, "check", OLD)
    assert next(store.folder.glob("displaced/**/untouched")).read_text() == "harm\n"
