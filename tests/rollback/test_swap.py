import errno
import os

import pytest

from rollback import swap as swapping
from rollback.durable import WriteError
from rollback.swap import swap


@pytest.fixture
def path(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "file").write_bytes(b"read")
    return tmp_path / "folder" / "file"


class Kept(list):
    def __call__(self, displaced):
        self.append(displaced.read_bytes())
        displaced.unlink()


def write_before_each_exchange(monkeypatch, path, contents):
    exchange, pending = swapping._exchange, list(contents)

    def raced(first, second):
        if pending:
            path.write_bytes(pending.pop(0))
        exchange(first, second)

    monkeypatch.setattr(swapping, "_exchange", raced)


def test_the_old_file_is_handed_over(path):
    assert swap(path, b"read", b"ours", 0o640, kept := Kept())
    assert (path.read_bytes(), path.stat().st_mode & 0o777, kept) == (b"ours", 0o640, [b"read"])


@pytest.mark.parametrize("expected", [b"stale", None])
def test_a_file_that_is_not_as_expected_is_left(path, expected):
    assert not swap(path, expected, b"ours", 0o600, Kept())
    assert [(each.name, each.read_bytes()) for each in path.parent.iterdir()] == [("file", b"read")]


@pytest.mark.parametrize(("writes", "displaced"), [([b"one"], []), ([b"one", b"two"], [b"one"])])
def test_a_write_in_the_last_instant_gets_its_place_back(path, monkeypatch, writes, displaced):
    write_before_each_exchange(monkeypatch, path, writes)
    assert not swap(path, b"read", b"ours", 0o600, kept := Kept())
    assert (path.read_bytes(), kept, os.listdir(path.parent)) == (writes[-1], displaced, ["file"])


def test_a_file_system_that_cannot_exchange_still_works(path, monkeypatch):
    def unsupported(first, second):
        raise OSError(errno.EINVAL, "unsupported")

    monkeypatch.setattr(swapping, "_exchange_atomically", unsupported)
    assert swap(path, b"read", b"ours", 0o600, kept := Kept())
    assert (path.read_bytes(), kept) == (b"ours", [b"read"])


def test_a_failed_sync_leaves_the_file_and_names_it(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WriteError, match=f"{path}: No space left"):
        swap(path, b"read", b"ours", 0o600, Kept())
    assert [(each.name, each.read_bytes()) for each in path.parent.iterdir()] == [("file", b"read")]
