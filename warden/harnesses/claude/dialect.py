"""Claude Code's hook payloads and answers. Cursor and Copilot CLI run these hooks with their own fields."""

from typing import Any

from warden.gate.event import Event, FileWrite, Moment, Replacement, Speaker, ToolCall
from warden.gate.verdict import Decision, Verdict
from warden.harnesses.base_dialect import InvalidPayload, optional_text, required_text

EVENT_NAMES = {
    Moment.SESSION_START: "SessionStart",
    Moment.PROMPT: "UserPromptSubmit",
    Moment.BEFORE_TOOL: "PreToolUse",
    Moment.AFTER_TOOL: "PostToolUse",
    Moment.SUBAGENT_START: "SubagentStart",
    Moment.STOP: "Stop",
}
FAILED_TOOL_EVENT = "PostToolUseFailure"

SHOWS_NOTICES = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.STOP)

_SHELL_TOOLS = ("Bash", "Shell", "Monitor", "PowerShell")
_READING_TOOLS = ("Read", "Grep", "Glob")
_FILE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Delete")


def parse(moment: Moment, payload: dict[str, Any]) -> Event:
    agent_id = optional_text(payload, "agent_id")
    return Event(
        harness="claude",
        moment=moment,
        conversation=optional_text(payload, "session_id", "conversation_id") or "unknown",
        folder=optional_text(payload, "cwd") or "",
        turn=optional_text(payload, "prompt_id", "generation_id"),
        speaker=Speaker.SUBAGENT if agent_id else Speaker.OWNER,
        agent_id=agent_id,
        agent_name=optional_text(payload, "agent_type"),
        prompt=optional_text(payload, "prompt"),
        tool=_tool_call(payload) if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) else None,
        start_reason=optional_text(payload, "source"),
        reply=optional_text(payload, "last_assistant_message"),
        stopped_before=payload.get("stop_hook_active") is True,
        transcript=optional_text(payload, "transcript_path"),
    )


def render(event: Event, verdict: Verdict) -> dict[str, Any]:
    answer: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if event.moment is Moment.BEFORE_TOOL and verdict.decision is not Decision.ABSTAIN:
        specific = {"permissionDecision": verdict.decision.value, "permissionDecisionReason": verdict.reason}
    elif verdict.decision is Decision.DENY:
        answer = {"decision": "block", "reason": verdict.reason}
    if verdict.context and event.moment is not Moment.STOP:
        specific["additionalContext"] = verdict.context
    if specific:
        # Without the event's name Claude Code ignores the whole answer.
        name = FAILED_TOOL_EVENT if event.tool and event.tool.failed else EVENT_NAMES[event.moment]
        answer["hookSpecificOutput"] = {"hookEventName": name, **specific}
    if verdict.notice:
        answer["systemMessage"] = verdict.notice
    return answer


def shell_call(command: str, conversation: str, folder: str) -> dict[str, Any]:
    return {
        "session_id": conversation,
        "cwd": folder,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }


def denial(answer: dict[str, Any]) -> str | None:
    specific = answer.get("hookSpecificOutput", {})
    if specific.get("hookEventName") == "PreToolUse" and specific.get("permissionDecision") == "deny":
        return str(specific.get("permissionDecisionReason", ""))
    return None


def _tool_call(payload: dict[str, Any]) -> ToolCall:
    name, arguments = required_text(payload, "tool_name"), payload.get("tool_input")
    if not isinstance(arguments, dict):
        raise InvalidPayload("has no object in tool_input")
    command = optional_text(arguments, "command") if name in _SHELL_TOOLS else None
    read = optional_text(arguments, "file_path", "path")
    prefix, server, tool = [*name.split("__", 2), "", ""][:3]
    is_mcp = prefix == "mcp" and bool(tool)
    return ToolCall(
        name=name,
        arguments=arguments,
        id=optional_text(payload, "tool_use_id"),
        kind="Bash" if name == "Shell" else name,
        reads=(read,) if name in _READING_TOOLS and read else (),
        command=required_text(arguments, "command") if name == "Bash" else command,
        writes=_writes(name, arguments) if name in _FILE_TOOLS else (),
        mcp_server=server if is_mcp else None,
        mcp_tool=tool if is_mcp else None,
        result=payload.get("tool_response", payload.get("error")),
        failed=payload.get("hook_event_name") == FAILED_TOOL_EVENT,
    )


def _writes(name: str, arguments: dict[str, Any]) -> tuple[FileWrite, ...]:
    path = optional_text(arguments, "file_path", "notebook_path", "path")
    if path is None:
        raise InvalidPayload("names no file in tool_input")
    content = arguments.get("content")
    if name == "Write" and isinstance(content, str):
        return (FileWrite(path, content=content),)
    edits = arguments.get("edits", [arguments])
    if not (isinstance(edits, list) and all(map(_is_replacement, edits))):
        return (FileWrite(path),)
    replacements = (Replacement(e["old_string"], e["new_string"], bool(e.get("replace_all"))) for e in edits)
    return (FileWrite(path, replacements=tuple(replacements)),)


def _is_replacement(edit: Any) -> bool:
    return isinstance(edit, dict) and all(isinstance(edit.get(k), str) for k in ("old_string", "new_string"))
