"""What is peculiar in Claude Code's payloads, and in those of the programs that borrow its hooks."""

from typing import Any

from warden.harnesses import apply_patch
from warden.harnesses.base_dialect import Dialect, Json, optional_text
from warden.harnesses.claude import borrowers
from warden.harnesses.claude.descriptor import HARNESS
from warden.model.event import Event, FileWrite, Moment, ToolCall
from warden.model.verdict import Verdict


class _OwnTwins(Dialect):
    def twin(self, name: str, payload: Json) -> str | None:
        return self.twins.get(name, name)

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        # Cursor names no server.
        return (None, name[4:]) if name.startswith("MCP:") else super().mcp_names(name, payload)


class ClaudeDialect(_OwnTwins):
    def parse(self, moment: Moment, payload: Json) -> Event:
        if borrower := borrowers.sender_of(payload):
            return (
                _Borrowed(borrower).parse(moment, borrowers.translated(payload))._replace(borrower=borrower)
            )
        return super().parse(moment, payload)

    def render(self, event: Event, verdict: Verdict) -> dict[str, Any]:
        if event.borrower is None:
            return super().render(event, verdict)
        borrowed = _Borrowed(event.borrower)
        own = borrowers.own_fields(event.borrower, event.moment, borrowed.sayable(event, verdict))
        return borrowed.render(event, verdict) | own


class _Borrowed(_OwnTwins):
    """warden was not installed for that program, so an unknown shape must not stop every call there."""

    def __init__(self, title: str) -> None:
        answers = HARNESS.answers._replace(ask={}) if title == borrowers.CURSOR else HARNESS.answers
        super().__init__(HARNESS._replace(title=title, answers=answers, echoes_stop=True))
        self.twins = borrowers.TWINS

    def command(self, call: ToolCall) -> str | None:
        return super().command(call) if optional_text(call.arguments, "command") else None

    def writes(self, call: ToolCall, path: str | None) -> tuple[FileWrite, ...]:
        patch = optional_text(call.arguments, "input", "patch") or ""
        return super().writes(call, path) if path else apply_patch.writes(patch)


dialect = ClaudeDialect(HARNESS)
