"""What warden's OpenClaw plugin sends, and what it expects back.

A payload has the hook's `event` and `ctx`, the gateway's `home`, and `origin`: what the plugin remembers of
the run's first prompt, as OpenClaw names the sender on some hooks only.
"""

import os
from typing import Any

from warden.harnesses.base_dialect import optional_text
from warden.harnesses.openclaw import tools
from warden.model.event import Event, Moment, Speaker
from warden.model.verdict import Decision, Verdict

# The plugin adds a notice to the run's outgoing message.
SHOWS_NOTICES = (Moment.STOP,)

_LONGEST_QUESTION = 512  # OpenClaw refuses to ask a longer one
_SCHEDULES = ("cron", "heartbeat")


def parse(moment: Moment, payload: dict[str, Any]) -> Event:
    event, ctx = _object(payload, "event"), _object(payload, "ctx")
    origin = _object(payload, "origin") | _object(ctx, "requester")
    session, home = optional_text(ctx, "sessionKey") or "unknown", optional_text(payload, "home") or "~"
    is_child = ":subagent:" in session or bool(optional_text(origin, "rootSessionKey"))
    call = tools.call(event, home) if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) else None
    folder = own_folder = optional_text(event, "cwd") or optional_text(origin, "workspaceDir") or ""
    if call and call.command and (workdir := optional_text(call.arguments, "workdir")):
        folder = os.path.join(folder, tools.path(workdir, home))
    speaker = Speaker.SUBAGENT if is_child else _speaker(session, origin)
    return Event(
        harness="openclaw",
        moment=moment,
        conversation=optional_text(origin, "rootSessionKey") or session,
        folder=folder if os.path.isabs(folder) else "",
        own_folder=own_folder,
        turn=optional_text(ctx, "runId"),
        message=optional_text(origin, "messageId"),
        speaker=Speaker.HARNESS if event.get("repeated") is True else speaker,
        sender=optional_text(origin, "senderId"),
        channel=_channel(origin, ctx),
        agent_id=session if is_child else None,
        agent_name=optional_text(ctx, "agentId"),
        prompt=optional_text(event, "prompt"),
        tool=call,
        start_reason=optional_text(event, "source") if moment is Moment.SESSION_START else None,
        reply=optional_text(event, "lastAssistantMessage"),
        stopped_before=event.get("stopHookActive") is True,
        can_revise=False,  # a revision is dropped once the turn has had a side effect
        keeps_context=False,
    )


def render(event: Event, verdict: Verdict) -> dict[str, Any]:
    answer: dict[str, Any] = {"context": verdict.context, "systemMessage": verdict.notice}
    reason = verdict.reason or "warden refused this."
    if event.moment is not Moment.BEFORE_TOOL:
        answer["refusal"] = reason if verdict.decision is Decision.DENY else ""
    elif verdict.decision is Decision.DENY:
        answer |= {"block": True, "blockReason": reason}
    elif verdict.decision is Decision.ASK:
        answer["requireApproval"] = {
            "title": "warden asks",
            "description": reason[:_LONGEST_QUESTION],
            "severity": "warning",
            "allowedDecisions": ["allow-once", "deny"],
        }
    return {key: value for key, value in answer.items() if value}


def shell_call(command: str, conversation: str, folder: str) -> dict[str, Any]:
    return {
        "event": {"toolName": "exec", "params": {"command": command}},
        "ctx": {"sessionKey": conversation},
        "origin": {"senderIsOwner": True, "workspaceDir": folder},
    }


def denial(answer: dict[str, Any]) -> str | None:
    return str(answer.get("blockReason", "")) if answer.get("block") is True else None


def _object(fields: dict[str, Any], name: str) -> dict[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def _speaker(session: str, origin: dict[str, Any]) -> Speaker:
    trigger, provenance = origin.get("trigger"), origin.get("provenance")
    if trigger in _SCHEDULES or (trigger is None and ":cron:" in session):
        return Speaker.SCHEDULE
    if provenance == "inter_session":  # such as a child's report, whose trigger is "user" all the same
        return Speaker.SUBAGENT
    if provenance == "internal_system" or trigger not in (None, "user"):
        return Speaker.HARNESS
    return Speaker.OWNER if origin.get("senderIsOwner") is True else Speaker.GUEST


def _channel(origin: dict[str, Any], ctx: dict[str, Any]) -> str | None:
    """As "telegram:CHAT". `channelId` is the chat on prompt hooks, and has the prefix on tool hooks."""
    surface, chat = optional_text(origin, "channel"), optional_text(origin, "chatId")
    chat = chat or optional_text(ctx, "channelId")
    if surface and chat and chat != surface:
        return f"{surface}:{chat.removeprefix(f'{surface}:')}"
    return surface or chat
