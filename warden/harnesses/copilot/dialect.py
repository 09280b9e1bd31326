"""What is peculiar in Copilot CLI's payloads and answers."""

import json
import os
import re
from typing import Any

from warden.harnesses import apply_patch
from warden.harnesses.base_dialect import Dialect, Json, object_in, optional_text
from warden.harnesses.base_replay import Step
from warden.harnesses.copilot.descriptor import HARNESS
from warden.harnesses.copilot.last_message import last_message, last_stop_reason
from warden.model.event import Event, FileWrite, Moment, ToolCall, texts_in

_EXIT_CODE = re.compile(r"with exit code -?[1-9]\d*>\s*\Z")
_ANSWER = re.compile(r"User (?:selected|responded):\s*(.*)", re.DOTALL)


class CopilotDialect(Dialect):
    mcp_name = "{}-{}"

    def parse(self, moment: Moment, payload: Json) -> Event:
        event = super().parse(moment, payload)
        if moment is Moment.STOP and event.transcript and not event.agent_id:
            return event._replace(reply=last_message(event.transcript, str(payload.get("timestamp"))))
        return event._replace(may_be_echo=True)

    def is_stop_reason(self, event: Event, homes: list[str]) -> bool:
        files = (os.path.join(home, "session-state", event.conversation, "events.jsonl") for home in homes)
        return bool(event.prompt) and (event.prompt or "").strip() in map(last_stop_reason, files)

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        """A hyphen joins the two, and either may have more. A tool's name with underscores has none."""
        server, _, tool = name.rpartition("-") if "_" in name.rpartition("-")[2] else name.partition("-")
        return (server, tool) if server and tool else (None, None)

    def tool_call(self, payload: Json) -> ToolCall:
        if isinstance(patch := payload.get("tool_input"), str):
            payload = {**payload, "tool_input": {"input": patch}}
        call = super().tool_call(payload)
        if call.kind in ("Grep", "Glob"):
            call = call._replace(reads=(*call.reads, *texts_in(call.arguments.get("paths"))))
        result = object_in(payload, "tool_result").get("text_result_for_llm", call.result)
        if call.name == HARNESS.question_tool and (said := _ANSWER.match(str(result))):
            question = optional_text(call.arguments, "question", "message") or ""
            result = {"answers": {question: said[1]}}
        exited = call.kind == "Bash" and _EXIT_CODE.search(str(result)[-100:])
        return call._replace(result=result, failed=call.failed or bool(exited))

    def command(self, call: ToolCall) -> str | None:
        return optional_text(call.arguments, "input") if call.name == "write_bash" else super().command(call)

    def writes(self, call: ToolCall, path: str | None) -> tuple[FileWrite, ...]:
        patch = None if path else optional_text(call.arguments, "input", "patch")
        return apply_patch.writes(patch) if patch else super().writes(call, path)

    def printed(self, answer: dict[str, Any]) -> str:
        """Copilot shows the user only a line of progress, which it takes out before it reads the answer."""
        line = {"type": "progress", "message": answer.get("systemMessage")}
        return f"{json.dumps(line)}\n" * bool(line["message"]) + super().printed(answer)

    def result_for(self, step: Step) -> dict[str, Any]:
        status = f"\n<shellId: 0 completed with exit code {int(step.failed)}>" * (step.tool == "shell")
        result = {"tool_result": {"text_result_for_llm": step.output + status}}
        return super().result_for(step) if step.failed else result


dialect = CopilotDialect(HARNESS)
