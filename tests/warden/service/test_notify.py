import contextlib
import os
import socket
import sys
import time

import pytest

from warden.service.notify import Notifier

ABSTRACT = pytest.param(True, marks=pytest.mark.skipif(sys.platform != "linux", reason="Linux only"))


@pytest.fixture(params=[False, ABSTRACT], ids=["path", "abstract"])
def heard(request, tmp_path, monkeypatch):
    """Listens as systemd does. Returns a function that takes the messages so far."""
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    address = f"@warden-test-{os.getpid()}" if request.param else "notify"
    monkeypatch.setenv("NOTIFY_SOCKET", address)
    monkeypatch.setenv("WATCHDOG_USEC", "10000000")
    monkeypatch.setenv("WATCHDOG_PID", str(os.getpid()))

    def take():
        messages = []
        with contextlib.suppress(BlockingIOError):
            while True:
                messages.append(listener.recv(100, socket.MSG_DONTWAIT))
        return messages

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address.replace("@", "\0"))
        yield take


def test_a_life_is_reported_with_few_pings(heard, monkeypatch):
    notifier = Notifier()
    notifier.ready()
    for turn in range(10):
        monkeypatch.setattr(time, "monotonic", lambda turn=turn: turn / 2)
        notifier.alive()
    notifier.stopping()
    assert heard() == [b"READY=1", *[b"WATCHDOG=1"] * 3, b"STOPPING=1"]


def test_children_inherit_nothing(heard):
    Notifier()
    assert not {"NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"} & set(os.environ)
    Notifier().ready()
    assert heard() == []


def test_another_process_s_watchdog_is_left_alone(heard, monkeypatch):
    monkeypatch.setenv("WATCHDOG_PID", str(os.getpid() + 1))
    Notifier().alive()
    assert heard() == []


def test_a_manager_that_does_not_read_cannot_block_the_loop(heard):
    notifier = Notifier()
    for _ in range(2000):
        notifier.stopping()
    assert 0 < len(heard()) < 2000
