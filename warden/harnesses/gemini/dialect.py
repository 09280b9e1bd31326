"""Gemini CLI's hook payloads and answers. They name no turn, no call and no sub-agent."""

import os
import re
from typing import Any

from warden.harnesses import hook_protocol
from warden.harnesses.base_dialect import optional_text, required_text
from warden.model.event import Event, FileWrite, Moment, Replacement, ToolCall
from warden.model.verdict import Decision, Verdict

EVENT_NAMES = {
    Moment.SESSION_START: "SessionStart",
    Moment.PROMPT: "BeforeAgent",
    Moment.BEFORE_TOOL: "BeforeTool",
    Moment.AFTER_TOOL: "AfterTool",
    Moment.STOP: "AfterAgent",
}

SHOWS_NOTICES = (Moment.SESSION_START, Moment.PROMPT, Moment.BEFORE_TOOL, Moment.STOP)

_SHELL = "run_shell_command"
_TWINS = {
    _SHELL: "Bash",
    "write_file": "Write",
    "replace": "Edit",
    **dict.fromkeys(("read_file", "read_many_files"), "Read"),
    **dict.fromkeys(("grep_search", "search_file_content"), "Grep"),
    **dict.fromkeys(("glob", "list_directory"), "Glob"),
    "web_fetch": "WebFetch",
    "google_web_search": "WebSearch",
    "invoke_agent": "Agent",
}
_TAKES_CONTEXT = (Moment.SESSION_START, Moment.PROMPT, Moment.AFTER_TOOL)
_EXIT_CODE = re.compile(
    r"^Exit Code: -?[1-9]\d*\n(?:.*\n){0,2}Process Group PGID: \d+\s*(?:</\w+>\s*)?\Z", re.M
)
# What Gemini CLI puts around the user's words: hooks' context before, and the files that they name after.
_LEADING_CONTEXT = re.compile(r"\A<hook_context>.*?</hook_context>\s*", re.DOTALL)
_REFERENCED_FILES = "\n--- Content from referenced files ---"


def parse(moment: Moment, payload: dict[str, Any]) -> Event:
    tool = _tool_call(payload) if moment in hook_protocol.TOOL_MOMENTS else None
    event = hook_protocol.event_from("gemini", moment, payload, tool)
    below = optional_text(tool.arguments, "dir_path") if tool and tool.name == _SHELL else None
    event = event._replace(
        folder=os.path.normpath(os.path.join(event.folder, below)) if below else event.folder,
        own_folder=event.folder,
        prompt=event.prompt and _LEADING_CONTEXT.sub("", event.prompt).partition(_REFERENCED_FILES)[0],
        reply=optional_text(payload, "prompt_response"),
    )
    return hook_protocol.with_echo_noticed(event)


def render(event: Event, verdict: Verdict) -> dict[str, Any]:
    if event.moment is Moment.BEFORE_TOOL:
        # A question ends a headless run without a word, and the payload does not say which kind this is.
        verdict = hook_protocol.without_asking(verdict, "Gemini CLI")
    verdict = hook_protocol.marked_for_echo(event.moment, verdict)
    answer: dict[str, Any] = {}
    if verdict.decision is Decision.DENY:
        unheard = verdict.context if event.moment is Moment.BEFORE_TOOL else ""
        answer = {"decision": "deny", "reason": f"{verdict.reason}\n\n{unheard}".strip()}
    if verdict.context and event.moment in _TAKES_CONTEXT:
        name = EVENT_NAMES[event.moment]
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": verdict.context}
    if verdict.notice:
        answer["systemMessage"] = verdict.notice
    return answer


def shell_call(command: str, conversation: str, folder: str) -> dict[str, Any]:
    call = hook_protocol.shell_call(command, conversation, folder)
    return call | {"hook_event_name": EVENT_NAMES[Moment.BEFORE_TOOL], "tool_name": _SHELL}


def denial(answer: dict[str, Any]) -> str | None:
    return str(answer.get("reason", "")) if answer.get("decision") in ("deny", "block") else None


def _tool_call(payload: dict[str, Any]) -> ToolCall:
    name, arguments = required_text(payload, "tool_name"), hook_protocol.tool_input(payload)
    mcp, response = (
        each if isinstance(each, dict) else {} for each in map(payload.get, ("mcp_context", "tool_response"))
    )
    server, tool = optional_text(mcp, "server_name"), optional_text(mcp, "tool_name")
    kind = f"mcp__{server}__{tool}" if server and tool else _TWINS.get(name)
    result = response.get("llmContent")
    return ToolCall(
        name=name,
        arguments=arguments,
        kind=kind,
        reads=_reads(name, arguments) if kind in ("Read", "Grep", "Glob") else (),
        command=required_text(arguments, "command") if kind == "Bash" else None,
        writes=(_write(kind, arguments),) if kind in ("Write", "Edit") else (),
        mcp_server=server,
        mcp_tool=tool,
        result=result,
        failed=bool(response.get("error"))
        or (kind == "Bash" and bool(_EXIT_CODE.search(str(result)[-500:]))),
    )


def _reads(name: str, arguments: dict[str, Any]) -> tuple[str, ...]:
    many = arguments.get("include") if name == "read_many_files" else None
    given = many if isinstance(many, list) else [optional_text(arguments, "file_path", "dir_path")]
    return tuple(path for path in given if isinstance(path, str))


def _write(kind: str | None, arguments: dict[str, Any]) -> FileWrite:
    path = required_text(arguments, "file_path")
    match kind, arguments:
        case "Write", {"content": str(content)}:
            return FileWrite(path, content=content)
        case "Edit", {"old_string": str(old), "new_string": str(new)}:
            return FileWrite(
                path, replacements=(Replacement(old, new, bool(arguments.get("allow_multiple"))),)
            )
    return FileWrite(path)
