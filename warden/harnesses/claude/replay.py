"""Claude Code's side of a hook call."""

from typing import Any

from warden.harnesses import hook_protocol
from warden.harnesses.base_replay import Heard, Step
from warden.harnesses.claude.dialect import FAILED_TOOL_EVENT
from warden.model.event import Moment, Speaker
from warden.model.verdict import Decision


def payload(step: Step) -> dict[str, Any] | None:
    if step.speaker not in (Speaker.OWNER, Speaker.SUBAGENT):
        return None
    fields: dict[str, Any] = {
        "session_id": step.conversation,
        "cwd": step.folder,
        "hook_event_name": FAILED_TOOL_EVENT if step.failed else hook_protocol.EVENT_NAMES[step.moment],
    }
    if step.speaker is Speaker.SUBAGENT:
        fields |= {"agent_id": "helper", "agent_type": "general-purpose"}
    if not step.tool:
        key = {Moment.PROMPT: "prompt", Moment.STOP: "last_assistant_message"}.get(step.moment, "source")
        return fields | {key: step.text}
    name, arguments = {
        "shell": ("Bash", {"command": step.subject}),
        "read": ("Read", {"file_path": step.subject}),
        "write": ("Write", {"file_path": step.subject, "content": ""}),
        "mcp": ("mcp__{}__{}".format(*step.mcp), dict(step.arguments)),
    }[step.tool]
    if step.moment is Moment.AFTER_TOOL:
        fields["error" if step.failed else "tool_response"] = step.output
    return fields | {"tool_name": name, "tool_input": arguments, "tool_use_id": step.id}


def heard(moment: Moment, answer: dict[str, Any]) -> Heard:
    specific = answer.get("hookSpecificOutput", {})
    if "hookEventName" not in specific:
        specific = {}
    decision = Decision.DENY if answer.get("decision") == "block" else specific.get("permissionDecision")
    return Heard(
        Decision(decision or Decision.ABSTAIN),
        answer.get("reason") or specific.get("permissionDecisionReason", ""),
        specific.get("additionalContext", ""),
        answer.get("systemMessage", ""),
    )
