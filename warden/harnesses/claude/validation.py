"""Why Claude Code would reject a whole settings file, and with it every good hook in that file."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from standing_orders.document import show_path
from warden.harnesses import versions
from warden.harnesses.claude import shapes
from warden.harnesses.claude.known_keys import SETTINGS
from warden.harnesses.claude.shapes import BOOLEAN, OBJECT, STRING, STRINGS, JsonPath, one_of, record

TESTED = (2, 1, 358)

# Claude Code does not read a larger settings file.
MAX_BYTES = 2 * 2**20

# A bad entry under one of these rejects the file. Under another event only that entry is dropped...
_BLOCKING_EVENTS = frozenset({"PreToolUse", "PermissionRequest", "PreSkillShellCommand"})
# ...except up to this version, the newest that was seen to reject it under any event.
_STRICT_UNTIL = (2, 1, 240)
_NEWER_EVENTS = {"Interrupt", "PreModelSwitch", "PostModelSwitch", "PreSkillShellCommand"}
EVENTS = {
    *_BLOCKING_EVENTS,
    *_NEWER_EVENTS,
    *("PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionDenied", "Notification"),
    *("UserPromptSubmit", "UserPromptExpansion", "SessionStart", "SessionEnd", "Setup"),
    *("Stop", "StopFailure", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact"),
    *("TeammateIdle", "TaskCreated", "TaskCompleted"),
    *("Elicitation", "ElicitationResult", "ConfigChange", "WorktreeCreate", "WorktreeRemove"),
    *("InstructionsLoaded", "CwdChanged", "FileChanged", "DirectoryAdded", "MessageDisplay"),
}
# Not searched for stray hooks: the user names the keys inside these, or a bad item is simply dropped.
_NOT_SEARCHED = {
    *("env", "mcpServers", "managedMcpServers", "lspServers", "pluginConfigs", "enabledPlugins"),
    *("extraKnownMarketplaces", "skillOverrides", "modelSettings", "allow", "deny", "ask"),
}
# How many levels below a key Claude Code looks for hooks that were put in the wrong place.
_STRAY_DEPTH = 3


def _is_url(found: Any) -> bool:
    if not isinstance(found, str):
        return False
    try:
        parts = urlsplit(found.strip())
        parts.port  # noqa: B018  (raises if it is not a number)
    except ValueError:
        return False
    return bool(parts.scheme and (parts.netloc or parts.path))


_ANY_HANDLER = {
    "if statusMessage": STRING,
    "once": BOOLEAN,
    "timeout": shapes.number("a number above 0", lambda seconds: seconds > 0),
}
_ON_FAILURE = one_of("continue", "block")
_HANDLERS = {
    "command": record(
        {
            **_ANY_HANDLER,
            "command": STRING,
            "args": STRINGS,
            "shell": one_of("bash", "powershell"),
            "onFailure": _ON_FAILURE,
            "async asyncRewake holdsTools": BOOLEAN,
            "rewakeMessage rewakeSummary": shapes.value(
                "a string that is not empty", lambda found: isinstance(found, str) and found
            ),
        },
        required="command",
    ),
    "http": record(
        {
            **_ANY_HANDLER,
            "url": shapes.value("a URL", _is_url),
            "onFailure": _ON_FAILURE,
            "headers": shapes.map_of(STRING),
            "allowedEnvVars": STRINGS,
        },
        required="url",
    ),
    "prompt": record({**_ANY_HANDLER, "prompt model": STRING, "continueOnBlock": BOOLEAN}, required="prompt"),
    "agent": record({**_ANY_HANDLER, "prompt model": STRING}, required="prompt"),
    "mcp_tool": record({**_ANY_HANDLER, "server tool": STRING, "input": OBJECT}, required="server tool"),
}
_TYPED = record({"type": one_of(*_HANDLERS)}, required="type")


def _handler(found: Any, path: JsonPath) -> Iterator[str]:
    untyped = list(_TYPED(found, path))
    yield from untyped or _HANDLERS[found["type"]](found, path)


_GROUPS = shapes.list_of(record({"matcher": STRING, "hooks": shapes.list_of(_handler)}, required="hooks"))


def rejections(settings: dict[str, Any], version: tuple[int, ...] | None = None) -> list[str]:
    """Each names the JSON path of a bad value. A later or unknown version is judged as the tested one."""
    reasons = list(SETTINGS(settings, ()))
    if version is not None and version <= _STRICT_UNTIL:
        return [*reasons, *_strict_hooks_block(settings.get("hooks"))]
    return [*reasons, *_hooks_block(settings.get("hooks")), *map(_misplaced, _outside_the_block(settings))]


def certain_rejections(settings: dict[str, Any], version: tuple[int, ...] | None = None) -> list[str]:
    return versions.certain(rejections(settings, version), version, TESTED)


def entry_rejections(group: Mapping[str, Any], handler: dict[str, Any]) -> list[str]:
    """Why one entry is dropped, whether or not its file goes with it."""
    return [*STRING(group.get("matcher", ""), ("matcher",)), *_handler(handler, ())]


def _strict_hooks_block(hooks: Any) -> Iterator[str]:
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        if event in EVENTS - _NEWER_EVENTS and isinstance(groups, list):
            yield from _GROUPS(groups, ("hooks", event))


def _hooks_block(hooks: Any) -> Iterator[str]:
    if _is_group(hooks) or (isinstance(hooks, list) and any(isinstance(item, dict) for item in hooks)):
        yield "hooks must be an object whose keys are event names"
    elif isinstance(hooks, dict):
        for event, groups in hooks.items():
            path = ("hooks", event)
            if event in _BLOCKING_EVENTS and groups is not None:
                yield from _GROUPS(groups, path)
            if event in EVENTS and isinstance(groups, list):
                for index, group in enumerate(groups):
                    yield from map(_misplaced, _strays(group, (*path, index), groups_belong=True))
            else:
                belong = event in EVENTS or isinstance(groups, list)
                yield from map(_misplaced, _strays(groups, path, groups_belong=belong))


def _outside_the_block(settings: dict[str, Any]) -> Iterator[JsonPath]:
    """Such as a block that was parked under "_hooks": Claude Code will not go on without those guards."""
    for key, found in settings.items():
        if key in _BLOCKING_EVENTS and found not in (None, []):
            yield (key,)
        elif key != "hooks" and key not in _NOT_SEARCHED:
            yield from _strays(found, (key,), groups_belong=key in EVENTS, skipped=_NOT_SEARCHED)


def _strays(
    found: Any, path: JsonPath, groups_belong: bool, skipped: set[str] | None = None
) -> Iterator[JsonPath]:
    """Blocking events at or below `path`, and groups of hooks that stand under no event."""
    pending = [(found, path, groups_belong)]
    for node, where, belong in pending:
        children: list[tuple[Any, Any]] = list(enumerate(node)) if isinstance(node, list) else []
        if isinstance(node, dict):
            if events := [key for key in node if key in _BLOCKING_EVENTS and node[key] not in (None, [])]:
                yield from ((*where, event) for event in events)
            elif not belong and _is_group(node):
                yield where
            elif not (where[-2:-1] == ("hooks",) and isinstance(where[-1], int) and "type" in node):
                children = [(key, child) for key, child in node.items() if key not in (skipped or ())]
        if len(where) - len(path) < _STRAY_DEPTH:
            pending += [(child, (*where, key), belong or key in EVENTS) for key, child in children]


def _is_group(found: Any) -> bool:
    if not isinstance(found, dict) or ("matcher" not in found and not EVENTS.isdisjoint(found)):
        return False
    handlers = found.get("hooks")
    if isinstance(handlers, dict):
        return "matcher" in found or isinstance(handlers.get("type"), str)
    return isinstance(handlers, list) and bool(handlers)


def _misplaced(path: JsonPath) -> str:
    return f"{show_path(path)} holds hooks that are not directly under an event in the hooks block"
