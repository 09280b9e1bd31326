"""What is peculiar in Codex's payloads."""

import re
from typing import Any

from warden.harnesses.base_dialect import Dialect, Json, object_in
from warden.harnesses.base_replay import Step
from warden.harnesses.codex.descriptor import HARNESS
from warden.model.event import Event, Moment, ToolCall

_FAILED_PATCH = re.compile(r"Exit code: (?!0\b)")


class CodexDialect(Dialect):
    def parse(self, moment: Moment, payload: Json) -> Event:
        event = super().parse(moment, payload)
        # There `cwd` is the model's `workdir`, if it named one, and the payload does not say whether it did.
        return (
            event._replace(own_folder="")
            if event.tool and event.tool.kind in ("Bash", "Write", "Edit")
            else event
        )

    def tool_call(self, payload: Json) -> ToolCall:
        if not isinstance(given := payload.get("tool_input"), dict):  # some tools take free text
            payload = {**payload, "tool_input": {"input": given}}
        call = super().tool_call(payload)
        if call.name != "apply_patch":  # a patch that is sent through the shell comes again, as this tool
            return call._replace(failed=object_in(payload, "tool_response").get("isError") is True)
        kind = "Write" if all(write.content is not None for write in call.writes) else "Edit"
        return call._replace(kind=kind, failed=bool(_FAILED_PATCH.match(str(call.result))))

    def payload(self, step: Step) -> dict[str, Any] | None:
        # Codex reports no command's exit status.
        return None if step.failed and step.tool != "mcp" else super().payload(step)

    def call_for(self, step: Step) -> tuple[str, dict[str, Any]]:
        patch = f"*** Begin Patch\n*** Add File: {step.subject}\n+\n*** End Patch"
        return ("apply_patch", {"command": patch}) if step.tool == "write" else super().call_for(step)

    def result_for(self, step: Step) -> dict[str, Any]:
        response = {"content": [{"type": "text", "text": step.output}], "isError": step.failed}
        return {"tool_response": response if step.tool == "mcp" else step.output}


dialect = CodexDialect(HARNESS)
