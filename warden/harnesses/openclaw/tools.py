"""OpenClaw's tools, in warden's terms."""

import re
import shlex
from typing import Any
from urllib.parse import unquote, urlsplit

from standing_orders.document import lookup
from warden.harnesses import patches
from warden.harnesses.base_dialect import InvalidPayload, optional_text, required_text
from warden.model.event import FileWrite, Replacement, ToolCall

_KINDS = {
    "exec": "Bash",
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "grep": "Grep",
    "find": "Glob",
    "ls": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "sessions_spawn": "Agent",
}
_PATH_KEYS = ("path", "file_path", "filePath")
_TYPING = ("write", "paste", "send-keys")
_FAILURES = ("blocked", "error", "failed")
# Some models leak the end of their own markup into a path, and OpenClaw takes it off.
_STRAY_MARKUP = re.compile(r"</arg_value>>+$")


def call(event: dict[str, Any], home: str) -> ToolCall:
    name, arguments = required_text(event, "toolName"), event.get("params")
    if not isinstance(arguments, dict):
        raise InvalidPayload("has no object in params")
    # Code Mode's tool is named `exec` too, but runs JavaScript. The tools that it calls come here singly.
    kind = None if event.get("toolKind") == "code_mode_exec" else _KINDS.get(name)
    server, _, tool = name.partition("__")
    result, given = event.get("result"), optional_text(arguments, *_PATH_KEYS)
    writes = _writes(name, arguments, given) if kind in ("Write", "Edit") else ()
    return ToolCall(
        name=name,
        arguments=arguments,
        id=optional_text(event, "toolCallId"),
        kind=f"mcp__{name}" if tool else kind,
        reads=(path(given, home),) if given and kind in ("Read", "Grep", "Glob") else (),
        command=required_text(arguments, "command") if kind == "Bash" else _as_command(name, arguments),
        writes=tuple(write._replace(path=path(write.path, home)) for write in writes),
        mcp_server=server if tool else None,
        mcp_tool=tool or None,
        result=event.get("error") if result is None else _output(result) if kind == "Bash" else result,
        failed=bool(event.get("error") or lookup(result, ["details", "exitCode"]))
        or lookup(result, ["details", "status"]) in _FAILURES,
    )


def path(given: str, home: str) -> str:
    """The file that OpenClaw takes this for."""
    given = _STRAY_MARKUP.sub("", given).removeprefix("@")
    if given.startswith("file://"):
        return unquote(urlsplit(given).path)
    return home + given[1:] if given == "~" or given.startswith("~/") else given


def _output(result: Any) -> Any:
    """What a command printed, as the other harnesses give it."""
    match result:
        case {"content": [{"type": "text", "text": str(text)}]}:
            return text
    return result


def _as_command(name: str, arguments: dict[str, Any]) -> str | None:
    """The shell command that another tool's call amounts to."""
    action, plugin = optional_text(arguments, "action"), optional_text(arguments, "pluginId")
    if name == "terminal" or (name == "process" and action in _TYPING):  # into what may be a shell
        return (optional_text(arguments, "data", "text", "literal") or "").replace("\r", "\n") or None
    if name == "plugins" and action and plugin:
        return shlex.join(["openclaw", "plugins", action, plugin])
    return None


def _writes(name: str, arguments: dict[str, Any], given: str | None) -> tuple[FileWrite, ...]:
    if name == "apply_patch":
        return patches.writes(required_text(arguments, "input"))
    if given is None:
        raise InvalidPayload("names no file in params")
    content, edits = arguments.get("content"), arguments.get("edits", [])
    if name == "write":
        return (FileWrite(given, content if isinstance(content, str) else None),)
    replacements = []
    # One edit may also stand beside the list, or in its place.
    beside = [arguments] if "oldText" in arguments else []
    for edit in [*edits, *beside] if isinstance(edits, list) else ():
        match edit:
            case {"oldText": str(old), "newText": str(new)}:
                replacements.append(Replacement(old, new))
            case _:
                return (FileWrite(given),)
    return (FileWrite(given, replacements=tuple(replacements)),)
