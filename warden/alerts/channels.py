"""Turning alerts into one message, and handing it to the desktop, to a harness or to apprise."""

import html
import os
import socket
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from rollback import process_runner
from warden.alerts.alert import Alert, Kind
from warden.alerts.targets import Target
from warden.base.chat import for_chat

SEND_SECONDS = 45
CHAT_SECONDS = 180  # a harness is slow to start, the more so at low priority
CHAT_LENGTH = 3500
ALERTS_A_MESSAGE = 50
POP_UP_LENGTH = 1000
_STANDING = (Kind.UNWIRED, Kind.CHANGED, Kind.CANNOT_HEAL, Kind.SUPERVISOR_DOWN)
_APPLESCRIPT = (
    "on run argv",
    "display notification (item 2 of argv) with title (item 1 of argv)",
    "end run",
)


def send(target: Target, alerts: list[Alert]) -> str:
    """Deliver one message. Returns what went wrong, in words that hold nothing of the URL, or ""."""
    try:
        return _send(target, alerts)
    except Exception as error:  # One of apprise's plugins may raise anything, and may quote the URL.
        return f"sending raised {type(error).__name__}"


def seconds_for(target: Target) -> float:
    return CHAT_SECONDS if target.is_chat else SEND_SECONDS


def _send(target: Target, alerts: list[Alert]) -> str:
    if target.is_desktop:
        return _pop_up(target.address, _subject(alerts), _body(alerts, dated=False))
    title = f"warden{' digest' if target.delay else ''} on {socket.gethostname()}: {_subject(alerts)}"
    if target.is_chat:
        text = for_chat(_shortened(f"{title}\n{_body(alerts, dated=False)}", CHAT_LENGTH))
        return _run([target.address, *target.arguments, text], target.variables, CHAT_SECONDS)
    services = apprise_services(target.address)
    if not services:
        return "apprise does not accept it"
    # A service would refuse a message that is too long at every retry.
    body = _shortened(_body(alerts, dated=True), min(service.body_maxlen for service in services))
    sent = services.notify(title=title, body=body, notify_type="warning", body_format="text")
    return "" if sent else "the server could not be reached, or refused the message"


def apprise_services(url: str) -> Any:
    """What apprise makes of a URL: empty if it does not accept it."""
    import apprise

    apprise.logger.disabled = True  # It logs URLs.
    services = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
    return services if services.add(url) else []


def _subject(alerts: list[Alert]) -> str:
    if len(alerts) > 1:
        return f"{len(alerts)} alerts"
    return f"{alerts[0].kind.replace('-', ' ')} ({alerts[0].order})"


def _body(alerts: list[Alert], *, dated: bool) -> str:
    # What still stands comes first, then the newest, as the end may be cut off.
    ranked = sorted(alerts, key=lambda alert: (alert.open, alert.last_time), reverse=True)
    paragraphs = []
    for alert in ranked[:ALERTS_A_MESSAGE]:
        moment = datetime.fromtimestamp(alert.last_timestamp).astimezone()
        heading = f"{moment:%Y-%m-%d %H:%M:%S %Z}, {_subject([alert])}\n" if dated else ""
        resolved = " (Resolved since.)" if alert.kind in _STANDING and not alert.open else ""
        paragraphs.append(heading + alert.text + resolved)
    if len(alerts) > ALERTS_A_MESSAGE:
        paragraphs.append(f"And {len(alerts) - ALERTS_A_MESSAGE} more: run `warden alerts`.")
    return "\n\n".join(paragraphs)


def _shortened(text: str, limit: int) -> str:
    ending = "... Run `warden alerts`."
    return text if len(text) <= limit else text[: max(limit - len(ending), 0)] + ending


def _pop_up(notifier: str, subject: str, body: str) -> str:
    name, title, body = Path(notifier).name, f"warden: {subject}", _shortened(body, POP_UP_LENGTH)
    if name == "osascript":
        arguments = [*(word for line in _APPLESCRIPT for word in ("-e", line)), "--", title, body]
    else:
        # notify-send expands backslash escapes in the body, and the desktop reads it as markup.
        arguments = ["--app-name=warden", "--", title, html.escape(body, quote=False).replace("\\", "\\\\")]
    return _run([notifier, *arguments], {}, SEND_SECONDS)


def _run(command: list[str], variables: Mapping[str, str], seconds: float) -> str:
    """What it prints may quote a token, and so is left out."""
    status = process_runner.run(command, {**os.environ, **variables}, seconds).status
    if status is None:
        return f"no answer within {seconds} s"
    return f"{Path(command[0]).name} exited with status {status}" if status else ""
