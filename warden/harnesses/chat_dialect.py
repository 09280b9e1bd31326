"""What the dialects of harnesses that run in a chat app share."""

import abc
import json

from warden.analysis.quoting import backticked
from warden.base.chat import for_chat
from warden.coordination.redaction import redact
from warden.harnesses.base_dialect import Dialect, Json
from warden.model.event import Event, ToolCall
from warden.model.verdict import Verdict

Sending = tuple[list[str], dict[str, str]]  # arguments for a harness's program, and variables

_LONGEST_CALL = 200


class ChatDialect(Dialect, abc.ABC):
    @abc.abstractmethod
    def direct_message(self, event: Event, payload: Json, home: str) -> Sending | None:
        """How the harness can write to the sender alone, if at all. The text goes in a last argument."""


def approval_card(call: ToolCall, verdict: Verdict) -> str:
    """The question for a person. The harness's own card does not show the call."""
    return for_chat(f"The agent wants to {_action(call)}. {verdict.question or verdict.reason}".strip())


def _action(call: ToolCall) -> str:
    if call.command:
        return f"run {_shown(call.command)}"
    if call.writes:
        return f"change {_shown(', '.join(each.path for each in call.writes))}"
    given = f" with {_shown(json.dumps(call.arguments, ensure_ascii=False))}" if call.arguments else ""
    return f"use {backticked(call.name)}{given}"


def _shown(text: str) -> str:
    """A text that is cut short ends in an ellipsis."""
    return backticked(redact(text.strip().replace("\n", " ⏎ "), _LONGEST_CALL))
