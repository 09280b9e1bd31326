import os
import shutil
import subprocess
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rollback
from rollback import Bundle, Change, ChangedSince, Damaged, Entry, Outcome, Refused, Steps, bundling, diffs
from tests.rollback import trees
from tests.rollback.trees import NEW, OLD, file, link
from tests.support.git import git, needs_git

ODD = ["a b", "it's", 'say "x"', "two\nlines", "end\n", "-rf", "$(touch pwned)", "back\\slash", "é*", "c\rr"]
CHECKER = ["sha256sum"] if shutil.which("sha256sum") else ["shasum", "-a", "256"]


def recover_sh(bundle, **options):
    return subprocess.run(["sh", bundle / "recover.sh"], cwd="/", capture_output=True, **options)


def accepted_by_sha256sum(bundle):
    return subprocess.run([*CHECKER, "--strict", "-c", "SHA256SUMS"], cwd=bundle).returncode == 0


def test_a_bundle_holds_private_copies_and_a_diff_that_makes_the_change(store, live, update, tmp_path):
    bundle = Bundle(rollback.publish(store, update, live).bundle)
    assert (bundle.path / "files/lib/token").read_text() == "secret\n"
    assert not [path for path in (store.folder, *store.folder.rglob("*")) if path.stat().st_mode & 0o077]
    assert bundle.summary().items() >= {"kind": "publish", "changes": 5, "committed": True}.items()
    copy = trees.build(tmp_path / "copy", OLD)
    git(copy, "apply", bundle.path / "change.diff")
    assert {name: value[1] for name, value in trees.read(copy).items() if value[0] != "folder"} == {
        name: value[1] for name, value in NEW.items() if value[0] != "folder"
    }


@needs_git
@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from(["", "a\n", "b\r\n", "c\n" * 8, "d"])] * 2), max_size=8))
def test_any_diff_turns_the_old_text_into_the_new(tmp_path_factory, pairs):
    old, new = ("".join(pair[side] for pair in pairs) for side in (0, 1))
    folder = trees.build(tmp_path_factory.mktemp("diff"), {"old": old, "new": new})
    change = Change(Entry("file", 0o644, "1"), Entry("file", 0o644, "2"))
    diff = b"".join(diffs.unified({"old": change}, lambda _: folder / "old", lambda _: folder / "new"))
    git(folder, "apply", "--whitespace=nowarn", given=diff, check=old != new)
    assert (folder / "old").read_bytes() == new.encode()


def test_odd_names_stay_text_for_sha256sum_and_recover_sh(store, tmp_path):
    live = trees.build(tmp_path / "it's\n$HOME", {f"{name}/{name}": file(name, 0o640) for name in ODD})
    trees.build(live, {f"link {name}": link(name) for name in ODD})
    before = trees.read(live)
    update = {f"{name}/{name}": "new" for name in ODD} | {f"link {name}": link("a b") for name in ODD}
    update |= {f"new {name}/{name}": "new" for name in ODD}
    bundle = rollback.publish(store, trees.build(tmp_path / "update", update), live).bundle
    assert accepted_by_sha256sum(bundle)
    assert recover_sh(bundle).returncode == 0
    assert trees.read(live) == before
    assert not list(tmp_path.rglob("pwned"))


def test_a_bundle_of_only_new_files_is_accepted_and_removes_them(store, live, tmp_path):
    bundle = rollback.publish(store, trees.build(tmp_path / "update", {"a/b/c": "new"}), live).bundle
    assert accepted_by_sha256sum(bundle) and (bundle / "files").is_dir()
    assert recover_sh(bundle).returncode == 0
    assert trees.read(live) == OLD


def test_recover_sh_needs_only_its_own_folder_and_may_run_twice(store, live, update, home):
    bundle = rollback.publish(store, update, live).bundle.rename(home / "moved")
    shutil.rmtree(store.folder)
    for _ in range(2):
        assert recover_sh(bundle, env={"HOME": str(home)}).returncode == 0
        assert trees.read(live) == OLD
    assert not (bundle / "displaced").exists()


def test_recover_sh_keeps_what_was_changed_since(store, live, update):
    bundle = rollback.publish(store, update, live).bundle
    (live / "app.sh").write_text("my edit")
    assert b"had changed since" in recover_sh(bundle).stdout
    assert trees.read(live) == OLD
    assert [path.read_text() for path in bundle.glob("displaced/**/app.sh")] == ["my edit"]


def test_no_rollback_writes_through_a_folder_that_became_a_link(store, live, update, tmp_path):
    bundle = rollback.publish(store, update, live).bundle
    (live / "lib").symlink_to((live / "lib").rename(tmp_path / "outside"))
    assert b"has become a link" in recover_sh(bundle).stderr
    with pytest.raises(Refused, match="no longer a folder"):
        rollback.roll_back(store, force=True)
    assert (tmp_path / "outside/token").read_text() == "other secret\n"


