"""What is peculiar in Gemini CLI's payloads."""

import re
from typing import Any

from warden.harnesses.base_dialect import Dialect, Json, object_in, optional_text
from warden.harnesses.base_replay import Step
from warden.harnesses.gemini.descriptor import HARNESS
from warden.model.event import Speaker, ToolCall

_EXIT_CODE = re.compile(
    r"^Exit Code: -?[1-9]\d*\n(?:.*\n){0,2}Process Group PGID: \d+\s*(?:</\w+>\s*)?\Z", re.M
)
# What Gemini CLI puts around the user's words: hooks' context before, and the files that they name after.
_LEADING_CONTEXT = re.compile(r"\A<hook_context>.*?</hook_context>\s*", re.DOTALL)
_REFERENCED_FILES = "\n--- Content from referenced files ---"


class GeminiDialect(Dialect):
    mcp_name = "mcp_{}_{}"

    def prompt(self, payload: Json) -> str | None:
        prompt = super().prompt(payload)
        return prompt and _LEADING_CONTEXT.sub("", prompt).partition(_REFERENCED_FILES)[0]

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        mcp = object_in(payload, "mcp_context")
        return optional_text(mcp, "server_name"), optional_text(mcp, "tool_name")

    def tool_call(self, payload: Json) -> ToolCall:
        call, response = super().tool_call(payload), object_in(payload, "tool_response")
        if call.name == "read_many_files" and isinstance(many := call.arguments.get("include"), list):
            call = call._replace(reads=tuple(path for path in many if isinstance(path, str)))
        result = response.get("llmContent")
        exited = call.kind == "Bash" and _EXIT_CODE.search(str(result)[-500:])
        return call._replace(result=result, failed=bool(response.get("error") or exited))

    def payload(self, step: Step) -> dict[str, Any] | None:
        # Only a sub-agent's calls are reported, and they look like any other.
        sent = None if step.speaker is Speaker.SUBAGENT and not step.tool else super().payload(step)
        if sent and step.tool == "mcp":
            sent["mcp_context"] = dict(zip(("server_name", "tool_name"), step.mcp, strict=True))
        return sent

    def result_for(self, step: Step) -> dict[str, Any]:
        if step.tool == "shell":
            status = "Exit Code: 1\n" if step.failed else ""
            return {"tool_response": {"llmContent": f"Output: {step.output}\n{status}Process Group PGID: 48"}}
        error = {"error": {"message": step.output}} if step.failed else {}
        return {"tool_response": {"llmContent": step.output, **error}}


dialect = GeminiDialect(HARNESS)
