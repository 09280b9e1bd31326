"""What a guard reads: Claude Code's payload, whichever harness called."""

import functools
import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from warden.guards.manifest import Guard
from warden.harnesses.claude.descriptor import FORMER_NAMES
from warden.harnesses.claude.descriptor import HARNESS as CLAUDE
from warden.model.event import Event, FileWrite, Moment, Replacement, ToolCall

_ToolUse = tuple[str, dict[str, Any]]


class _Payload(NamedTuple):
    data: bytes
    tool_names: tuple[str, ...] = ()  # Claude Code's, and the harness's own


class Call:
    """An event in Claude Code's words. `original` is the payload that the harness sent.

    `started` has the shell texts that the call has warden run, each with its folder.
    """

    def __init__(self, event: Event, original: bytes, started: Sequence[tuple[str, str]] = ()) -> None:
        self.event, self._original, self._started = event, original, started

    def payloads_for(self, guard: Guard) -> list[bytes]:
        """Several where Claude Code would have made several calls, as for a patch."""
        # Claude Code does not show a failed call to a PostToolUse hook, so no script expects one.
        if self.event.moment not in guard.events or (self.event.tool and self.event.tool.failed):
            return []
        due = (each.data for each in self._payloads if not each.tool_names or guard.covers(*each.tool_names))
        return list(dict.fromkeys(due))

    @functools.cached_property
    def project(self) -> str:
        """Where the session began. The event's folder follows a `cd`, or a call's own working folder."""
        start = self.event.project or self.event.folder
        # Claude Code names the transcript's folder for the project.
        named = os.path.basename(os.path.dirname(self.event.transcript or ""))
        above = start[: len(named)]
        is_above = start.startswith(f"{above}/") and re.sub(r"[^A-Za-z0-9]", "-", above) == named
        return above if named and is_above else start

    @functools.cached_property
    def _payloads(self) -> list[_Payload]:
        return [*self._own_payloads(), *(self._as_bash(*each) for each in self._started)]

    def _as_bash(self, text: str, folder: str) -> _Payload:
        event = self.event
        use = {"tool_name": "Bash", "tool_input": {"command": text}, "tool_use_id": event.id}
        names = ("Bash", event.tool.name) if event.tool else ("Bash",)
        return _Payload(encoded(_common_fields(event) | use | {"cwd": folder}), names)

    def _own_payloads(self) -> list[_Payload]:
        event, tool = self.event, self.event.tool
        if event.harness == CLAUDE.name and not event.borrower:
            return list(self._as_claude_sends(tool)) if tool else [_Payload(self._original)]
        fields = _common_fields(event)
        if tool is None:
            return [_Payload(encoded(fields | _moment_fields(event)))]
        fields["tool_use_id"] = tool.id or event.id
        if event.moment is Moment.AFTER_TOOL:
            fields["tool_response"] = _response(tool)
        own = (tool.name, f"mcp__{tool.mcp_server}__{tool.mcp_tool}") if tool.mcp_tool else (tool.name,)
        return [
            _Payload(encoded(fields | {"tool_name": name, "tool_input": given}), (*_names(name), *own))
            for name, given in _tool_uses(tool, event.folder)
        ]

    def _as_claude_sends(self, tool: ToolCall) -> Iterator[_Payload]:
        yield _Payload(self._original, _names(tool.name))
        if tool.name == "Monitor" and tool.command is not None:
            # Hooks that match Bash get it as a call of Bash, so their scripts know no other name for it.
            as_bash = {"tool_name": "Bash", "tool_input": {"command": tool.command}}
            yield _Payload(encoded(json.loads(self._original) | as_bash), ("Bash",))


def _names(tool: str) -> tuple[str, ...]:
    return (tool, *FORMER_NAMES.get(tool, ()))


def encoded(fields: dict[str, Any]) -> bytes:
    """As Claude Code writes it, with no spaces and no escaped accents: scripts match on the raw text."""
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=False).encode(errors="backslashreplace")


def _common_fields(event: Event) -> dict[str, Any]:
    agent = {"agent_id": event.agent_id, "agent_type": event.agent_name}
    return {
        "session_id": event.conversation,
        "transcript_path": event.transcript or os.devnull,
        "cwd": event.folder,
        "permission_mode": "default",
        "hook_event_name": CLAUDE.events[event.moment],
        **{key: value for key, value in agent.items() if value},
    }


def _moment_fields(event: Event) -> dict[str, Any]:
    match event.moment:
        case Moment.PROMPT:
            return {"prompt": event.prompt or ""}
        case Moment.SESSION_START:
            return {"source": event.start_reason or "startup"}
        case Moment.STOP:
            return {"stop_hook_active": event.stopped_before, "last_assistant_message": event.reply or ""}
    return {}


def _tool_uses(tool: ToolCall, folder: str) -> list[_ToolUse]:
    name, arguments = tool.kind or tool.name, dict(tool.arguments)
    uses: list[_ToolUse] = [] if tool.command is None else [("Bash", {"command": tool.command})]
    uses += [use for write in tool.writes for use in _write_uses(write, _in_full(folder, write.path))]
    key = "file_path" if name == "Read" else "path"
    uses += [(name, arguments | {key: _in_full(folder, path)}) for path in tool.reads]
    if name == "WebFetch" and isinstance(urls := arguments.get("urls"), list):
        uses += [(name, arguments | {"url": url}) for url in urls]
    return uses or [(name, arguments)]


def _write_uses(write: FileWrite, path: str) -> Iterator[_ToolUse]:
    if write.content is not None:
        yield "Write", {"file_path": path, "content": write.content}
        return
    for each in write.replacements or [Replacement("", "")]:
        texts = {"old_string": each.old, "new_string": each.new}
        yield "Edit", {"file_path": path, **texts, "replace_all": each.everywhere}


def _response(tool: ToolCall) -> Any:
    if tool.command is not None and isinstance(tool.result, str):
        return {"stdout": tool.result, "stderr": "", "interrupted": False}
    return {} if tool.result is None else tool.result


def _in_full(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))