HARMS = {
    "flipped": lambda path: path.write_bytes(path.read_bytes()[:3] + b"#" + path.read_bytes()[4:]),
    "cut short": lambda path: path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:-1])),
    "first line lost": lambda path: path.write_bytes(path.read_bytes().partition(b"\n")[2]),
    "deleted": os.unlink,
}


@pytest.mark.parametrize(
    "part", ["files/lib/token", "manifest.json", "change.diff", "SHA256SUMS", "recover.sh"]
)
def test_a_bundle_with_any_damage_is_never_restored_even_in_part(store, live, update, part):
    bundle = Bundle(rollback.publish(store, update, live).bundle)
    sound = (bundle.path / part).read_bytes()
    for harm in HARMS.values():
        assert bundle.verify() == []
        harm(bundle.path / part)
        assert bundle.verify() != []
        assert bundle.summary()["id"] == bundle.id
        with pytest.raises(Damaged):
            rollback.roll_back(store, force=True)
        assert recover_sh(bundle.path).returncode != 0
        assert trees.read(live) == NEW
        (bundle.path / part).write_bytes(sound)


def test_a_damaged_outcome_does_not_send_a_rollback_to_an_older_bundle(store, live, update):
    bundle = Bundle(rollback.publish(store, update, live).bundle)
    (bundle.path / "outcome").write_text("")
    assert bundle.verify() == ["outcome"]
    with pytest.raises(Damaged):
        rollback.roll_back(store)


def test_a_verifier_that_accepts_anything_stops_the_publish(store, live, update, monkeypatch):
    monkeypatch.setattr(Bundle, "verify", lambda _self: [])
    report = rollback.publish(store, update, live)
    assert report.outcome is Outcome.REJECTED and "corrupted on purpose" in report.failure.reason


def test_a_copy_that_reads_back_wrong_stops_the_publish(store, live, update, monkeypatch):
    monkeypatch.setattr(bundling, "verified_chunks", lambda *_: [b"what a bad disk wrote"])
    assert rollback.publish(store, update, live).failure.step == "bundle"
    assert trees.read(live) == OLD


def test_a_rollback_restarts_as_recorded_and_can_be_undone(store, live, update, tmp_path, monkeypatch):
    trees.build(tmp_path / "bin", {"restart": file("#!/bin/sh\n./app.sh >>../log\n", 0o755)})
    rollback.publish(store, update, live, Steps(restart="restart"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    undo = rollback.roll_back(store)
    assert trees.read(live) == OLD
    with pytest.raises(Refused, match="no publish"):
        rollback.roll_back(store)
    assert rollback.roll_back(store, undo.bundle.name).ok
    assert trees.read(live) == NEW
    assert (tmp_path / "log").read_text() == "new\nold\nnew\n"


def test_files_changed_since_stop_a_rollback_and_force_loses_none_of_them(store, live, update):
    rollback.publish(store, update, live)
    (live / "app.sh").unlink()
    edited = trees.read(trees.build(live, {"app.sh/inner": "mine", "extra/added": "edited"}))
    with pytest.raises(ChangedSince) as refusal:
        rollback.roll_back(store)
    assert refusal.value.paths == [str(live / name) for name in ("app.sh", "app.sh/inner", "extra/added")]
    assert trees.read(live) == edited
    forced = rollback.roll_back(store, force=True)
    assert trees.read(live) == OLD
    assert rollback.roll_back(store, str(forced.bundle)).ok
    assert trees.read(live) == edited


def test_ids_keep_their_order_when_the_clock_is_set_back(store, live, update):
    rollback.publish(store, update, live).bundle.rename(store.bundles / "29990101-000000-000000")
    assert rollback.roll_back(store).bundle == rollback.list_bundles(store)[0].path


def test_pruning_goes_by_age_then_size_and_spares_the_newest_and_the_last_publish(store, live, tmp_path):
    def publish(number, **steps):
        source = trees.build(tmp_path / "update", {"app.sh": str(number)})
        return Bundle(rollback.publish(store, source, live, Steps(**steps)).bundle)

    long_ago = (datetime.now() - timedelta(days=32)).strftime("%Y%m%d-%H%M%S-%f")
    publish(0).path.rename(store.bundles / long_ago)
    first, second, last = publish(1), publish(2), publish(3)
    failed, newest = publish(4, prove="false"), publish(5, prove="false")
    assert rollback.prune(store) == [long_ago]
    total = sum(bundle.size() for bundle in rollback.list_bundles(store))
    assert rollback.prune(store, max_bytes=total - 1) == [first.id]
    assert rollback.prune(store, timedelta(0), 0) == [second.id, failed.id]
    assert rollback.list_bundles(store) == [newest, last]
