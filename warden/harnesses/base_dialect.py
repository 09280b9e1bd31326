"""Payload to Event, and Verdict to answer, by a harness's descriptor. A subclass adds what is peculiar."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from warden.harnesses import apply_patch, dialogs
from warden.harnesses.base_replay import Replay
from warden.model.event import Event, FileWrite, Moment, Replacement, Speaker, ToolCall
from warden.model.harness import EVENT, TEXT
from warden.model.verdict import Decision, Verdict

Json = Mapping[str, Any]

_READING = ("Read", "Grep", "Glob")
_WRITING = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Delete")
_ECHO_MARK = "warden's stop hook says: "


class InvalidPayload(Exception):
    """The message goes on from "its payload"."""


class Dialect(Replay):
    def is_no_event(self, moment: Moment, payload: Json) -> bool:
        """True for a hook call that tells of nothing, and so is neither judged nor logged."""
        return False

    def parse(self, moment: Moment, payload: Json) -> Event:
        """Raises InvalidPayload."""
        keys, harness = self.fields, self.harness
        call = self.tool_call(payload) if moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) else None
        folder, agent_id = optional_text(payload, keys.folder) or "", optional_text(payload, "agent_id")
        workdir = self.workdir(call) if call and call.kind == "Bash" else None
        prompt = self.prompt(payload)
        # Other hooks' reasons may come first, each on its own lines.
        is_echo = harness.echoes_stop and moment is Moment.PROMPT and f"\n{_ECHO_MARK}" in f"\n{prompt}"
        if harness.relays and moment is Moment.PROMPT:
            is_echo |= bool(re.match(harness.relays, (prompt or "").lstrip()))
        return Event(
            harness=harness.name,
            moment=moment,
            conversation=optional_text(payload, keys.parent, keys.conversation) or "unknown",
            folder=os.path.normpath(os.path.join(folder, workdir)) if workdir else folder,
            own_folder=folder if harness.arguments.workdir else None,
            turn=optional_text(payload, *keys.turn),
            speaker=Speaker.HARNESS if is_echo else Speaker.SUBAGENT if agent_id else Speaker.OWNER,
            agent_id=agent_id,
            agent_name=optional_text(payload, keys.agent_name),
            prompt=prompt,
            tool=call,
            answers=dialogs.answers_in(call, harness) if call and moment is Moment.AFTER_TOOL else (),
            start_reason=optional_text(payload, keys.start_reason),
            reply=optional_text(payload, keys.reply),
            stopped_before=payload.get(keys.stopped_before) is True,
            can_revise=harness.can_revise,
            keeps_context=harness.keeps_context,
            transcript=optional_text(payload, "transcript_path"),
        )

    def prompt(self, payload: Json) -> str | None:
        return optional_text(payload, self.fields.prompt)

    def is_stop_reason(self, event: Event, homes: list[str]) -> bool:
        """Whether the harness's own records show that a hook gave this prompt, at a stop."""
        return False

    def workdir(self, call: ToolCall) -> str | None:
        return optional_text(call.arguments, self.harness.arguments.workdir)

    def tool_call(self, payload: Json) -> ToolCall:
        name, arguments = required_text(payload, self.fields.tool), payload.get(self.fields.arguments)
        if not isinstance(arguments, dict):
            raise InvalidPayload(f"has no object in {self.fields.arguments}")
        server, tool = self.mcp_names(name, payload)
        call = ToolCall(
            name=name,
            arguments=arguments,
            id=optional_text(payload, self.fields.call),
            kind=f"mcp__{server}__{tool}" if server and tool else self.twin(name, payload),
            mcp_server=server,
            mcp_tool=tool,
            result=payload.get(self.fields.result, payload.get("error")),
            failed=optional_text(payload, self.fields.event) == self.harness.failed_event,
        )
        path = optional_text(arguments, *self.harness.arguments.paths)
        return call._replace(
            reads=(path,) if path and call.kind in _READING else (),
            command=self.command(call),
            writes=self.writes(call, path) if call.kind in _WRITING else (),
        )

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        """The server and the tool in `mcp__server__tool`."""
        prefix, server, tool = [*name.split("__", 2), "", ""][:3]
        return (server, tool) if prefix == "mcp" and tool else (None, None)

    def twin(self, name: str, payload: Json) -> str | None:
        return self.twins.get(name)

    def command(self, call: ToolCall) -> str | None:
        """The shell text that the call amounts to."""
        if call.kind == "Bash":
            return required_text(call.arguments, "command")
        return optional_text(call.arguments, "command") if call.kind in ("Monitor", "PowerShell") else None

    def writes(self, call: ToolCall, path: str | None) -> tuple[FileWrite, ...]:
        keys, arguments = self.harness.arguments, call.arguments
        if call.name == "apply_patch" and keys.patch:
            return apply_patch.writes(required_text(arguments, keys.patch))
        if path is None:
            raise InvalidPayload(f"names no file in {self.fields.arguments}")
        if call.kind == "Write":
            texts = (text for key in keys.content if isinstance(text := arguments.get(key), str))
            return (FileWrite(path, next(texts, None)),)
        # One edit may stand beside the list, or in its place.
        listed = arguments.get(keys.edits, []) if keys.edits else []
        edits = [*listed, *([arguments] if keys.old in arguments else [])] if isinstance(listed, list) else []
        replacements = []
        for edit in edits:
            if not (
                isinstance(edit, dict) and all(isinstance(edit.get(k), str) for k in (keys.old, keys.new))
            ):
                return (FileWrite(path),)
            everywhere = bool(keys.everywhere and edit.get(keys.everywhere))
            replacements.append(Replacement(edit[keys.old], edit[keys.new], everywhere))
        return (FileWrite(path, replacements=tuple(replacements)),)

    def render(self, event: Event, verdict: Verdict) -> dict[str, Any]:
        """The JSON answer. An empty one is not printed."""
        shapes, moment, verdict = self.answers, event.moment, self.sayable(event, verdict)
        if moment is Moment.BEFORE_TOOL:
            objection = {Decision.DENY: shapes.deny, Decision.ASK: shapes.ask}.get(verdict.decision)
        else:
            is_blocked = verdict.decision is Decision.DENY and moment in shapes.blocks_at
            objection = shapes.denial_at(moment) if is_blocked else None
        context = verdict.context if moment in shapes.context_at else ""
        if moment is Moment.AFTER_TOOL and verdict.decision is Decision.DENY and not objection:
            context = f"{verdict.reason}\n\n{context}".strip()
        answer: dict[str, Any] = {}
        for shape, text in (
            (objection, verdict.reason),
            (shapes.context, context),
            (shapes.notice, verdict.notice),
        ):
            if shape and text:
                filled(shape, text, self.event_name(moment, bool(event.tool and event.tool.failed)), answer)
        return answer

    def printed(self, answer: dict[str, Any]) -> str:
        return json.dumps(answer) if answer else ""

    def sayable(self, event: Event, verdict: Verdict) -> Verdict:
        """The nearest verdict that this harness can carry out."""
        decision, reason, at_a_call = verdict.decision, verdict.reason, event.moment is Moment.BEFORE_TOOL
        if at_a_call and decision is Decision.ASK and not self.answers.ask:
            note = f"This needs the user's approval, which a hook cannot ask for in {self.harness.title}."
            way_out = "If their yes does not lift it, they can do it themselves, or run `warden pause 10m`."
            decision, reason = Decision.DENY, f"{reason} {note} Ask them yourself. {way_out}"
        if at_a_call and event.moment not in self.answers.context_at:
            reason = f"{reason}\n\n{verdict.context}"
        reason = reason.strip() or "warden refused this."  # some harnesses ignore a denial without one
        mark = _ECHO_MARK if event.moment is Moment.STOP and self.harness.echoes_stop else ""
        return verdict._replace(decision=decision, reason=mark + reason)


def filled(shape: Json, text: str, event: str, answer: dict[str, Any] | None = None) -> dict[str, Any]:
    """The answer of this shape, or `answer` with that added."""
    answer = {} if answer is None else answer
    for key, value in shape.items():
        outer, _, inner = key.rpartition(".")
        holder = answer.setdefault(outer, {}) if outer else answer
        holder[inner] = text if value == TEXT else event if value == EVENT else value
    return answer


def optional_text(fields: Json, *names: str) -> str | None:
    """The first of these fields that holds text. An empty name stands for a field that a harness lacks."""
    return next(
        (value for name in names if name and (value := fields.get(name)) and isinstance(value, str)), None
    )


def required_text(fields: Json, name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str):
        raise InvalidPayload(f"has no text in {name}")
    return value


def object_in(fields: Json, name: str) -> dict[str, Any]:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}
