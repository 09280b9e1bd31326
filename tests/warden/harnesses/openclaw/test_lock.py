"""When another program's lock on OpenClaw's config counts as left behind."""

import json
import os
import time
from pathlib import Path

import pytest

from warden.harnesses.openclaw.settings_format import _is_abandoned

ALIVE = json.dumps({"pid": os.getpid()})


@pytest.fixture
def lock(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    return tmp_path / "openclaw.json.lock"


def take(lock, content, age):
    lock.write_text(content)
    os.utime(lock, (time.time() - age,) * 2)


@pytest.mark.parametrize(
    ("content", "age", "abandoned"),
    [("", 0.1, False), ("", 0.3, True), (ALIVE, 29, False), (ALIVE, 31, True)],
    ids=["not-yet-named", "never-named", "named", "stale"],
)
def test_a_lock_with_a_name_is_honoured_for_longer(lock, content, age, abandoned):
    take(lock, content, age)
    assert _is_abandoned(lock) is abandoned


@pytest.mark.parametrize(("age", "abandoned"), [(29, False), (31, True)])
def test_a_lock_that_cannot_be_read_may_have_a_live_holder(lock, age, abandoned):
    lock.mkdir()  # unreadable to root as well
    os.utime(lock, (time.time() - age,) * 2)
    assert _is_abandoned(lock) is abandoned


@pytest.mark.parametrize("has_successor", [False, True])
def test_a_lock_that_changes_hands_during_the_look_is_not_abandoned(lock, monkeypatch, has_successor):
    take(lock, ALIVE, age=5)
    read = Path.read_bytes

    def release_then_read(path):
        lock.unlink()
        if has_successor:
            take(lock, "", age=0)
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", release_then_read)
    assert not _is_abandoned(lock)
