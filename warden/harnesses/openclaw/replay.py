"""The OpenClaw plugin's side of a hook call."""

from typing import Any

from warden.harnesses.base_replay import Heard, Step
from warden.model.event import Moment, Speaker
from warden.model.verdict import Decision


def payload(step: Step) -> dict[str, Any] | None:
    session = step.conversation
    origin = {"workspaceDir": step.folder, "senderIsOwner": step.speaker is Speaker.OWNER}
    if step.speaker is Speaker.SUBAGENT:
        session, origin["rootSessionKey"] = f"{session}:subagent:helper", session
    elif step.speaker is Speaker.SCHEDULE:
        origin["trigger"] = "cron"
    return {"event": _event(step), "ctx": {"sessionKey": session, "runId": step.id}, "origin": origin}


def heard(moment: Moment, answer: dict[str, Any]) -> Heard:
    refusal = answer.get("blockReason") if answer.get("block") is True else None
    if moment is not Moment.BEFORE_TOOL:
        refusal = answer.get("refusal")
    question = answer.get("requireApproval", {}).get("description")
    decision = Decision.DENY if refusal else Decision.ASK if question else Decision.ABSTAIN
    return Heard(
        decision, refusal or question or "", answer.get("context", ""), answer.get("systemMessage", "")
    )


def _event(step: Step) -> dict[str, Any]:
    if not step.tool:
        key = {Moment.PROMPT: "prompt", Moment.STOP: "lastAssistantMessage"}.get(step.moment, "source")
        return {key: step.text, "repeated": step.speaker is Speaker.HARNESS}
    name, arguments = {
        "shell": ("exec", {"command": step.subject}),
        "read": ("read", {"path": step.subject}),
        "write": ("write", {"path": step.subject, "content": ""}),
        "mcp": ("__".join(step.mcp), dict(step.arguments)),
    }[step.tool]
    event: dict[str, Any] = {"toolName": name, "params": arguments, "toolCallId": step.id}
    if step.moment is Moment.AFTER_TOOL:
        details = {"status": "failed" if step.failed else "completed"}
        event["result"] = {"content": [{"type": "text", "text": step.output}], "details": details}
    return event
