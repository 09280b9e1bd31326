"""What a harness's `dialect` module provides."""

from collections.abc import Collection, Mapping
from typing import Any, Protocol

from warden.model.event import Event, Moment
from warden.model.verdict import Verdict


class InvalidPayload(Exception):
    """The message goes on from "its payload"."""


class Dialect(Protocol):
    # The moments at which the harness shows a verdict's notice to the user.
    SHOWS_NOTICES: Collection[Moment]

    def parse(self, moment: Moment, payload: dict[str, Any]) -> Event:
        """Raises InvalidPayload."""

    def render(self, event: Event, verdict: Verdict) -> dict[str, Any]:
        """The JSON answer. An empty one is not printed."""

    def shell_call(self, command: str, conversation: str, folder: str) -> dict[str, Any]:
        """The payload that the harness would send before running a shell command, for probes."""

    def denial(self, answer: dict[str, Any]) -> str | None:
        """The reason, if the harness would take this answer as a denial of a tool call."""


def optional_text(fields: Mapping[str, Any], *names: str) -> str | None:
    """The first of these fields that holds text."""
    for name in names:
        if (value := fields.get(name)) and isinstance(value, str):
            return value
    return None


def required_text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str):
        raise InvalidPayload(f"has no text in {name}")
    return value
