"""Codex's hook payloads and answers. It runs the tool if an answer has anything that it does not expect."""

import re
from typing import Any

from warden.harnesses import hook_protocol, patches
from warden.harnesses.base_dialect import optional_text, required_text
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import Decision, Verdict

SHOWS_NOTICES = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.STOP)

shell_call = hook_protocol.shell_call
denial = hook_protocol.denial

_TWINS = {"Bash": "Bash", "view_image": "Read", "web_search": "WebSearch", "spawn_agent": "Agent"}
_IN_A_WORKDIR = ("Bash", "apply_patch")
_FAILED_PATCH = re.compile(r"Exit code: (?!0\b)")


def parse(moment: Moment, payload: dict[str, Any]) -> Event:
    tool = _tool_call(payload) if moment in hook_protocol.TOOL_MOMENTS else None
    event = hook_protocol.event_from("codex", moment, payload, tool)
    # There `cwd` is the model's `workdir`, if it named one, and the payload does not say whether it did.
    return event._replace(own_folder="") if tool and tool.name in _IN_A_WORKDIR else event


def render(event: Event, verdict: Verdict) -> dict[str, Any]:
    if event.moment is Moment.BEFORE_TOOL:
        verdict = hook_protocol.without_asking(verdict, "Codex")
    if event.moment in (Moment.SESSION_START, Moment.SUBAGENT_START):  # these answers have no decision
        verdict = verdict._replace(decision=Decision.ABSTAIN)
    # A denial without a reason does not count.
    verdict = verdict._replace(reason=verdict.reason.strip() or "warden refused this.")
    return hook_protocol.answer_for(event.moment, hook_protocol.EVENT_NAMES[event.moment], verdict)


def _tool_call(payload: dict[str, Any]) -> ToolCall:
    name, given = required_text(payload, "tool_name"), payload.get("tool_input")
    arguments = given if isinstance(given, dict) else {"input": given}  # some tools take free text
    server, tool = hook_protocol.mcp_names(name)
    result = payload.get("tool_response")
    call = ToolCall(
        name=name,
        arguments=arguments,
        id=optional_text(payload, "tool_use_id"),
        kind=name if tool else _TWINS.get(name),
        mcp_server=server,
        mcp_tool=tool,
        result=result,
        failed=isinstance(result, dict) and result.get("isError") is True,
    )
    if name == "Bash":  # a patch that is sent through the shell comes again, as a call of its own
        return call._replace(command=required_text(arguments, "command"))
    if name == "apply_patch":
        writes = patches.writes(required_text(arguments, "command"))
        kind = "Write" if all(write.content is not None for write in writes) else "Edit"
        failed = isinstance(result, str) and bool(_FAILED_PATCH.match(result))
        return call._replace(kind=kind, writes=writes, failed=failed)
    if name == "view_image" and (path := optional_text(arguments, "path")):
        return call._replace(reads=(path,))
    return call
