"""What is peculiar in the payloads of warden's plugin for Hermes, and in the answers that it acts on."""

import contextlib
import hashlib
import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from warden.harnesses import apply_patch
from warden.harnesses.base_dialect import Json, optional_text, required_text
from warden.harnesses.base_replay import Step
from warden.harnesses.chat_dialect import ChatDialect, Sending, approval_card
from warden.harnesses.hermes import program
from warden.harnesses.hermes.descriptor import HARNESS
from warden.model.event import Event, FileWrite, Moment, Speaker, ToolCall, texts_in
from warden.model.verdict import Decision, Verdict

# Whoever types there has the machine, or the key to Hermes's API.
_OWN_PLATFORMS = (None, "cli", "tui", "desktop", "local", "acp", "api_server")
_SCHEDULED_PLATFORMS = ("cron", "curator")
_NAME = r"\[[^\]\n]{1,80}\](?: |\Z)"  # the sender's, in a session that several people share
# Elsewhere `hermes send` takes only a number for a chat. For a name it fails, or writes to the home channel.
_ADDRESSABLE = ("telegram", "discord", "slack", "matrix", "whatsapp", "feishu", "weixin", "email")
_HERMES_SPEAKS = re.compile(
    rf"(?:{_NAME})?\[(?:ASYNC DELEGATION|Continuing toward|IMPORTANT: (?!The user has invoked))"
)
# To the last possible end, since the quoted message can hold one of its own.
_QUOTED_MESSAGE = re.compile(r'\A\[Replying to[^:\n]*: ".*"\]\n\n', re.DOTALL)
# Hermes's own, such as what a picture shows and where an attachment was saved.
_NOTES = re.compile(r"(?:(?:\[The user sent an image~ .*? ~\]|\[[^\n]*\])(?:\n\n|\Z))*", re.DOTALL)
_ATTACHED_TEXT = "[Content of "  # nothing marks where the file ends and its caption begins
_TRANSCRIPT = re.compile(r'"(.*?)"(?:\n\n|\s*\Z)', re.DOTALL)
_AFTER_HISTORY = "\n\n[New message]\n"  # what the others in a group have said comes before it


