"""What each harness makes of a hook's exit status and output."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from standing_orders.document import lookup
from warden.harnesses.codex.validation import EVENTS as CODEX_EVENTS
from warden.inventory.model import Hook
from warden.inventory.protocols import PROTOCOLS, protocol_of

_SPECIFIC = "hookSpecificOutput"
_TAKES_PLAIN_TEXT = ("SessionStart", "UserPromptSubmit")

# For each key, its type or its values. An answer with a wrong one is ignored whole.
_Schema = Mapping[str, type | tuple[str, ...]]
_COMMON: _Schema = {
    **dict.fromkeys(("continue", "suppressOutput"), bool),
    **dict.fromkeys(("stopReason", "reason", "systemMessage"), str),
    "decision": ("approve", "block"),
    _SPECIFIC: dict,
}
_OWN: _Schema = {
    **dict.fromkeys(("hookEventName", "permissionDecisionReason", "additionalContext"), str),
    "permissionDecision": ("allow", "deny", "ask", "defer"),
    "updatedInput": dict,
    "decision": dict,
    "updatedMCPToolOutput": object,
}


class Ended(NamedTuple):
    status: int
    output: str
    errors: str


class Heard(NamedTuple):
    outcomes: tuple[str, ...] = ("pass",)  # the expectations of a case that this meets
    why: str = ""  # what the harness passed over, going on from "it"


_DENIED, _ASKED = Heard(("deny",)), Heard(("ask",))


def heard(hook: Hook, event: str, ended: Ended) -> Heard:
    found = _LISTENERS[hook.harness](hook, event, ended)
    if event in PROTOCOLS[hook.harness].cannot_block and found in (_DENIED, _ASKED):
        return Heard(why=f"objected, but nothing can block {event}")
    return found


def failed(hook: Hook, event: str, why: str) -> Heard:
    closed = hook.harness == "claude" and hook.handler.get("onFailure") == "block" and event != "Stop"
    closed |= protocol_of(hook).fails_closed and not (hook.harness == "copilot" and why.startswith("gave no"))
    return Heard(("deny",) if closed else ("pass",), why)


def _by_claude(hook: Hook, event: str, ended: Ended) -> Heard:
    if ended.status == 2 and event not in PROTOCOLS["claude"].deaf_to_status:
        return _DENIED
    answer = _object(ended.output)
    if answer is None:
        return failed(hook, event, _exit(ended)) if ended.status else _plain(event, ended)
    if flaw := _flaw(answer, event, strict=False):
        return failed(hook, event, flaw)
    permission = lookup(answer, [_SPECIFIC, "permissionDecision"]) if event == "PreToolUse" else None
    if permission in ("deny", "defer") or answer.get("decision") == "block" or _refuses_permission(answer):
        return _DENIED
    if permission == "ask":
        return _ASKED
    if _halts(answer, event):
        too_late = Heard(why="printed `continue: false`, which ends the turn only once the call has run")
        return too_late if event == "PreToolUse" else _DENIED
    return failed(hook, event, _exit(ended)) if ended.status else _remarks(answer)


def _by_codex(hook: Hook, event: str, ended: Ended) -> Heard:
    if ended.status == 2:
        return _DENIED if ended.errors.strip() else Heard(why="exited with 2, but gave no reason on stderr")
    if ended.status:
        return Heard(why=_exit(ended))
    if (answer := _object(ended.output)) is None:
        return _plain(event, ended)
    answer = _without_nulls(answer)
    if flaw := _flaw(answer, event, strict=True):
        return Heard(why=flaw)
    own = answer.get(_SPECIFIC, {})
    if event == "PreToolUse":
        halts = answer.get("continue") is False or answer.get("suppressOutput") or "stopReason" in answer
        if halts or own.get("permissionDecision") in ("ask", "defer"):
            return Heard(why="printed an answer that Codex does not support before a tool call")
    if "permissionDecision" in own:
        objects, reason = own["permissionDecision"] == "deny", own.get("permissionDecisionReason", "")
    else:
        objects, reason = answer.get("decision") == "block", answer.get("reason", "")
    if objects and not reason.strip():
        return Heard(why="printed a denial without a reason")
    return _DENIED if objects or _halts(answer, event) or _refuses_permission(answer) else _remarks(answer)


def _by_gemini(hook: Hook, event: str, ended: Ended) -> Heard:
    text = ended.output.strip() or ended.errors.strip()
    try:
        answer = json.loads(text)
        answer = json.loads(answer) if isinstance(answer, str) else answer
    except (ValueError, RecursionError):
        if text and ended.status > 1:
            return _DENIED
        why = _exit(ended) + ", but gave no reason" * (ended.status > 1) if ended.status else _junk(text)
        return Heard(("notice", "pass") if text else ("pass",), why)
    if not isinstance(answer, dict):
        return Heard()
    if answer.get("decision") in ("deny", "block") or _halts(answer, event):
        return _DENIED
    if answer.get("decision") == "ask":
        return _ASKED
    found = _remarks(answer, with_context=event in ("SessionStart", "BeforeAgent", "AfterTool"))
    if lookup(answer, [_SPECIFIC, "permissionDecision"]) == "deny":
        return found._replace(why="printed a permissionDecision, where Gemini CLI reads `decision`")
    return found._replace(why="printed JSON, which counts in place of its exit status" * bool(ended.status))


def _by_copilot(hook: Hook, event: str, ended: Ended) -> Heard:
    at_a_call = protocol_of(hook).fails_closed
    if ended.status:
        is_meant = at_a_call and ended.status not in (126, 127)  # or else it could not start
        return _DENIED if is_meant else failed(hook, event, _exit(ended))
    lines = [line for line in ended.output.split("\n") if (_object(line) or {}).get("type") != "progress"]
    if (answer := _object("\n".join(lines))) is None:
        return Heard(why=_junk("".join(lines)))
    permission = answer.get("permissionDecision") or lookup(answer, [_SPECIFIC, "permissionDecision"])
    if at_a_call and permission in ("deny", "ask"):
        return Heard((permission,))
    if answer.get("decision") == "block":
        ignored = Heard(why="printed a `decision`, where Copilot CLI reads `permissionDecision`")
        return ignored if at_a_call else _DENIED
    return Heard(("context", "pass")) if answer.get("additionalContext") else _remarks(answer)


def _by_qwen(hook: Hook, event: str, ended: Ended) -> Heard:
    text = ended.errors.strip() if ended.status == 2 else ended.output.strip() or ended.errors.strip()
    if (answer := _object(text)) is None:
        if ended.status == 2:
            return _DENIED if text else Heard(why="exited with 2, but gave no reason on stderr")
        return Heard(why=_exit(ended)) if ended.status else _plain(event, ended)
    permission = lookup(answer, [_SPECIFIC, "permissionDecision"]) if event == "PreToolUse" else None
    decision = permission if permission in ("allow", "deny", "ask") else answer.get("decision")
    if decision in ("deny", "block") or _halts(answer, event):
        return _DENIED
    return _ASKED if decision == "ask" else _remarks(answer, with_context=event != "PreToolUse")


def _by_cursor(hook: Hook, event: str, ended: Ended) -> Heard:
    if ended.status:
        return _DENIED if ended.status == 2 else failed(hook, event, _exit(ended))
    if (answer := _object(ended.output)) is None:
        why = "printed no JSON object"
        return failed(hook, event, why) if ended.output.strip() or protocol_of(hook).fails_closed else Heard()
    permission = answer.get("permission") or lookup(answer, [_SPECIFIC, "permissionDecision"])
    if permission == "deny" or answer.get("followup_message") or _halts(answer, event):
        return _DENIED
    if permission == "ask":
        return Heard(why="asked, which Cursor does not do at preToolUse") if event == "preToolUse" else _ASKED
    return Heard(("context", "pass") if answer.get("additional_context") else ("pass",))


_LISTENERS = {
    "claude": _by_claude,
    "codex": _by_codex,
    "gemini": _by_gemini,
    "copilot": _by_copilot,
    "qwen": _by_qwen,
    "cursor": _by_cursor,
}


def _object(output: str) -> dict[str, Any] | None:
    try:
        answer = json.loads(output)
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None


def _without_nulls(answer: dict[str, Any]) -> dict[str, Any]:
    known = {key: each for key, each in answer.items() if each is not None or key not in {**_COMMON, **_OWN}}
    own = known.get(_SPECIFIC)
    return known | {_SPECIFIC: _without_nulls(own)} if isinstance(own, dict) else known


def _flaw(answer: dict[str, Any], event: str, *, strict: bool) -> str:
    """Codex is `strict` about unknown keys, but takes the name of any event."""
    own = answer.get(_SPECIFIC)
    for fields, schema in ((answer, _COMMON), (own if isinstance(own, dict) else {}, _OWN)):
        for key, value in fields.items():
            wanted = schema.get(key, object)
            if strict and key not in schema:
                return "printed an answer with an unknown key, for which all of it is ignored"
            if not (value in wanted if isinstance(wanted, tuple) else isinstance(value, wanted)):
                return f"printed an answer with an invalid `{key}`, for which all of it is ignored"
    if isinstance(own, dict) and own.get("hookEventName") not in (list(CODEX_EVENTS) if strict else [event]):
        return f'printed a {_SPECIFIC} without "hookEventName": "{event}", which is ignored'
    return ""


def _halts(answer: dict[str, Any], event: str) -> bool:
    """At a stop, to ask that the agent stop is no objection."""
    return answer.get("continue") is False and event not in ("Stop", "SubagentStop", "AfterAgent", "stop")


def _refuses_permission(answer: dict[str, Any]) -> bool:
    is_about_that = lookup(answer, [_SPECIFIC, "hookEventName"]) == "PermissionRequest"
    return bool(is_about_that and lookup(answer, [_SPECIFIC, "decision", "behavior"]) == "deny")


def _remarks(answer: dict[str, Any], *, with_context: bool = True) -> Heard:
    context = with_context and lookup(answer, [_SPECIFIC, "additionalContext"])
    return Heard((*["context"] * bool(context), *["notice"] * bool(answer.get("systemMessage")), "pass"))


def _plain(event: str, ended: Ended) -> Heard:
    is_context = event in _TAKES_PLAIN_TEXT and ended.output.strip()
    return Heard(("context", "pass") if is_context else ("pass",), _junk(ended.output))


def _junk(text: str) -> str:
    return "printed something that is not one JSON object" if "{" in text else ""


def _exit(ended: Ended) -> str:
    if ended.status < 0:
        return f"was killed by signal {-ended.status}"
    return f"exited with {ended.status}" + " (command not found)" * (ended.status == 127)
