"""What warden's plugin for Hermes sends, and the answers that it acts on."""

import contextlib
import hashlib
import json
import os
import re
import shlex
from typing import Any

from warden.harnesses import hook_protocol, patches
from warden.harnesses.base_dialect import InvalidPayload, optional_text, required_text
from warden.model.event import Event, FileWrite, Moment, Replacement, Speaker, ToolCall
from warden.model.verdict import Decision, Verdict

# Hermes has no channel for notices, so the plugin adds them to the reply.
SHOWS_NOTICES = (Moment.STOP,)

_KINDS = {
    "terminal": "Bash",
    "read_file": "Read",
    "write_file": "Write",
    "patch": "Edit",
    "search_files": "Grep",
    "web_extract": "WebFetch",
    "web_search": "WebSearch",
    "delegate_task": "Agent",
}
# Whoever types there has the machine, or the key to Hermes's API.
_OWN_PLATFORMS = (None, "cli", "tui", "desktop", "local", "acp", "api_server")
_SCHEDULED_PLATFORMS = ("cron", "curator")
_HERMES_SPEAKS = re.compile(r"\[(?:ASYNC DELEGATION|Continuing toward|IMPORTANT: (?!The user has invoked))")
# To the last possible end, since the quoted message can hold one of its own.
_QUOTED_MESSAGE = re.compile(r'\A\[Replying to[^:\n]*: ".*"\]\n\n', re.DOTALL)


def parse(moment: Moment, payload: dict[str, Any]) -> Event:
    platform, chat = optional_text(payload, "platform"), optional_text(payload, "chat_id")
    in_chat = platform not in (*_OWN_PLATFORMS, *_SCHEDULED_PLATFORMS, "subagent")
    prompt, speaker = optional_text(payload, "prompt"), _speaker(payload)
    opening = optional_text(payload, "opening") or ""
    is_echo = speaker in (Speaker.OWNER, Speaker.GUEST) and _HERMES_SPEAKS.match(opening)
    # Anyone in a chat can type those words. So they authorise nothing, but the calls are still the sender's.
    if is_echo and (moment is Moment.PROMPT or not in_chat):
        speaker = Speaker.HARNESS
    return Event(
        harness="hermes",
        moment=moment,
        conversation=optional_text(payload, "conversation") or "unknown",
        folder=_folder(payload),
        own_folder=optional_text(payload, "cwd") or "",
        turn=optional_text(payload, "turn_id"),
        message=optional_text(payload, "message_id"),
        speaker=speaker,
        sender=optional_text(payload, "sender_id"),
        channel=f"{platform}:{chat or ''}" if in_chat else None,
        agent_id=optional_text(payload, "agent_id"),
        agent_name=optional_text(payload, "agent_name"),
        prompt=prompt and _QUOTED_MESSAGE.sub("", prompt),
        tool=_tool_call(payload) if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) else None,
        start_reason=optional_text(payload, "start_reason"),
        reply=optional_text(payload, "reply"),
        stopped_before=payload.get("stopped_before") is True,
        can_revise=payload.get("final") is not True,
    )


def render(event: Event, verdict: Verdict) -> dict[str, Any]:
    answer = {"context": verdict.context, "notice": verdict.notice}
    reason = verdict.reason or "warden refused this."  # Hermes ignores a block without a message
    if event.moment is Moment.BEFORE_TOOL:
        answer |= _directive(event, verdict.decision, reason)
    elif verdict.decision is Decision.DENY:
        if event.moment in (Moment.PROMPT, Moment.STOP):
            answer["refusal"] = reason
        if event.moment is not Moment.STOP:
            answer["context"] = f"{verdict.context}\n\n{reason}".strip()
        if event.moment is Moment.PROMPT:
            answer["notice"] = f"{verdict.notice}\n{reason}".strip()
    return {key: text for key, text in answer.items() if text}


def shell_call(command: str, conversation: str, folder: str) -> dict[str, Any]:
    return {
        "conversation": conversation,
        "cwd": folder,
        "tool_name": "terminal",
        "args": {"command": command},
    }


