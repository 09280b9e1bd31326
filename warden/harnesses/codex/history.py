"""A Codex rollout, as hook calls."""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any

from warden.harnesses.history import Entry, History, Past
from warden.model.event import Moment

_SHELL_TOOLS = ("exec_command", "shell_command", "shell", "container.exec")
_UNHOOKED = ("write_stdin", "exec", "wait")  # `exec` runs a script, whose own calls come as items
_FAILED = re.compile(r'^(?:Process exited with code|Exit code:) (?!0$)|"exit_code": ?(?!0\b)\d', re.MULTILINE)
_PATCH_VERBS = {"add": "Add", "delete": "Delete", "update": "Update"}


class CodexHistory(History):
    harness = "codex"
    folders = ("sessions", "archived_sessions")

    def __init__(self) -> None:
        super().__init__()
        self._turn: str | None = None
        self._calls: dict[str, dict[str, Any]] = {}
        self._reply: str | None = None  # the agent's last message, until its turn has ended
        self._own_from = 0  # a sub-agent's rollout begins with a copy of its parent's

    def read(self, entry: Entry) -> Iterator[Past]:
        if entry.get("ordinal", self._own_from) < self._own_from:
            return
        given = entry["payload"]
        match entry["type"], given:
            case "session_meta", {"id": str(id)} if not self.conversation:  # a fork has its origin's too
                self.conversation, self.folder = id, given.get("cwd", "")
                self._own_from = given.get("subagent_history_start_ordinal") or 0
                match given.get("source"):
                    case {"subagent": {"thread_spawn": {"parent_thread_id": str(parent)}}}:
                        self.conversation, self.agent = given.get("session_id") or parent, {"agent_id": id}
                    case {"subagent": _}:
                        self.agent = {"agent_id": id}
            case "turn_context", {"cwd": str(folder)}:
                self.folder = folder
            case "compacted", _:
                yield self.past(Moment.SESSION_START, source="compact")
            case "event_msg", _:
                yield from self._event(given)
            case "response_item", _:
                yield from self._response(given)

    def end(self) -> Iterator[Past]:
        reply, self._reply = self._reply, None
        if reply and not self.agent:
            yield self.past(Moment.STOP, last_assistant_message=reply)

    def _event(self, event: Entry) -> Iterator[Past]:
        """What a person typed is here. The model's input has reminders and instructions mixed in."""
        match event:
            case {"type": "task_started"}:
                self._turn = event.get("turn_id")
            case {"type": "user_message", "message": str(text)}:
                yield from self._prompt(text)
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": list(parts)}}:
                yield from self._prompt("\n".join(part["text"] for part in parts if "text" in part))
            case {"type": "item_completed", "item": {"id": id} as item} if id not in self._calls:
                yield from self._scripted(item)
            case {"type": "agent_message", "message": str(text)}:
                self._reply = text
            case {"type": "task_complete"}:
                self._reply = event.get("last_agent_message") or self._reply
                yield from self.end()
            case {"type": "turn_aborted"}:
                self._reply = None

    def _prompt(self, text: str) -> Iterator[Past]:
        if not self._turn:  # an old rollout marks no turns
            yield from self.end()
        if text.strip() and not self.agent:
            yield self.past(Moment.PROMPT, prompt=text, turn_id=self._turn)

    def _response(self, item: Entry) -> Iterator[Past]:
        match item:
            case {"type": "function_call", "name": name} if name not in _UNHOOKED:
                space = item.get("namespace") or ""
                name = f"{space.removesuffix('__')}__{name}" if space.startswith("mcp__") else space + name
                yield self._before(item["call_id"], name, json.loads(item["arguments"]))
            case {"type": "custom_tool_call", "name": name} if name not in _UNHOOKED:
                yield self._before(item["call_id"], name, item["input"])
            case {"type": "local_shell_call", "action": action}:
                yield self._before(item["call_id"], "shell", action)
            case {
                "type": "function_call_output" | "custom_tool_call_output",
                "call_id": id,
                "output": output,
            }:
                yield self._after(id, output, isinstance(output, str) and bool(_FAILED.search(output)))

    def _scripted(self, item: Entry) -> Iterator[Past]:
        """A call that the model's script made."""
        match item:
            case {"type": "CommandExecution"} if item.get("source") != "user_shell":
                folder = str(item.get("cwd") or "").removeprefix("file://")
                yield self._before(item["id"], "shell", {"command": item["command"], "workdir": folder})
                yield self._after(item["id"], item.get("aggregated_output"), bool(item.get("exit_code")))
            case {"type": "FileChange", "changes": dict(changes)}:
                files = (f"*** {_PATCH_VERBS[how['type']]} File: {path}\n" for path, how in changes.items())
                yield self._before(
                    item["id"], "apply_patch", f"*** Begin Patch\n{''.join(files)}*** End Patch"
                )
                yield self._after(item["id"], item.get("stdout"), item.get("status") != "completed")
            case {"type": "McpToolCall", "server": server, "tool": tool}:
                yield self._before(item["id"], f"mcp__{server}__{tool}", item.get("arguments") or {})
                yield self._after(item["id"], item.get("result"), item.get("status") != "completed")

    def _before(self, id: str, name: str, given: Any) -> Past:
        call = {"tool_name": name, "tool_input": given, "tool_use_id": id}
        if name in _SHELL_TOOLS:
            command = given.get("cmd") or given["command"]
            if isinstance(command, list):
                command = command[2] if command[1:2] in (["-c"], ["-lc"]) else shlex.join(command)
            call |= {"tool_name": "Bash", "tool_input": {"command": command}}
            if folder := given.get("workdir"):
                call["cwd"] = folder if folder.startswith("/") else f"{self.folder}/{folder}"
        elif name == "apply_patch":
            call["tool_input"] = {"command": given["input"] if isinstance(given, dict) else given}
        self._calls[id], self._reply = call, None
        return self.past(Moment.BEFORE_TOOL, **call)

    def _after(self, id: str, output: Any, failed: bool) -> Past:
        call, self._calls[id] = self._calls[id], {}  # its item may still come, even in a later turn
        return self.past(Moment.AFTER_TOOL, failed=failed, tool_response=output, **call)


HISTORY = CodexHistory
