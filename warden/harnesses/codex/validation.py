"""What makes Codex discard the whole of a hooks.json that is valid JSON."""

import json
from collections.abc import Iterator
from typing import Any

from standing_orders.document import JsonPath, show_path
from warden.harnesses.versions import UnknownWord

TESTED = (0, 177, 3)

# Codex does not look at what stands under any other event.
EVENTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"),
    *("PreCompact", "PostCompact", "SubagentStart", "SubagentStop", "Stop", "Interrupt"),
)

# Each field's type, and whether it is required, may be left out, or may be null as well.
_Fields = dict[str, tuple[type, str]]
_ROOT: _Fields = {"description": (str, "nullable"), "hooks": (dict, "optional")}
_TABLE: _Fields = dict.fromkeys(EVENTS, (list, "optional"))
_GROUP: _Fields = {"matcher": (str, "nullable"), "hooks": (list, "optional")}
_COMMON: _Fields = {"timeout": (int, "nullable"), "statusMessage": (str, "nullable")}
_HANDLERS: dict[str, _Fields] = {
    "command": {
        **_COMMON,
        "command": (str, "required"),
        "commandWindows": (str, "nullable"),
        "async": (bool, "optional"),
        "additionalContextLimit": (int, "nullable"),
    },
    "mcp_tool": {
        **_COMMON,
        "server": (str, "required"),
        "tool": (str, "required"),
        "input": (dict, "optional"),
    },
    "prompt": {},
    "agent": {},
}
_TYPE_NAMES = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


class _Object(dict[str, Any]):
    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.spelled = [key for key, _ in pairs]


def rejections(data: bytes) -> list[str]:
    """Each names a place, and quotes no value."""
    if data.startswith(b"\xef\xbb\xbf"):
        return ["it starts with a byte order mark"]
    try:
        root = json.loads(data.decode(), object_pairs_hook=_Object)
    except UnicodeDecodeError:
        return ["it is not UTF-8"]
    except (ValueError, RecursionError):
        return ["it is not valid JSON"]
    found = list(_faults(root, (), _ROOT))
    if found:
        return found
    found = [UnknownWord(f"{key} is not allowed at the top level") for key in root if key not in _ROOT]
    table = root.get("hooks", _Object([]))
    found += _faults(table, ("hooks",), _TABLE)
    for event in (event for event in EVENTS if isinstance(table.get(event), list)):
        for index, group in enumerate(table[event]):
            found += _group_faults(group, ("hooks", event, index))
    return found


def _group_faults(group: Any, path: JsonPath) -> Iterator[str]:
    if faults := list(_faults(group, path, _GROUP)):
        yield from faults
        return
    for position, handler in enumerate(group.get("hooks", ())):
        here = (*path, "hooks", position)
        kind = handler.get("type") if isinstance(handler, dict) else None
        if isinstance(kind, str) and kind in _HANDLERS:
            yield from _faults(handler, here, _HANDLERS[kind])
        else:
            reason = f"{show_path((*here, 'type'))} is none of {', '.join(_HANDLERS)}"
            yield UnknownWord(reason) if isinstance(kind, str) else reason


def _faults(value: Any, path: JsonPath, fields: _Fields) -> Iterator[str]:
    if not isinstance(value, _Object):
        yield f"{show_path(path) or 'the top level'} is not an object"
        return
    for key, (kind, need) in fields.items():
        member, name = value.get(key), show_path((*path, key))
        if value.spelled.count(key) > 1:
            yield f"{name} is given twice"
        elif member is None and (need == "nullable" or (need == "optional" and key not in value)):
            continue
        elif not isinstance(member, kind) or (
            kind is int and (isinstance(member, bool) or str(member)[0] == "-")
        ):
            yield f"{name} is not {_TYPE_NAMES[kind]}"
