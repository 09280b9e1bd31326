"""What warden's OpenClaw plugin sends, and what it expects back.

A payload has the hook's `event` and `ctx`, the gateway's `home`, and `origin`: what the plugin remembers of
the run's first prompt, as OpenClaw names the sender on some hooks only.
"""

import contextlib
import json
import os
import re
import shlex
from typing import Any
from urllib.parse import unquote, urlsplit

from standing_orders.document import lookup
from warden.harnesses.base_dialect import Json, object_in, optional_text
from warden.harnesses.base_replay import Step
from warden.harnesses.chat_dialect import ChatDialect, Sending, approval_card
from warden.harnesses.openclaw.descriptor import HARNESS
from warden.model.event import Event, Moment, Speaker, ToolCall, texts_in
from warden.model.verdict import Decision, Verdict

_TYPING = ("write", "paste", "send-keys")
_KEYS = {"enter": "\n", "return": "\n", "kpenter": "\n", "c-m": "\n", "c-j": "\n", "space": " "}
_HEX_BYTE = re.compile(r"(?:0x)?[0-9a-f]{1,2}", re.IGNORECASE)
_FAILURES = ("blocked", "error", "failed")
# Some models leak the end of their own markup into a path, and OpenClaw takes it off.
_STRAY_MARKUP = re.compile(r"</arg_value>>+$")
_LONGEST_QUESTION = 512  # OpenClaw refuses to ask a longer one
_PREFIXES_USERS = ("discord", "slack", "mattermost", "msteams")  # there, a bare id is a channel
# Turns that answer nobody. In the last, the agent saves its notes before a compaction.
_SCHEDULES = ("cron", "heartbeat", "memory")
# What OpenClaw has made of attachments. Of those only a transcript is the sender's own words.
_MEDIA = re.compile(r"^\[(Audio|Image|Video)(?: \d+/\d+)?\]\n", re.MULTILINE)
_LABEL = re.compile(r"^(?:User text|Transcript):\n", re.MULTILINE)
_EARLY_TRANSCRIPT = re.compile(
    r'\[Audio transcript \(machine-generated, untrusted\)\]: ("(?>[^"\\\n]|\\.)*+")'
)


