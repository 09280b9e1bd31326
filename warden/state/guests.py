"""Who has written in a chat for which warden.toml names no owner. The owner may be one of them."""

from pathlib import Path

from warden.base import clock
from warden.coordination.state import SPEAKERS, StateRecord

_DAY = 86400
_RECENT_SECONDS = 7 * _DAY
_MOST_SENDERS = 5


def record_in(root: Path, harness: str) -> StateRecord:
    return StateRecord(root, SPEAKERS, f"guests-{harness}")


def recent_guests(root: Path, harness: str) -> dict[str, list[str]]:
    """A few for each chat service. Raises DamagedRecord."""
    found = {service: list(_recent(times)) for service, times in record_in(root, harness).read().items()}
    return {service: senders for service, senders in found.items() if senders}


def remember(root: Path, harness: str, service: str, sender: str) -> None:
    """A busy group costs a few writes a day, and not one for each message."""
    record = record_in(root, harness)
    times, now = _recent(record.read().get(service, {})), clock.now()
    if now - times.get(sender, 0) > _DAY and (sender in times or len(times) < _MOST_SENDERS):
        with record.changing() as fields:
            fields[service] = _recent(fields.get(service, {})) | {sender: now}


def _recent(times: dict[str, float]) -> dict[str, float]:
    return {sender: time for sender, time in times.items() if clock.now() - time < _RECENT_SECONDS}
