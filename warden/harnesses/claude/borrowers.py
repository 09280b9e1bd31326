"""Cursor and Copilot CLI run Claude Code's hooks too, with payloads and answers of their own."""

import contextlib
import json
from typing import Any

from warden.harnesses.base_dialect import Json
from warden.model.event import Moment
from warden.model.verdict import Decision, Verdict

CURSOR = "Cursor"
COPILOT = "Copilot CLI"

_FIELDS = {
    "conversation_id": "session_id",
    "sessionId": "session_id",
    "generation_id": "prompt_id",
    "subagent_id": "agent_id",
    "subagent_type": "agent_type",
    "transcriptPath": "transcript_path",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_response",
    "tool_result": "tool_response",
    "tool_output": "tool_response",
    "error_message": "error",
}
_ARGUMENTS = {
    "filePath": "file_path",
    "target_notebook": "notebook_path",
    "contents": "content",
    "file_text": "content",
    "old_str": "old_string",
    "new_str": "new_string",
}
TWINS = {
    **dict.fromkeys(("Shell", "bash"), "Bash"),
    **dict.fromkeys(("StrReplace", "edit", "ApplyPatch", "apply_patch"), "Edit"),
    **dict.fromkeys(("Task", "task"), "Agent"),
    **dict.fromkeys(("grep", "rg"), "Grep"),
    "EditNotebook": "NotebookEdit",
    "powershell": "PowerShell",
    "create": "Write",
    "view": "Read",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
}


def sender_of(payload: Json) -> str | None:
    """None for Claude Code itself, which sends none of these fields."""
    if "cursor_version" in payload or "workspace_roots" in payload:
        return CURSOR
    stamped = "timestamp" in payload and "permission_mode" not in payload
    return COPILOT if stamped or "sessionId" in payload or "toolName" in payload else None


def translated(payload: Json) -> dict[str, Any]:
    """The payload with Claude Code's fields added."""
    fields = _with_aliases(payload, _FIELDS)
    arguments = fields["tool_input"] = _with_aliases(_as_object(fields.get("tool_input")), _ARGUMENTS)
    roots = payload.get("workspace_roots")
    folders = [arguments.get("cwd"), arguments.get("working_directory"), payload.get("cwd")]
    folders += roots if isinstance(roots, list) else []
    fields["cwd"] = next((each for each in folders if isinstance(each, str) and each.startswith("/")), "")
    if payload.get("loop_count"):
        fields["stop_hook_active"] = True
    if payload.get("hook_event_name") == "postToolUseFailure":
        fields["hook_event_name"] = "PostToolUseFailure"
    return fields


def own_fields(borrower: str, moment: Moment, verdict: Verdict) -> dict[str, Any]:
    """What to add to Claude Code's answer. With no objection that is nothing, and their own rules apply."""
    fields: dict[str, Any] = {}
    if verdict.context and moment is not Moment.STOP:
        fields["additional_context" if borrower == CURSOR else "additionalContext"] = verdict.context
    if verdict.decision is Decision.ABSTAIN:
        return fields
    if borrower == COPILOT:
        permission = {
            "permissionDecision": verdict.decision.value,
            "permissionDecisionReason": verdict.reason,
        }
        return fields | permission if moment is Moment.BEFORE_TOOL else fields
    reason = verdict.reason
    refusals: dict[Moment, dict[str, Any]] = {
        Moment.BEFORE_TOOL: {"permission": "deny", "user_message": reason, "agent_message": reason},
        Moment.PROMPT: {"continue": False, "user_message": reason},
        Moment.STOP: {"followup_message": reason},
    }
    return fields | refusals.get(moment, {})


def _with_aliases(fields: Json, aliases: dict[str, str]) -> dict[str, Any]:
    return {ours: fields[theirs] for theirs, ours in aliases.items() if theirs in fields} | dict(fields)


def _as_object(arguments: Any) -> dict[str, Any]:
    """Arguments come as an object, as JSON in a string, or as the bare text of a patch."""
    if isinstance(arguments, str):
        with contextlib.suppress(ValueError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, dict) else {"input": arguments}
