"""What the user answered in a harness's own dialog: a question, or a plan to approve."""

import contextlib
import json
from typing import Any

from warden.model.event import Answer, ToolCall, texts_in
from warden.model.harness import Harness


def answers_in(call: ToolCall, harness: Harness) -> tuple[Answer, ...]:
    """Only the result counts, since the model writes the arguments."""
    if call.failed or call.name not in (harness.question_tool, harness.plan_tool):
        return ()
    result = _decoded(call.result)
    if call.name == harness.question_tool:
        return _to_questions(call, result) if isinstance(result, dict) else ()
    match result:
        case {"isAgent": True} | {"awaitingLeaderApproval": True}:  # no person saw it
            return ()
        case {"plan": plan}:
            return (Answer(str(plan or ""), "yes", is_plan=True),)
        case str() if result.startswith(("Plan approved", "User has approved", "User approved")):
            return (Answer(str(call.arguments.get("plan") or ""), "yes", is_plan=True),)
    return ()


def _decoded(result: Any) -> Any:
    match result:
        case {"details": {"answers": _} as details}:
            return details
        case {"content": [{"text": str(text)}, *_]} | str(text):
            with contextlib.suppress(ValueError, RecursionError):
                return json.JSONDecoder().raw_decode(text, max(text.find("{"), 0))[0]
    return result


def _to_questions(call: ToolCall, result: dict[str, Any]) -> tuple[Answer, ...]:
    """Each harness files an answer under something else: the question's text, its id, or its place."""
    given = result.get("answers", {"0": result.get("user_response")})
    if isinstance(given, dict) and isinstance(given.get("answers"), dict):
        given = given["answers"]
    asked = call.arguments.get("questions", [call.arguments])
    if not (isinstance(given, dict) and isinstance(asked, list)):
        return ()
    questions = {
        str(key): str(each.get("question"))
        for place, each in enumerate(asked)
        if isinstance(each, dict)
        for key in (place, each.get("id"))
    }
    said = {key: ", ".join(texts_in(value)) for key, value in given.items()}
    return tuple(Answer(questions.get(key, key), text) for key, text in said.items() if text)
