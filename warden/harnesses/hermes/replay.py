"""The Hermes plugin's side of a hook call."""

from typing import Any

from warden.harnesses.base_replay import Heard, Step
from warden.model.event import Moment, Speaker
from warden.model.verdict import Decision

_SPEAKERS: dict[Speaker, dict[str, str]] = {
    Speaker.OWNER: {"platform": "cli"},
    Speaker.GUEST: {"platform": "irc", "sender_id": "guest", "session_key": "agent:main:irc:group:room"},
    Speaker.SCHEDULE: {"platform": "cron"},
    Speaker.SUBAGENT: {"platform": "subagent", "agent_id": "helper"},
    Speaker.HARNESS: {"platform": "cli", "opening": "[Continuing toward"},
}


def payload(step: Step) -> dict[str, Any] | None:
    fields: dict[str, Any] = {
        "conversation": step.conversation,
        "cwd": step.folder,
        **_SPEAKERS[step.speaker],
    }
    if not step.tool:
        key = {Moment.PROMPT: "prompt", Moment.STOP: "reply"}.get(step.moment, "start_reason")
        return fields | {key: step.text}
    name, arguments = {
        "shell": ("terminal", {"command": step.subject}),
        "read": ("read_file", {"path": step.subject}),
        "write": ("write_file", {"path": step.subject, "content": ""}),
        "mcp": ("mcp__{}__{}".format(*step.mcp), dict(step.arguments)),
    }[step.tool]
    if step.moment is Moment.AFTER_TOOL:
        fields |= {"result": step.output, "status": "error" if step.failed else "ok"}
    return fields | {"tool_name": name, "args": arguments, "tool_call_id": step.id}


def heard(moment: Moment, answer: dict[str, Any]) -> Heard:
    reason = answer.get("message" if moment is Moment.BEFORE_TOOL else "refusal", "")
    decision = (
        Decision.ASK if answer.get("action") == "approve" else Decision.DENY if reason else Decision.ABSTAIN
    )
    return Heard(decision, reason, answer.get("context", ""), answer.get("notice", ""))
