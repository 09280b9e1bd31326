import os
import time

import pytest

from warden.harnesses.lock_folder import _make_lock_folder


@pytest.fixture
def lock(tmp_path):
    return tmp_path / "settings.json.lock"


def test_a_free_lock_is_taken(lock):
    assert _make_lock_folder(lock) and lock.is_dir()


def test_a_lock_that_was_just_taken_is_waited_for(lock, monkeypatch):
    lock.mkdir()
    monkeypatch.setattr(time, "time", lambda: lock.stat().st_mtime + 0.1)
    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    monkeypatch.setattr(time, "sleep", lambda seconds: lock.rmdir())
    assert _make_lock_folder(lock) and lock.is_dir()


def test_a_lock_that_has_had_its_wait_delays_no_heal(lock, monkeypatch):
    lock.mkdir()
    os.utime(lock, (time.time() - 1,) * 2)
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    assert not _make_lock_folder(lock)
    assert not waits and lock.is_dir()
