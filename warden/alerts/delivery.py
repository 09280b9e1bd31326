"""Starts the sender when something is due, so that apprise never loads in the supervisor or in a hook."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable

from warden.alerts.outbox import LOCK_NAME, Outbox
from warden.alerts.problems import unproven_urls
from warden.alerts.sender import deliver
from warden.alerts.store import Alerts, record_names
from warden.alerts.targets import targets_of
from warden.base.errors import WardenError
from warden.base.locks import try_lock
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.state.installation import Runtime

LOOK_SECONDS = 2.0  # for alerts that other processes store
REST_SECONDS = 0.1  # between looks, however often a fight calls wake()
TROUBLE_SECONDS = 30.0
_PROXIES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
_PASSED_ON = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"),
    *_PROXIES,
    *map(str.upper, _PROXIES),
)


class DeliveryThread:
    """The supervisor's thread for alerts. It runs one sender at a time."""

    def __init__(self, paths: Paths, policy: Callable[[], Policy]) -> None:
        self._paths, self._policy = paths, policy
        self._outbox = Alerts(paths.alerts_dir).outbox
        self._urls: list[str] = []
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="delivery", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Say that an alert was stored, or that the policy changed. Returns at once."""
        self._woken.set()

    def stop(self) -> None:
        """End the thread and its sender. What is unsent waits for the next start."""
        self._stopped.set()
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while True:
            self._woken.clear()
            if self._stopped.is_set():
                return
            try:
                policy = self._policy()
                is_due = bool(record_names(self._outbox)) and _needs_sender(self._paths, policy)
                if self._has_new_urls(policy) or is_due:
                    self._send(policy)
            except Exception as error:  # Nothing would restart this thread.
                print(f"warden: alerts are kept, but could not be sent: {error}", file=sys.stderr)
                self._stopped.wait(TROUBLE_SECONDS)
            if self._woken.wait(LOOK_SECONDS):
                self._stopped.wait(REST_SECONDS)

    def _has_new_urls(self, policy: Policy) -> bool:
        """Once for each change. The sender then records whether apprise accepts them."""
        earlier, self._urls = self._urls, [*policy.alert_urls, *policy.digest_urls]
        return self._urls != earlier and bool(unproven_urls(self._paths, policy))

    def _send(self, policy: Policy) -> None:
        if not Runtime.current().is_intact():
            # No sender can start, which is just what the user must hear. The desktop needs no import.
            deliver(self._paths, policy, self._stopped)
            return
        sender = _start_sender(self._paths, policy)
        try:
            while sender.poll() is None:
                if self._stopped.wait(REST_SECONDS) or _settings(self._policy()) != _settings(policy):
                    return
        finally:
            _end(sender)
        if sender.returncode:
            raise WardenError(f"the sender exited with status {sender.returncode}. Run `warden status`.")


def send_detached(paths: Paths, policy: Policy) -> None:
    """Have what is due sent, without waiting for it. After a failure the alerts stay in the outbox."""
    with contextlib.suppress(OSError, WardenError):
        if record_names(Alerts(paths.alerts_dir).outbox) and _needs_sender(paths, policy):
            _start_sender(paths, policy)


def _needs_sender(paths: Paths, policy: Policy) -> bool:
    with try_lock(paths.alerts_dir / LOCK_NAME, patience=0) as held:
        outbox = Outbox(paths.alerts_dir, targets_of(paths, policy))
        any_new = outbox.address_new()
        if held:
            outbox.save()
        # A sender that holds the lock sees to retries, but may be leaving just as a new alert comes.
        return (held or any_new) and outbox.seconds_until_due() <= 0


def child_environment(paths: Paths) -> dict[str, str]:
    """For a warden process that an agent's process starts: none of the agent's own variables."""
    return {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | paths.environment()


def _start_sender(paths: Paths, policy: Policy) -> subprocess.Popen[bytes]:
    sender = subprocess.Popen(
        [sys.executable, "-I", "-m", "warden.alerts.sender"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=child_environment(paths),
        start_new_session=True,
    )
    assert sender.stdin
    with contextlib.suppress(BrokenPipeError), sender.stdin:
        sender.stdin.write(_settings(policy))
    return sender


def _settings(policy: Policy) -> bytes:
    names = ("alert_urls", "digest_urls", "digest_seconds", "desktop", "alert_chat", "owners")
    return json.dumps({name: getattr(policy, name) for name in names}).encode()


def _end(sender: subprocess.Popen[bytes]) -> None:
    sender.terminate()
    try:
        sender.wait(2)
    except subprocess.TimeoutExpired:
        sender.kill()
        sender.wait()
