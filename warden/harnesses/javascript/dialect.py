"""The payloads of session.js."""

from warden.harnesses.base_dialect import Dialect, Json
from warden.model.event import Event, Moment, Speaker


class SessionDialect(Dialect):
    def parse(self, moment: Moment, payload: Json) -> Event:
        event = super().parse(moment, payload)
        return event._replace(speaker=Speaker.HARNESS) if payload.get("speaker") == "harness" else event
