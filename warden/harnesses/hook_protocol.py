"""The parts of Claude Code's hook protocol that other harnesses have taken up."""

from typing import Any

from warden.harnesses.base_dialect import InvalidPayload, optional_text
from warden.model.event import Event, Moment, Speaker, ToolCall
from warden.model.verdict import Decision, Verdict

EVENT_NAMES = {
    Moment.SESSION_START: "SessionStart",
    Moment.PROMPT: "UserPromptSubmit",
    Moment.BEFORE_TOOL: "PreToolUse",
    Moment.AFTER_TOOL: "PostToolUse",
    Moment.SUBAGENT_START: "SubagentStart",
    Moment.STOP: "Stop",
}
TOOL_MOMENTS = (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)

_ECHO_MARK = "warden's stop hook says: "


def event_from(harness: str, moment: Moment, payload: dict[str, Any], tool: ToolCall | None) -> Event:
    agent_id = optional_text(payload, "agent_id")
    return Event(
        harness=harness,
        moment=moment,
        conversation=optional_text(payload, "session_id") or "unknown",
        folder=optional_text(payload, "cwd") or "",
        turn=optional_text(payload, "prompt_id", "turn_id"),
        speaker=Speaker.SUBAGENT if agent_id else Speaker.OWNER,
        agent_id=agent_id,
        agent_name=optional_text(payload, "agent_type"),
        prompt=optional_text(payload, "prompt"),
        tool=tool,
        start_reason=optional_text(payload, "source"),
        reply=optional_text(payload, "last_assistant_message"),
        stopped_before=payload.get("stop_hook_active") is True,
        transcript=optional_text(payload, "transcript_path"),
    )


def tool_input(payload: dict[str, Any]) -> dict[str, Any]:
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict):
        raise InvalidPayload("has no object in tool_input")
    return arguments


def mcp_names(name: str) -> tuple[str, str] | tuple[None, None]:
    """The server and the tool in `mcp__server__tool`."""
    prefix, server, tool = [*name.split("__", 2), "", ""][:3]
    return (server, tool) if prefix == "mcp" and tool else (None, None)


def without_asking(verdict: Verdict, title: str) -> Verdict:
    """For a program that cannot put a hook's question to the user."""
    if verdict.decision is not Decision.ASK:
        return verdict
    note = f"This needs the user's approval, which a hook cannot ask for in {title}. Ask them yourself."
    return verdict._replace(decision=Decision.DENY, reason=f"{verdict.reason} {note}".strip())


def marked_for_echo(moment: Moment, verdict: Verdict) -> Verdict:
    """For a program that submits the reason for a block at a stop as the next prompt."""
    if moment is Moment.STOP and verdict.decision is Decision.DENY:
        return verdict._replace(reason=_ECHO_MARK + verdict.reason)
    return verdict


def with_echo_noticed(event: Event) -> Event:
    """Other hooks' reasons may come first, each on its own lines."""
    if event.moment is Moment.PROMPT and f"\n{_ECHO_MARK}" in f"\n{event.prompt}":
        return event._replace(speaker=Speaker.HARNESS)
    return event


def answer_for(moment: Moment, event_name: str, verdict: Verdict) -> dict[str, Any]:
    answer: dict[str, Any] = {}
    specific: dict[str, Any] = {}
    if moment is Moment.BEFORE_TOOL and verdict.decision is not Decision.ABSTAIN:
        specific = {"permissionDecision": verdict.decision.value, "permissionDecisionReason": verdict.reason}
    elif verdict.decision is Decision.DENY:
        answer = {"decision": "block", "reason": verdict.reason}
    if verdict.context and moment is not Moment.STOP:
        specific["additionalContext"] = verdict.context
    if specific:
        # Without the event's name the whole answer is ignored.
        answer["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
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
