"""Claude Code's hook payloads and answers."""

from typing import Any

from warden.harnesses import hook_protocol, patches
from warden.harnesses.base_dialect import InvalidPayload, optional_text, required_text
from warden.harnesses.claude import borrowers
from warden.model.event import Event, FileWrite, Moment, Replacement, Speaker, ToolCall
from warden.model.verdict import Verdict

EVENT_NAMES = hook_protocol.EVENT_NAMES
FAILED_TOOL_EVENT = "PostToolUseFailure"

SHOWS_NOTICES = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.STOP)

shell_call = hook_protocol.shell_call
denial = hook_protocol.denial

_SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
_READING_TOOLS = ("Read", "Grep", "Glob")
_FILE_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Delete")


def parse(moment: Moment, payload: dict[str, Any]) -> Event:
    borrower = borrowers.sender_of(payload)
    if borrower:
        payload = borrowers.translated(payload)
    tool = _tool_call(payload, borrower) if moment in hook_protocol.TOOL_MOMENTS else None
    event = hook_protocol.event_from("claude", moment, payload, tool)
    if borrower:
        return hook_protocol.with_echo_noticed(event._replace(borrower=borrower))
    # A background task's report comes back as a prompt. It must approve nothing.
    is_report = (event.prompt or "").lstrip().startswith("<task-notification>")
    return event._replace(speaker=Speaker.HARNESS) if is_report else event


def render(event: Event, verdict: Verdict) -> dict[str, Any]:
    name = FAILED_TOOL_EVENT if event.tool and event.tool.failed else EVENT_NAMES[event.moment]
    if event.borrower is None:
        return hook_protocol.answer_for(event.moment, name, verdict)
    if event.borrower == borrowers.CURSOR and event.moment is Moment.BEFORE_TOOL:
        verdict = hook_protocol.without_asking(verdict, event.borrower)
    verdict = hook_protocol.marked_for_echo(event.moment, verdict)
    answer = hook_protocol.answer_for(event.moment, name, verdict)
    return answer | borrowers.own_fields(event.borrower, event.moment, verdict)


def _tool_call(payload: dict[str, Any], borrower: str | None) -> ToolCall:
    name, arguments = required_text(payload, "tool_name"), hook_protocol.tool_input(payload)
    kind = borrowers.TWINS.get(name, name) if borrower or name == "Shell" else name
    command = optional_text(arguments, "command") if kind in _SHELL_TOOLS else None
    read = optional_text(arguments, "file_path", "path")
    server, tool = hook_protocol.mcp_names(name)
    if kind == "Bash" and not borrower:
        command = required_text(arguments, "command")
    return ToolCall(
        name=name,
        arguments=arguments,
        id=optional_text(payload, "tool_use_id"),
        kind=kind,
        reads=(read,) if kind in _READING_TOOLS and read else (),
        command=command,
        writes=_writes(kind, arguments, borrower) if kind in _FILE_TOOLS else (),
        mcp_server=server,
        mcp_tool=name.removeprefix("MCP:") if name.startswith("MCP:") else tool,  # Cursor names no server
        result=payload.get("tool_response", payload.get("error")),
        failed=payload.get("hook_event_name") in (FAILED_TOOL_EVENT, "postToolUseFailure"),
    )


def _writes(name: str, arguments: dict[str, Any], borrower: str | None) -> tuple[FileWrite, ...]:
    path = optional_text(arguments, "file_path", "notebook_path", "path")
    if path is None and borrower:
        # warden was not installed for that program, so an unknown shape must not stop every edit there.
        return patches.writes(optional_text(arguments, "input", "patch") or "")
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
