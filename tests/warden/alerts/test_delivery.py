import contextlib
import subprocess
import sys

import psutil
import pytest

from tests.support.waiting import wait_for
from warden.alerts import delivery
from warden.alerts.delivery import DeliveryThread, send_detached
from warden.alerts.outbox import LOCK_NAME
from warden.base.locks import try_lock
from warden.config.policy import Policy


@pytest.fixture
def senders(monkeypatch):
    """The sender processes that this test starts."""
    started, start = [], delivery._start_sender

    def record(*arguments):
        started.append(start(*arguments))
        return started[-1]

    monkeypatch.setattr(delivery, "_start_sender", record)
    return started


@contextlib.contextmanager
def running(paths, policy):
    thread = DeliveryThread(paths, policy)
    thread.start()
    try:
        yield thread
    finally:
        thread.stop()


def to(url):
    return Policy(alert_urls=[url], desktop=False)


def test_a_fight_starts_no_process_per_heal(paths, alerts, webhook, senders):
    with running(paths, lambda: to(webhook.url)) as thread:
        for _ in range(100):
            alerts.healed("claude", "wiped", "Put back.")
            thread.wake()
        wait_for(lambda: not any(alerts.outbox.iterdir()))
    assert "keeps undoing" in webhook.bodies[-1]
    assert len(webhook.messages) <= 2
    assert len(senders) <= 2


def test_an_alert_from_another_process_is_sent_and_survives_a_restart(
    paths, alerts, webhook, senders, monkeypatch
):
    monkeypatch.setattr(delivery, "LOOK_SECONDS", 0.05)
    webhook.status = 503
    with running(paths, lambda: to(webhook.url)):
        alerts.notice("claude", "c", "Hello.")
        wait_for(lambda: webhook.requests)
        sender = psutil.Process(senders[0].pid)
        assert "hunter2" not in str([sender.cmdline(), sender.environ()])
        assert sender.nice() >= min(psutil.Process().nice() + 10, 19)
    assert senders[0].poll() is not None
    webhook.status = 200
    with running(paths, lambda: to(webhook.url)):
        wait_for(lambda: not any(alerts.outbox.iterdir()))
    assert len(webhook.messages) == 1


def test_a_changed_policy_replaces_a_hanging_sender(paths, alerts, webhook, senders):
    policies = [to(webhook.url)]
    webhook.answering.clear()
    alerts.notice("claude", "c", "Hello.")
    with running(paths, lambda: policies[-1]):
        wait_for(lambda: webhook.requests)
        policies.append(Policy(desktop=False))
        wait_for(lambda: not any(alerts.outbox.iterdir()))
        assert senders[0].poll() is not None


def test_the_delivery_thread_outlives_a_failure(paths, alerts, monkeypatch, capsys):
    monkeypatch.setattr(delivery, "TROUBLE_SECONDS", 0)
    monkeypatch.setattr(delivery, "LOOK_SECONDS", 0.01)
    alerts.notice("claude", "c", "Hello.")
    record = paths.alerts_dir / "delivery.json"
    record.write_text('{"version": 2}')
    with running(paths, lambda: Policy(desktop=False)):
        wait_for(lambda: "newer warden" in capsys.readouterr().err)
        record.unlink()
        wait_for(lambda: not any(alerts.outbox.iterdir()))


@pytest.mark.parametrize("digest_urls", [[], ["json://127.0.0.1:9"]])
def test_nothing_is_started_unless_something_is_due(paths, alerts, senders, digest_urls):
    alerts.notice("claude", "c", "Hello.")
    send_detached(paths, Policy(digest_urls=digest_urls, desktop=False))
    assert senders == []
    assert len(list(alerts.outbox.iterdir())) == len(digest_urls)


FALLBACK = """
import sys
sys.path += sys.argv[2:]
from warden.alerts.delivery import send_detached
from warden.alerts.store import Alerts, Kind
from warden.base.paths import Paths
from warden.config.policy import Policy
paths = Paths.from_environment()
Alerts(paths.alerts_dir).opened(Kind.SUPERVISOR_DOWN, "supervisor", "down", "It is down.")
send_detached(paths, Policy(alert_urls=[sys.argv[1]], desktop=False))
print(*{name.partition(".")[0] for name in sys.modules} - set(sys.stdlib_module_names))
"""


def test_the_fallback_leaves_at_once_and_its_alert_is_retried(paths, alerts, webhook, pytestconfig):
    """openclaw/openclaw#133647"""
    webhook.status = 503
    webhook.answering.clear()
    command = [sys.executable, "-I", "-S", "-c", FALLBACK, webhook.url, pytestconfig.rootpath]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout
    assert set(loaded.split()) <= {"__main__", "warden", "standing_orders", "rollback"}
    wait_for(lambda: webhook.requests)
    webhook.status = 200
    webhook.answering.set()
    wait_for(lambda: not any(alerts.outbox.iterdir()))
    with try_lock(paths.alerts_dir / LOCK_NAME, 30) as sender_has_left:
        assert sender_has_left
    assert "It is down." in webhook.bodies[0]
