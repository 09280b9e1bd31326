"""The calls in a Claude Code transcript, which has those too that no hook saw."""

import contextlib
import json
import os
from datetime import datetime
from typing import Any

from warden.gate.event import Moment, ToolCall
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.claude import dialect

_MOST_BYTES = 16 * 2**20  # from the end


def calls_since(file: str, offset: int, began: float) -> list[ToolCall]:
    """The finished calls past an offset. A forked session copies older entries there, so time counts too."""
    if not os.path.isfile(file):
        return []
    with open(file, "rb") as stream:
        stream.seek(max(offset, os.path.getsize(file) - _MOST_BYTES))
        lines = stream.read(_MOST_BYTES).split(b"\n")
    uses: dict[str, dict[str, Any]] = {}
    calls = []
    for line in lines:
        with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError, InvalidPayload):
            entry = json.loads(line) if b'"tool_' in line else {}
            if "timestamp" in entry and datetime.fromisoformat(entry["timestamp"]).timestamp() < began:
                continue
            for block in entry["message"]["content"]:
                if block["type"] == "tool_use":
                    uses[block["id"]] = block
                elif block["type"] == "tool_result" and block["tool_use_id"] in uses:
                    calls.append(_call(uses.pop(block["tool_use_id"]), block))
    return [call for call in calls if call]


def _call(use: dict[str, Any], result: dict[str, Any]) -> ToolCall | None:
    payload = {
        "hook_event_name": dialect.FAILED_TOOL_EVENT if result.get("is_error") else "PostToolUse",
        "tool_name": use["name"],
        "tool_input": use["input"],
        "tool_use_id": use["id"],
        "tool_response": result.get("content"),
    }
    return dialect.parse(Moment.AFTER_TOOL, payload).tool
