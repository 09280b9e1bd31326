"""What a harness's `replay` module provides: the other side of its dialect. Not on the hook path."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from warden.model.event import Moment, Speaker
from warden.model.verdict import Decision


@dataclass(frozen=True)
class Step:
    """One thing that happens in a conversation, in no harness's words."""

    moment: Moment
    conversation: str
    folder: str
    id: str  # of the call or the turn
    speaker: Speaker = Speaker.OWNER
    text: str = ""  # the prompt, the reply at a stop, or the reason for a start
    tool: str = ""  # shell, read, write or mcp
    subject: str = ""  # the command, the path, or `server/tool`
    arguments: Mapping[str, Any] = field(default_factory=dict)  # of an MCP tool
    output: str = ""
    failed: bool = False

    @property
    def mcp(self) -> tuple[str, str]:
        server, _, tool = self.subject.partition("/")
        return server, tool


class Heard(NamedTuple):
    """What the harness would make of an answer."""

    decision: Decision
    reason: str = ""
    context: str = ""
    notice: str = ""


class Replay(Protocol):
    def payload(self, step: Step) -> dict[str, Any] | None:
        """What the harness would send. None if this cannot happen there, or would not be reported."""

    def heard(self, moment: Moment, answer: dict[str, Any]) -> Heard: ...
