import time

import pytest

from tests.support.inboxes import Webhook
from warden.alerts.store import Alerts


@pytest.fixture
def alerts(paths):
    return Alerts(paths.alerts_dir)


@pytest.fixture
def webhook():
    with Webhook() as server:
        yield server


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves this process's wall clock by some seconds."""

    def skip(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return skip
