"""What is peculiar in Cursor's payloads. The user's address in them is never read."""

import contextlib
import json
from typing import Any

from warden.harnesses import apply_patch
from warden.harnesses.base_dialect import Dialect, Json, optional_text
from warden.harnesses.base_replay import Step
from warden.harnesses.cursor.descriptor import HARNESS
from warden.harnesses.transcripts import UNEXPECTED_SHAPE, last_entries
from warden.model.event import Event, FileWrite, Moment, ToolCall, texts_in


class CursorDialect(Dialect):
    """Its tools' arguments are not documented, so an unknown shape must not stop every call."""

    def is_no_event(self, moment: Moment, payload: Json) -> bool:
        """A denial is reported as a failure, which would look as if the call had run."""
        return payload.get("failure_type") == "permission_denied"

    def parse(self, moment: Moment, payload: Json) -> Event:
        root = next(texts_in(payload.get("workspace_roots")), "")
        event = super().parse(moment, {**payload, "cwd": optional_text(payload, "cwd") or root})
        if moment is Moment.STOP and event.transcript:
            event = event._replace(reply=_last_message(event.transcript))
        return event._replace(
            own_folder=root or event.own_folder, stopped_before=bool(payload.get("loop_count"))
        )

    def workdir(self, call: ToolCall) -> str | None:
        return super().workdir(call) or optional_text(call.arguments, "cwd")

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        """It names no server."""
        return None, (name[4:] if name.startswith("MCP:") else None)

    def tool_call(self, payload: Json) -> ToolCall:
        call = super().tool_call({**payload, "tool_input": _as_object(payload.get("tool_input"))})
        exited = call.kind == "Bash" and _as_object(call.result).get("exitCode")
        result = payload.get("error_message", call.result)
        return call._replace(result=result, failed=call.failed or bool(exited))

    def payload(self, step: Step) -> dict[str, Any] | None:
        # Without its server's name, a tool such as `send` could be any service's.
        return None if step.tool == "mcp" else super().payload(step)

    def command(self, call: ToolCall) -> str | None:
        return super().command(call) if optional_text(call.arguments, "command") else None

    def writes(self, call: ToolCall, path: str | None) -> tuple[FileWrite, ...]:
        patch = optional_text(call.arguments, "input", "patch") or ""
        return super().writes(call, path) if path else apply_patch.writes(patch)


def _as_object(given: Any) -> dict[str, Any]:
    """From an object, from JSON in a string, or from the bare text of a patch."""
    if isinstance(given, str):
        with contextlib.suppress(ValueError, RecursionError):
            given = json.loads(given)
    return given if isinstance(given, dict) else {"input": given}


def _last_message(transcript: str) -> str | None:
    with contextlib.suppress(OSError, *UNEXPECTED_SHAPE):
        for entry in last_entries(transcript, b'"role"'):
            parts = entry["message"]["content"] if entry["role"] == "assistant" else ()
            return "\n".join(part["text"] for part in parts if part["type"] == "text")
    return None


dialect = CursorDialect(HARNESS)
