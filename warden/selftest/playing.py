"""One conversation, step by step. A process for each step is dear, so a hook call can carry several."""

import dataclasses
import json
import os
import time
from collections.abc import Callable
from typing import Any

from warden import harnesses
from warden.harnesses.base_replay import answer_in
from warden.model.event import Moment
from warden.model.harness import Answers
from warden.model.verdict import Decision
from warden.selftest import stage
from warden.selftest.conversations import Conversation, Line

WORKING_FOLDER = "/warden-selftest/project"  # where the conversations take place; it does not exist

_BREATH_SECONDS = 0.005  # between steps, so that in a supervisor real calls and heals go first

Hook = Callable[[Moment, bytes], bytes]
Trouble = tuple[int, str]  # the step's number, and what was wrong


class NoAnswer(Exception):
    pass


def can_play(conversation: Conversation, harness: str) -> bool:
    steps = (step for line in conversation.lines for step in line.steps("", "/", ""))
    return all(harnesses.dialect(harness).payload(step) is not None for step in steps)


def play(conversation: Conversation, harness: str, stage_name: str, hook: Hook) -> Trouble | None:
    """It ends at its first miss, as the steps after that would mean nothing."""
    replay, mark = harnesses.dialect(harness), stage.mark(stage_name, conversation.policy)
    # A new name each time, since the fallback starts over where a slow supervisor has got half way.
    name, denial = os.urandom(8).hex(), ""
    for number, line in enumerate(conversation.lines, 1):
        heard = []
        try:
            for step in line.steps(name, WORKING_FOLDER, str(number), denial):
                output = hook(step.moment, json.dumps({**(replay.payload(step) or {}), **mark}).encode())
                heard.append(replay.heard(step.moment, answer_in(output)))
        except NoAnswer as error:
            return number, f"the wired command {error}"
        except (ValueError, AttributeError):
            return number, "the wired command printed something that is not a JSON answer"
        if trouble := _as_far_as_heard(line, replay.answers).miss(heard[0]):
            return number, trouble
        denial = heard[0].reason if heard[0].decision is Decision.DENY else denial
    return None


def _as_far_as_heard(line: Line, answers: Answers) -> Line:
    """Without what it expects of text that the harness has no way to take."""
    if line.prompt is not None and Moment.PROMPT not in answers.context_at:
        line = dataclasses.replace(line, injects=None)
    return line if answers.notice or line.expect in ("deny", "ask") else dataclasses.replace(line, says="")


def play_batch(conversations: list[Conversation], stage_name: str, hook: Hook) -> list[Trouble | None]:
    """All in one hook call, which `answer_batch` answers."""
    batch = {stage.BATCH: [dataclasses.asdict(each) for each in conversations]}
    try:
        output = hook(Moment.BEFORE_TOOL, json.dumps(stage.mark(stage_name, {}) | batch).encode())
        troubles = json.loads(output)[stage.BATCH]
        return [trouble and tuple(trouble) for trouble in troubles]
    except NoAnswer as error:
        failure = str(error)
    except (ValueError, LookupError, TypeError):
        failure = f"did not play it, and printed {output[:200].decode(errors='replace')!r}"
    return [(1, f"the wired command {failure}")] * len(conversations)


def answer_batch(harness: str, payload: dict[str, Any], hook: Hook) -> bytes:
    def unhurried(moment: Moment, step: bytes) -> bytes:
        time.sleep(_BREATH_SECONDS)
        return hook(moment, step)

    conversations = [
        Conversation(**each | {"lines": [Line(**line) for line in each["lines"]]})
        for each in payload[stage.BATCH]
    ]
    troubles = [play(each, harness, payload[stage.MARK]["stage"], unhurried) for each in conversations]
    return json.dumps({stage.BATCH: troubles}).encode()
