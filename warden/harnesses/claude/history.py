"""A Claude Code transcript, as hook calls."""

import re
from collections.abc import Iterator
from typing import Any

from warden.harnesses.history import Entry, History, Past
from warden.model.event import Moment

# What Claude Code writes in the user's name, and shows to no hook. A command that only it handles, such as
# /model, begins with its name. One that goes to the model begins with its message.
_NOT_A_PROMPT = re.compile(
    r"<(?:command-name|local-command-\w+|bash-\w+|ide_\w+|system-reminder|teammate-message|user-prompt-submit-hook)\b"
    r"|\[Request interrupted by user"
    r"|This session is being continued from a previous conversation"
)
_COMMAND = re.compile(r"<command-name>([^<]*)</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.S)
_APPROVED_PLAN = "Implement the following plan:\n"  # begins the conversation that carries a plan out


class ClaudeHistory(History):
    harness = "claude"
    folders = ("projects",)

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, dict[str, Any]] = {}  # those that have no result yet
        self._stop: Past | None = None  # due unless the agent goes on

    def read(self, entry: Entry) -> Iterator[Past]:
        self.folder = entry.get("cwd") or self.folder
        if entry["type"] in ("user", "assistant") and "message" in entry:
            self.conversation = self.conversation or str(entry.get("sessionId") or "unknown")
        self.agent = {"agent_id": str(entry.get("agentId", "unknown"))} if entry.get("isSidechain") else {}
        match entry:
            case {"type": "assistant", "message": {"content": content}} if not entry.get("isApiErrorMessage"):
                yield from self._said(_blocks(content))
            case {"type": "user", "message": {"content": content}}:
                yield from self._heard(_blocks(content), entry)
            case {
                "attachment": {"type": "queued_command", "prompt": content}
            }:  # typed while the agent worked
                yield from self._prompt(_blocks(content), entry["attachment"] | {"uuid": entry.get("uuid")})
            case {"type": "system", "subtype": "stop_hook_summary" | "turn_duration"}:
                yield from self.end()
            case {"type": "system", "subtype": "compact_boundary"}:
                yield self.past(Moment.SESSION_START, source="compact")

    def end(self) -> Iterator[Past]:
        if stop := self._stop:
            self._stop = None
            yield stop

    def _said(self, blocks: list[Entry]) -> Iterator[Past]:
        for block in blocks:
            if block["type"] == "tool_use":
                call = {"tool_name": block["name"], "tool_input": block["input"], "tool_use_id": block["id"]}
                self._calls[block["id"]], self._stop = call, None
                yield self.past(Moment.BEFORE_TOOL, **call)
            elif block["type"] == "text" and block["text"].strip() and not self.agent:
                self._stop = self.past(Moment.STOP, last_assistant_message=block["text"])

    def _heard(self, blocks: list[Entry], entry: Entry) -> Iterator[Past]:
        results = [block for block in blocks if block["type"] == "tool_result"]
        for result in results:
            if call := self._calls.pop(result["tool_use_id"], None):
                if result.get("is_error"):
                    yield self.past(Moment.AFTER_TOOL, failed=True, error=result.get("content"), **call)
                else:
                    response = entry.get("toolUseResult", result.get("content"))
                    yield self.past(Moment.AFTER_TOOL, tool_response=response, **call)
        if not results:
            yield from self._prompt(blocks, entry)

    def _prompt(self, blocks: list[Entry], entry: Entry) -> Iterator[Past]:
        if self.agent or entry.get("isMeta") or entry.get("isCompactSummary"):
            return
        texts = [block["text"].strip() for block in blocks if block["type"] == "text"]
        if any(text.startswith("[Request interrupted") for text in texts):
            self._stop = None  # no stop hook runs then
        yield from self.end()
        prompt = "\n".join(text for text in texts if not _NOT_A_PROMPT.match(text))
        if prompt.startswith("<command-message>") and (command := _COMMAND.search(prompt)):
            prompt = f"{command[1]} {command[2] or ''}".strip()
        if prompt and not (entry.get("planContent") or prompt.startswith(_APPROVED_PLAN)):
            yield self.past(Moment.PROMPT, prompt=prompt, prompt_id=entry.get("uuid"))


def _blocks(content: Any) -> list[Entry]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


HISTORY = ClaudeHistory
