"""Codex's side of a hook call: Claude Code's, but for its tools."""

from typing import Any

from warden.harnesses.base_replay import Step
from warden.harnesses.claude import replay as claude
from warden.model.event import Moment

heard = claude.heard


def payload(step: Step) -> dict[str, Any] | None:
    fields = claude.payload(step)
    if fields is None or (step.failed and step.tool != "mcp"):  # Codex reports no command's exit status
        return None
    if step.tool == "read":
        fields |= {"tool_name": "view_image", "tool_input": {"path": step.subject}}
    elif step.tool == "write":
        patch = f"*** Begin Patch\n*** Add File: {step.subject}\n+\n*** End Patch"
        fields |= {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    elif step.tool == "mcp" and step.moment is Moment.AFTER_TOOL:
        response = {"content": [{"type": "text", "text": step.output}], "isError": step.failed}
        fields.pop("error", None)
        fields |= {"hook_event_name": "PostToolUse", "tool_response": response}
    return fields