def denial(answer: dict[str, Any]) -> str | None:
    return optional_text(answer, "message") if answer.get("action") == "block" else None


def _directive(event: Event, decision: Decision, reason: str) -> dict[str, str]:
    if decision is Decision.ABSTAIN:
        return {}
    if decision is Decision.DENY:
        return {"action": "block", "message": reason}
    unasked = (
        f"{reason} That needs the owner's approval, which Hermes cannot ask for here, so it was refused."
    )
    if event.speaker is not Speaker.OWNER:
        return {"action": "block", "message": unasked}
    # Hermes's "approve" asks the user. Without a key of its own, "always" would cover the whole tool.
    call = json.dumps([event.tool.name, event.tool.arguments] if event.tool else None, sort_keys=True)
    key = f"warden:{hashlib.sha256(call.encode()).hexdigest()[:16]}"
    return {"action": "approve", "message": reason, "rule_key": key, "otherwise": unasked}


def _folder(payload: dict[str, Any]) -> str:
    folder = optional_text(payload, "cwd") or ""
    match payload:
        case {"tool_name": "terminal", "args": {"workdir": str(workdir)}} if workdir:
            return os.path.normpath(os.path.join(folder, os.path.expanduser(workdir)))
    return folder


def _speaker(payload: dict[str, Any]) -> Speaker:
    platform = optional_text(payload, "platform")
    if platform == "subagent" or optional_text(payload, "agent_id"):
        return Speaker.SUBAGENT
    if platform in _SCHEDULED_PLATFORMS:
        return Speaker.SCHEDULE
    # Hermes has no owner flag. It takes direct messages only from those whom its owner has let in.
    kind_of_chat = (optional_text(payload, "session_key") or "").split(":")[3:4]
    return Speaker.OWNER if platform in _OWN_PLATFORMS or kind_of_chat == ["dm"] else Speaker.GUEST


def _tool_call(payload: dict[str, Any]) -> ToolCall:
    name, arguments = required_text(payload, "tool_name"), payload.get("args")
    if not isinstance(arguments, dict):
        raise InvalidPayload("has no object in args")
    server, tool = hook_protocol.mcp_names(name)
    by_name = name == "search_files" and arguments.get("target") == "files"
    result = _decoded(payload.get("result"))
    exit_code = result.get("exit_code") if name == "terminal" and isinstance(result, dict) else None
    return ToolCall(
        name=name,
        arguments=arguments,
        id=optional_text(payload, "tool_call_id"),
        kind=name if tool else "Glob" if by_name else _KINDS.get(name),
        reads=(optional_text(arguments, "path") or ".",) if name in ("read_file", "search_files") else (),
        command=_command(name, arguments),
        writes=_writes(name, arguments) if name in ("write_file", "patch") else (),
        mcp_server=server,
        mcp_tool=tool,
        result=result,
        failed=payload.get("status") not in (None, "ok") or bool(exit_code),
    )


def _decoded(result: Any) -> Any:
    with contextlib.suppress(TypeError, ValueError, RecursionError):
        return json.loads(result)
    return result


def _command(name: str, arguments: dict[str, Any]) -> str | None:
    if name == "terminal":
        return required_text(arguments, "command")
    if name == "execute_code":
        return shlex.join(["python3", "-c", required_text(arguments, "code")])
    if name == "process" and arguments.get("action") in ("write", "submit"):
        return optional_text(arguments, "data")  # typed into a running program, which may be a shell
    return None


def _writes(name: str, arguments: dict[str, Any]) -> tuple[FileWrite, ...]:
    if name == "patch" and arguments.get("mode") == "patch":
        return patches.writes(required_text(arguments, "patch"))
    path = required_text(arguments, "path")
    match name, arguments:
        case "write_file", {"content": str(content)}:
            return (FileWrite(path, content),)
        case "patch", {"old_string": str(old), "new_string": str(new)}:
            return (
                FileWrite(path, replacements=(Replacement(old, new, bool(arguments.get("replace_all"))),)),
            )
    return (FileWrite(path),)
