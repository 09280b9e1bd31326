import errno
import json
import os
import shutil
import stat
import time

import pytest

from standing_orders import (
    Loop,
    SettingsFile,
    ensure_entry,
    files,
    history,
    inspect,
    reconcile,
    rules,
    work_in_progress,
    writers,
)
from tests.support.cli import snapshot
from tests.support.waiting import wait_for

ORIGINAL = '{\n\t"name": "é",\n\t"deny": ["a"],\n\t"env": {"TOKEN": "secret"}\n}'


@pytest.fixture
def file(tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / "settings.json").write_text(ORIGINAL)
    return SettingsFile(tmp_path / "app" / "settings.json", history=tmp_path / "history")


@pytest.fixture
def kept(file):
    standing = ensure_entry("deny", file, ["deny"], contains="b")
    assert reconcile(standing).ok
    return standing


def settle(standing):
    while (outcome := reconcile(standing)).wait:
        time.sleep(outcome.wait)
    return outcome


def no_room(*arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def replaced(file):
    return [version.read_text() for version in sorted(file.history.replaced.iterdir())]


def test_the_example_in_the_package_works(tmp_path):
    path = tmp_path / "settings.json"
    with Loop([ensure_entry("deny-env", path, ["permissions", "deny"], contains="Read(./.env)")]):
        wait_for(path.exists)
    assert json.loads(path.read_text()) == {"permissions": {"deny": ["Read(./.env)"]}}


def test_only_the_entry_is_added_and_the_replaced_version_is_kept_privately(file, kept):
    assert file.path.read_text() == ORIGINAL.replace('["a"]', '["a", "b"]')
    assert replaced(file) == [ORIGINAL]
    assert {stat.S_IMODE(each.stat().st_mode) for each in file.history.folder.rglob("*")} == {0o600, 0o700}
    assert os.listdir(file.path.parent) == ["settings.json"]


def test_a_healthy_pass_and_any_check_write_nothing(file, kept, tmp_path):
    before = snapshot(tmp_path)
    assert reconcile(kept).ok
    assert snapshot(tmp_path) == before
    file.path.write_text("{}")
    before = snapshot(tmp_path)
    assert not inspect(kept).ok
    assert snapshot(tmp_path) == before


def test_the_mode_outlives_a_heal_and_a_deletion(file, kept):
    file.path.chmod(0o640)
    assert reconcile(kept).ok
    file.path.unlink()
    assert settle(kept).healed
    assert stat.S_IMODE(file.path.stat().st_mode) == 0o640


def test_a_broken_file_is_left_until_it_is_still(file, kept):
    good = file.path.read_text()
    file.path.write_text('{"half')
    assert reconcile(kept).wait > 0
    assert file.path.read_text() == '{"half'
    assert "line 1, column 2" in str(settle(kept))
    assert file.path.read_text() == good
    assert replaced(file)[-1] == '{"half'


@pytest.mark.parametrize("leases", [True, False], ids=["lease", "lsof"])
def test_a_slow_writer_is_waited_for_and_a_reader_is_not(file, kept, leases, monkeypatch):
    if not leases:
        if not shutil.which("lsof", path="/usr/bin:/usr/sbin"):
            pytest.skip("needs lsof")
        for module in (writers, work_in_progress):
            monkeypatch.setattr(module, "has_writer", lambda path: None)
    monkeypatch.setattr(rules, "BROKEN_SECONDS", 0)
    with file.path.open("w") as writer:
        writer.write('{"half')
        writer.flush()
        for _ in range(4):
            outcome = reconcile(kept)
            assert outcome.wait
            time.sleep(outcome.wait)
        writer.write('": "written late"}')
    assert settle(kept).healed
    assert file.read().value == {"half": "written late", "deny": ["b"]}
    file.path.write_text('{"half')
    with file.path.open():
        assert settle(kept).healed


def test_a_broken_file_with_no_good_version_is_not_taken_for_an_empty_one(file):
    file.path.write_text('{"mine": ')
    assert "no earlier version" in settle(ensure_entry("deny", file, ["deny"], contains="b")).error
    assert file.path.read_text() == '{"mine": '


def test_losses_add_up_and_what_was_written_since_stays(file, kept):
    for content in ({"effort": "high"}, {"name": "new"}):
        file.path.write_text(json.dumps(content))
        assert reconcile(kept).healed
    assert file.lost() == ["effort", "deny", "env"]
    file.rewrite(file.restored)
    assert file.read().value == {
        "name": "new",
        "effort": "high",
        "deny": ["b", "a"],
        "env": {"TOKEN": "secret"},
    }
    assert file.lost() == []


def test_what_is_removed_while_the_entry_stands_is_no_loss(file, kept):
    file.path.write_text('{"deny": ["b"]}')
    assert reconcile(kept).ok
    file.path.write_text("{}")
    assert reconcile(kept).healed
    assert file.lost() == []


@pytest.mark.parametrize(
    ("make", "cause"), [(os.mkfifo, "not a regular file"), (os.mkdir, "not a regular file")]
)
def test_something_that_is_no_file_is_reported_and_left(file, kept, make, cause):
    file.path.unlink()
    make(file.path)
    assert cause in str(reconcile(kept))
    assert not file.path.is_file()


def test_a_file_past_the_limit_is_refused_unread(file, kept):
    os.truncate(file.path, files.MAX_BYTES + 1)
    assert "limit of 8 MiB" in str(reconcile(kept))


def test_a_hard_links_other_name_keeps_its_mode(file, tmp_path):
    file.path.chmod(0o644)
    os.link(file.path, tmp_path / "dotfile")
    assert reconcile(ensure_entry("deny", file, ["deny"], contains="b")).healed
    assert stat.S_IMODE((tmp_path / "dotfile").stat().st_mode) == 0o644


def test_repeated_versions_are_kept_once_and_the_oldest_are_pruned(file, kept, monkeypatch):
    for number in (1, 2, 1, 3):
        file.path.write_text(f'{{"n": {number}}}')
        reconcile(kept)
    assert replaced(file) == [ORIGINAL, '{"n": 2}', '{"n": 1}', '{"n": 3}']
    monkeypatch.setattr(history, "KEEP_VERSIONS", 2)
    file.history.prune()
    assert replaced(file) == ['{"n": 1}', '{"n": 3}']


def test_a_loss_is_recorded_even_if_the_heal_could_not_do_so(file, kept, monkeypatch):
    file.path.write_text('{"name": "stub"}')
    with monkeypatch.context() as full_disk:
        full_disk.setattr(history.History, "save_copy", no_room)
        outcome = reconcile(kept)
    assert (outcome.ok, bool(outcome.healed), outcome.error) == (True, True, "")
    assert file.lost() == ["deny", "env"]
    assert reconcile(kept).ok
    assert json.loads(file.restored(file.path.read_bytes()))["env"] == {"TOKEN": "secret"}


def test_a_second_healer_that_looks_between_a_heal_and_its_record_loses_nothing(file, kept, monkeypatch):
    other = ensure_entry(
        "deny", SettingsFile(file.path, history=file.history.folder.parent), ["deny"], contains="b"
    )
    monkeypatch.setattr(file.history, "keep", lambda displaced: reconcile(other))
    file.path.write_text('{"name": "stub"}')
    assert reconcile(kept).healed
    assert file.lost() == ["deny", "env"]


def test_a_wipe_with_the_entry_put_back_is_not_the_last_good_version(file, kept):
    good = file.path.read_bytes()
    file.path.write_text("{}")
    assert reconcile(kept).healed
    assert file.last_good().data == good


def test_no_lock_is_put_into_a_folder_that_may_be_being_removed(file, kept, monkeypatch):
    locked = []
    monkeypatch.setattr(file.format, "lock", locked.append)
    file.path.unlink()
    assert reconcile(kept).wait > 0
    assert locked == []
