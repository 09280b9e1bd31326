"""The commands in a Codex rollout. Only it has their exit status, and what was typed into an open shell."""

import contextlib
import json
import re
from typing import Any

from warden.harnesses.transcripts import UNEXPECTED_SHAPE, entries_since
from warden.model.event import ToolCall

_SHELL = re.compile(r"(?:\S*/)?(?:ba|z|da|k|fi)?sh(?: -\S+)*")
_SESSION = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_NOT_RUN = re.compile(r"^Process exited with code (?!0$)|not found\s*$", re.MULTILINE)


def calls_since(file: str, offset: int, began: float) -> list[ToolCall]:
    given: dict[str, dict[str, Any]] = {}  # each call's arguments
    shells: set[int] = set()
    calls = []
    for entry in entries_since(file, offset, began):
        with contextlib.suppress(*UNEXPECTED_SHAPE):
            match entry["payload"]:
                case {"item": {"type": "CommandExecution", "exit_code": int(status)} as item}:
                    output = item.get("aggregated_output")
                    calls.append(_call(item["id"], item["command"][-1], output, failed=status != 0))
                case {"type": "function_call", "call_id": id, "arguments": arguments}:
                    given[id] = json.loads(arguments)
                case {"type": "function_call_output", "call_id": id, "output": str(output)}:
                    if _SHELL.fullmatch(given[id].get("cmd", "")) and (session := _SESSION.search(output)):
                        shells.add(int(session[1]))
                    elif given[id].get("session_id") in shells:
                        calls.append(
                            _call(id, given[id]["chars"], output, failed=bool(_NOT_RUN.search(output)))
                        )
    return calls


def _call(id: str, command: str, output: str | None, *, failed: bool) -> ToolCall:
    return ToolCall("Bash", {"command": command}, id, "Bash", command=command, result=output, failed=failed)
