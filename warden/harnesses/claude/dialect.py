"""What is peculiar in Claude Code's payloads. A program that borrows its hooks keeps its own dialect."""

from typing import Any

from warden import harnesses
from warden.harnesses.base_dialect import Dialect, Json
from warden.harnesses.claude.borrowers import sender_of
from warden.harnesses.claude.descriptor import HARNESS
from warden.model.event import Event, Moment
from warden.model.verdict import Verdict


class ClaudeDialect(Dialect):
    def parse(self, moment: Moment, payload: Json) -> Event:
        if borrower := sender_of(payload):
            event = harnesses.dialect(borrower).parse(moment, payload)
            return event._replace(harness=HARNESS.name, borrower=borrower)
        return super().parse(moment, payload)

    def twin(self, name: str, payload: Json) -> str | None:
        return self.twins.get(name, name)

    def render(self, event: Event, verdict: Verdict) -> dict[str, Any]:
        if event.borrower:
            return harnesses.dialect(event.borrower).render(event, verdict)
        return super().render(event, verdict)


dialect = ClaudeDialect(HARNESS)
