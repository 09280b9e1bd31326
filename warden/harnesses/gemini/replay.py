"""Gemini CLI's side of a hook call."""

from typing import Any

from warden.harnesses.base_replay import Heard, Step
from warden.harnesses.gemini.dialect import EVENT_NAMES
from warden.model.event import Moment, Speaker
from warden.model.verdict import Decision


def payload(step: Step) -> dict[str, Any] | None:
    # A sub-agent's call looks like any other.
    if step.speaker is not Speaker.OWNER and not (step.speaker is Speaker.SUBAGENT and step.tool):
        return None
    fields: dict[str, Any] = {
        "session_id": step.conversation,
        "cwd": step.folder,
        "hook_event_name": EVENT_NAMES[step.moment],
    }
    if not step.tool:
        key = {Moment.PROMPT: "prompt", Moment.STOP: "prompt_response"}.get(step.moment, "source")
        return fields | {key: step.text}
    name, arguments = {
        "shell": ("run_shell_command", {"command": step.subject}),
        "read": ("read_file", {"file_path": step.subject}),
        "write": ("write_file", {"file_path": step.subject, "content": ""}),
        "mcp": ("mcp_{}_{}".format(*step.mcp), dict(step.arguments)),
    }[step.tool]
    if step.tool == "mcp":
        fields["mcp_context"] = dict(zip(("server_name", "tool_name"), step.mcp, strict=True))
    if step.moment is Moment.AFTER_TOOL and step.tool == "shell":
        status = "Exit Code: 1\n" if step.failed else ""
        fields["tool_response"] = {"llmContent": f"Output: {step.output}\n{status}Process Group PGID: 48"}
    elif step.moment is Moment.AFTER_TOOL:
        error = {"error": {"message": step.output}} if step.failed else {}
        fields["tool_response"] = {"llmContent": step.output, **error}
    return fields | {"tool_name": name, "tool_input": arguments}


def heard(moment: Moment, answer: dict[str, Any]) -> Heard:
    return Heard(
        Decision.DENY if answer.get("decision") in ("deny", "block") else Decision.ABSTAIN,
        answer.get("reason", ""),
        answer.get("hookSpecificOutput", {}).get("additionalContext", ""),
        answer.get("systemMessage", ""),
    )
