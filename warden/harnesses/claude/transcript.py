"""The calls in a Claude Code transcript, which has those too that no hook saw, and the hooks that failed."""

import contextlib
import os
from datetime import datetime
from typing import Any

from warden.base.records import short_hash
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.claude.dialect import dialect
from warden.harnesses.transcripts import UNEXPECTED_SHAPE, entries_since, new_entries_with
from warden.model.event import Event, Moment, ToolCall
from warden.state.evidence import Failure

_NO_START = (126, 127)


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


def hook_failures(event: Event) -> list[Failure]:
    """A deliberate block has another type. `hookErrors` at a stop repeats these, and lists blocks too."""
    file, failures = event.transcript or "", []
    if event.agent_id:
        file = f"{file.removesuffix('.jsonl')}/subagents/agent-{os.path.basename(event.agent_id)}.jsonl"
    for entry in new_entries_with(file, b'"hook_non_blocking_error"', b'"hook_cancelled"'):
        with contextlib.suppress(*UNEXPECTED_SHAPE):
            record, written = entry["attachment"], datetime.fromisoformat(entry["timestamp"]).timestamp()
            if (how := _how(record)) and record["hookEvent"].isalpha():
                hook = event.harness, record["hookEvent"], short_hash(record["command"])
                folder = os.fspath(entry.get("cwd") or event.project)
                failures.append(Failure(*hook, how, int(record.get("exitCode", 0)), folder, file, written))
    return failures


def _how(record: dict[str, Any]) -> str | None:
    match record:
        case {"type": "hook_cancelled", "timedOut": True}:  # or else the user interrupted it
            return "timed-out"
        case {"type": "hook_non_blocking_error"}:
            said = str(record.get("stderr"))[:200]
            if said.startswith("Hook JSON output validation failed"):
                return "bad-answer"
            return "no-start" if record.get("exitCode") in _NO_START or "ENOENT" in said else "exit"
    return None