class HermesDialect(ChatDialect):
    def parse(self, moment: Moment, payload: Json) -> Event:
        platform, chat = optional_text(payload, "platform"), optional_text(payload, "chat_id")
        in_chat = platform not in (*_OWN_PLATFORMS, *_SCHEDULED_PLATFORMS, "subagent")
        speaker, opening = _speaker(payload), optional_text(payload, "opening") or ""
        is_echo = speaker in (Speaker.OWNER, Speaker.GUEST) and _HERMES_SPEAKS.match(opening)
        # Anyone in a chat can type those words. So they authorise nothing, but the calls stay the sender's.
        if is_echo and (moment is Moment.PROMPT or not in_chat):
            speaker = Speaker.HARNESS
        event = super().parse(moment, payload)
        prompt = event.prompt and _QUOTED_MESSAGE.sub("", event.prompt)
        return event._replace(
            message=optional_text(payload, "message_id"),
            speaker=Speaker.HARNESS if payload.get("repeated") is True else speaker,
            sender=optional_text(payload, "sender_id"),
            channel=f"{platform}:{chat or ''}" if in_chat else None,
            prompt=_senders_words(prompt, payload) if prompt and in_chat else prompt,
            can_revise=payload.get("final") is not True,
        )

    def workdir(self, call: ToolCall) -> str | None:
        return os.path.expanduser(super().workdir(call) or "")

    def tool_call(self, payload: Json) -> ToolCall:
        call, result = super().tool_call(payload), payload.get("result")
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            result = json.loads(call.result)
        exit_code = result.get("exit_code") if call.kind == "Bash" and isinstance(result, dict) else None
        return call._replace(
            kind="Glob" if call.kind == "Grep" and call.arguments.get("target") == "files" else call.kind,
            reads=call.reads or ((".",) if call.kind in ("Read", "Grep") else ()),
            result=result,
            failed=payload.get("status") not in (None, "ok") or bool(exit_code),
        )

    def command(self, call: ToolCall) -> str | None:
        if call.name in ("execute_code", "browser_exec"):
            return shlex.join(["python3", "-c", required_text(call.arguments, "code")])
        if "process" in (call.name, call.kind) and call.arguments.get("action") in ("write", "submit"):
            # It is typed into a running program, which may be a shell.
            return (optional_text(call.arguments, "data") or "").replace("\r", "\n") or None
        return super().command(call)

    def writes(self, call: ToolCall, path: str | None) -> tuple[FileWrite, ...]:
        if call.name == "patch" and call.arguments.get("mode") == "patch":
            return apply_patch.writes(required_text(call.arguments, "patch"))
        return super().writes(call, path)

    def render(self, event: Event, verdict: Verdict) -> dict[str, Any]:
        reason = self.sayable(event, verdict).reason
        if event.moment is Moment.BEFORE_TOOL and verdict.decision is Decision.ASK:
            why = "That needs the owner's approval, which Hermes cannot ask for here, so it was refused."
            unasked = f"{reason} {why}"
            if event.speaker is not Speaker.OWNER:
                return super().render(event, verdict._replace(decision=Decision.DENY, reason=unasked))
            # Without a key of its own, the user's "always" would cover the whole tool.
            call = json.dumps([event.tool.name, event.tool.arguments] if event.tool else None, sort_keys=True)
            key = f"warden:{hashlib.sha256(call.encode()).hexdigest()[:16]}"
            card = approval_card(event.tool, verdict) if event.tool else reason
            return super().render(event, verdict._replace(reason=card)) | {
                "rule_key": key,
                "otherwise": unasked,
            }
        if verdict.decision is Decision.DENY and event.moment not in (Moment.BEFORE_TOOL, Moment.STOP):
            verdict = verdict._replace(context=f"{verdict.context}\n\n{reason}".strip())
            if event.moment is Moment.PROMPT:
                verdict = verdict._replace(notice=f"{verdict.notice}\n{reason}".strip())
        return super().render(event, verdict)

    def direct_message(self, event: Event, payload: Json, home: str) -> Sending | None:
        is_addressable = event.service in _ADDRESSABLE or event.chat.lstrip("+-").isdigit()
        if not (is_addressable and _is_direct(payload)):
            return None
        root = program.root_of(Path(home))
        profile = "default" if root == Path(home) else Path(home).name
        return ["--profile", profile, "send", f"--to={event.channel}"], {HARNESS.home_variable: str(root)}

    def result_for(self, step: Step) -> dict[str, Any]:
        return {"result": step.output, "status": "error" if step.failed else "ok"}


def _senders_words(prompt: str, payload: Json) -> str:
    """Hermes puts each voice note's transcript first, in quotation marks. The plugin says what was typed."""
    typed, said = tuple(texts_in(payload.get("typed"))), []
    at = notes.end() if (notes := _NOTES.match(prompt)) else 0
    while (voice := _TRANSCRIPT.match(prompt, at)) and not prompt.startswith(typed, at):
        said.append(voice[1])
        at = voice.end()
    text = re.sub(rf"\A{_NAME}", "", prompt[at:].rpartition(_AFTER_HISTORY)[2])
    if text.startswith(_ATTACHED_TEXT):
        text = max((each for each in typed if text.rstrip().endswith(each)), key=len, default="")
    return "\n\n".join(filter(None, [*said, text]))


def _speaker(payload: Json) -> Speaker:
    platform = optional_text(payload, "platform")
    if platform == "subagent" or optional_text(payload, "agent_id"):
        return Speaker.SUBAGENT
    if platform in _SCHEDULED_PLATFORMS:
        return Speaker.SCHEDULE
    # Hermes has no owner flag. It takes direct messages only from those whom its owner has let in.
    return Speaker.OWNER if platform in _OWN_PLATFORMS or _is_direct(payload) else Speaker.GUEST


def _is_direct(payload: Json) -> bool:
    return (optional_text(payload, "session_key") or "").split(":")[3:4] == ["dm"]


dialect = HermesDialect(HARNESS)
