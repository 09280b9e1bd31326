"""The calls in a Claude Code transcript, which has those too that no hook saw."""

import contextlib
from typing import Any

from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.claude.dialect import dialect
from warden.harnesses.transcripts import UNEXPECTED_SHAPE, entries_since
from warden.model.event import Moment, ToolCall


def calls_since(file: str, offset: int, began: float) -> list[ToolCall]:
    uses: dict[str, dict[str, Any]] = {}
    calls = []
    for entry in entries_since(file, offset, began):
        with contextlib.suppress(*UNEXPECTED_SHAPE, InvalidPayload):
            for block in entry["message"]["content"]:
                if block["type"] == "tool_use":
                    uses[block["id"]] = block
                elif block["type"] == "tool_result" and block["tool_use_id"] in uses:
                    calls.append(_call(uses.pop(block["tool_use_id"]), block))
    return [call for call in calls if call]


def _call(use: dict[str, Any], result: dict[str, Any]) -> ToolCall | None:
    payload = {
        "hook_event_name": dialect.event_name(Moment.AFTER_TOOL, bool(result.get("is_error"))),
        "tool_name": use["name"],
        "tool_input": use["input"],
        "tool_use_id": use["id"],
        "tool_response": result.get("content"),
    }
    return dialect.parse(Moment.AFTER_TOOL, payload).tool