class OpenClawDialect(ChatDialect):
    mcp_name = "{}__{}"

    def parse(self, moment: Moment, payload: Json) -> Event:
        given, ctx = object_in(payload, "event"), object_in(payload, "ctx")
        origin = object_in(payload, "origin") | object_in(ctx, "requester")
        session, home = optional_text(ctx, "sessionKey") or "unknown", optional_text(payload, "home") or "~"
        is_child = ":subagent:" in session or bool(optional_text(origin, "rootSessionKey"))
        event = super().parse(moment, given | {"home": home})
        folder = own_folder = event.folder or optional_text(origin, "workspaceDir") or ""
        if event.tool and event.tool.command and (workdir := optional_text(event.tool.arguments, "workdir")):
            folder = os.path.join(folder, _path(workdir, home))
        speaker = Speaker.SUBAGENT if is_child else _speaker(session, origin)
        return event._replace(
            conversation=optional_text(origin, "rootSessionKey") or session,
            folder=folder if os.path.isabs(folder) else "",
            own_folder=own_folder,
            turn=optional_text(ctx, "runId"),
            message=optional_text(origin, "messageId"),
            speaker=Speaker.HARNESS if given.get("repeated") is True else speaker,
            sender=optional_text(origin, "senderId"),
            channel=_channel(origin, ctx),
            agent_id=session if is_child else None,
            agent_name=optional_text(ctx, "agentId"),
            start_reason=event.start_reason if moment is Moment.SESSION_START else None,
        )

    def prompt(self, payload: Json) -> str | None:
        if (prompt := super().prompt(payload)) is None:
            return None
        first, *sections = _MEDIA.split(_EARLY_TRANSCRIPT.sub(_transcript, prompt))
        # The description of a picture comes last in its section.
        texts = [first, *(f"\n{text}".partition("\nDescription:\n")[0] for text in sections[1::2])]
        return _LABEL.sub("", "\n".join(texts)).strip() if sections else first

    def twin(self, name: str, payload: Json) -> str | None:
        # Code Mode's tool is named `exec` too, but runs JavaScript. The tools that it calls come here singly.
        return None if payload.get("toolKind") == "code_mode_exec" else super().twin(name, payload)

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        return super().mcp_names(f"mcp__{name}", payload)

    def tool_call(self, payload: Json) -> ToolCall:
        call, home, result = super().tool_call(payload), payload["home"], payload.get("result")
        return call._replace(
            reads=tuple(_path(each, home) for each in call.reads),
            command=call.command if call.kind == "Bash" else _as_command(call.name, call.arguments),
            writes=tuple(write._replace(path=_path(write.path, home)) for write in call.writes),
            result=payload.get("error")
            if result is None
            else _output(result)
            if call.kind == "Bash"
            else result,
            failed=bool(payload.get("error") or lookup(result, ["details", "exitCode"]))
            or lookup(result, ["details", "status"]) in _FAILURES,
        )

    def sayable(self, event: Event, verdict: Verdict) -> Verdict:
        said = super().sayable(event, verdict)
        if said.decision is Decision.ASK and event.tool:
            return said._replace(reason=approval_card(event.tool, verdict)[:_LONGEST_QUESTION])
        return said

    def direct_message(self, event: Event, payload: Json, home: str) -> Sending | None:
        if event.service in ("", "webchat"):
            return None
        target = f"user:{event.sender}" if event.service in _PREFIXES_USERS else event.sender
        variable = "OPENCLAW_CONFIG_PATH" if home.endswith((".json", ".json5")) else "OPENCLAW_STATE_DIR"
        return ["message", "send", f"--channel={event.service}", f"--target={target}", "--message"], {
            variable: home
        }

    def payload(self, step: Step) -> dict[str, Any] | None:
        event, session = super().payload(step) or {}, step.conversation
        origin = {"workspaceDir": event.pop("cwd"), "senderIsOwner": step.speaker is Speaker.OWNER}
        event |= {} if step.tool else {"repeated": step.speaker is Speaker.HARNESS}
        if step.speaker is Speaker.SUBAGENT:
            session, origin["rootSessionKey"] = f"{session}:subagent:helper", session
        elif step.speaker is Speaker.SCHEDULE:
            origin["trigger"] = "cron"
        return {"event": event, "ctx": {"sessionKey": session, "runId": step.id}, "origin": origin}

    def result_for(self, step: Step) -> dict[str, Any]:
        details = {"status": "failed" if step.failed else "completed"}
        return {"result": {"content": [{"type": "text", "text": step.output}], "details": details}}


def _transcript(found: re.Match[str]) -> str:
    with contextlib.suppress(ValueError):
        return str(json.loads(found[1]))
    return found[0]


def _path(given: str, home: str) -> str:
    """The file that OpenClaw takes this for."""
    given = _STRAY_MARKUP.sub("", given).removeprefix("@")
    if given.startswith("file://"):
        return unquote(urlsplit(given).path)
    return home + given[1:] if given == "~" or given.startswith("~/") else given


def _output(result: Any) -> Any:
    """What a command printed, as the other harnesses give it."""
    match result:
        case {"content": [{"type": "text", "text": str(text)}]}:
            return text
    return result


def _as_command(name: str, arguments: Json) -> str | None:
    """The shell command that another tool's call amounts to."""
    action, plugin = optional_text(arguments, "action"), optional_text(arguments, "pluginId")
    if name == "terminal" or (name == "process" and action in _TYPING):  # into what may be a shell
        return _typed(arguments) or None
    if name == "plugins" and action and plugin:
        return shlex.join(["openclaw", "plugins", action, plugin])
    return None


def _typed(arguments: Json) -> str:
    """Each action reads its own arguments, so all are taken. `send-keys` joins its three in this order."""
    codes, keys = ([each.strip() for each in texts_in(arguments.get(name))] for name in ("hex", "keys"))
    pressed = optional_text(arguments, "literal") or ""
    pressed += bytes(int(code, 16) for code in codes if _HEX_BYTE.fullmatch(code)).decode(errors="replace")
    pressed += "".join(_KEYS.get(key.lower(), key) for key in keys)
    texts = (optional_text(arguments, "data"), optional_text(arguments, "text"), pressed)
    return "\n".join(filter(None, texts)).replace("\r", "\n")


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


dialect = OpenClawDialect(HARNESS)
