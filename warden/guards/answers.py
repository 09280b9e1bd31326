"""What a guard's exit status and output mean, by Claude Code's hook protocol."""

import json
import re
from typing import Any, NamedTuple

from warden.model.event import Moment
from warden.model.verdict import Decision, Verdict

_LONGEST_TEXT = 10_000  # Claude Code's own limit
_TAKES_PLAIN_TEXT = (Moment.SESSION_START, Moment.PROMPT)
_CANNOT_BLOCK = (Moment.SESSION_START, Moment.SUBAGENT_START)
_MEANT_AS_JSON = re.compile(r"""\A\s*\{|\{\s*["'](?:hookSpecificOutput|decision|continue)["']\s*:""")
_DECISIONS: dict[Any, Decision] = {
    **dict.fromkeys([None, "allow", "approve", "defer"], Decision.ABSTAIN),
    "deny": Decision.DENY,
    "block": Decision.DENY,
    "ask": Decision.ASK,
}


class Ended(NamedTuple):
    status: int
    output: str
    errors: str


class Broken(Exception):
    """The message goes on from "it". `said` is the guard's own text, which may quote the payload."""

    def __init__(self, trouble: str, said: str = "") -> None:
        super().__init__(trouble)
        self.said = said


def verdict_of(ended: Ended, moment: Moment) -> Verdict:
    """Raises Broken."""
    try:
        verdict = _printed_verdict(ended.output, moment)
    except Broken:
        if ended.status == 0:
            raise
        verdict = Verdict()
    if ended.status == 2:
        verdict = Verdict(Decision.DENY, reason=_text(ended.errors) or verdict.reason)
    elif ended.status and verdict.decision is not Decision.DENY:
        how = f"was killed by signal {-ended.status}" if ended.status < 0 else f"exited with {ended.status}"
        raise Broken(how, ended.errors)
    if moment in _CANNOT_BLOCK and verdict.decision is Decision.DENY:
        return Verdict(context=verdict.context, notice=verdict.reason or verdict.notice)
    return verdict


def _printed_verdict(output: str, moment: Moment) -> Verdict:
    try:
        answer = json.loads(output)
    except (ValueError, RecursionError):
        if _MEANT_AS_JSON.search(output) and not (moment in _TAKES_PLAIN_TEXT and output.lstrip()[0] != "{"):
            raise Broken("printed an answer that is not valid JSON", output) from None
        answer = None
    if not isinstance(answer, dict):
        return Verdict(context=_text(output) if moment in _TAKES_PLAIN_TEXT else "")
    specific = answer.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict):
        raise Broken("printed a hookSpecificOutput that is not an object", output)
    decision, reason = _decision(answer, "decision"), _text(answer.get("reason"))
    if moment is Moment.BEFORE_TOOL and decision is not Decision.DENY:
        if specific.get("permissionDecision") is not None:
            decision = _decision(specific, "permissionDecision")
            reason = _text(specific.get("permissionDecisionReason"))
    elif decision is Decision.ASK:
        decision = Decision.ABSTAIN
    notice = _text(answer.get("systemMessage"))
    if answer.get("continue") is False:
        # It asks for the agent to stop, which at a stop is no objection.
        decision = Decision.ABSTAIN if moment is Moment.STOP else Decision.DENY
        reason = _text(answer.get("stopReason")) or reason
        notice = f"{notice}\n{reason}".strip()
    return Verdict(decision, reason=reason, context=_text(specific.get("additionalContext")), notice=notice)


def _decision(fields: dict[str, Any], key: str) -> Decision:
    try:
        return _DECISIONS[fields.get(key)]
    except (KeyError, TypeError):
        raise Broken(f"printed a {key} that is not a known one", json.dumps(fields[key])) from None


def _text(value: object) -> str:
    return value.strip()[:_LONGEST_TEXT] if isinstance(value, str) else ""
