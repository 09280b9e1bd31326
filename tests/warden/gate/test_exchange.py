import json

import pytest

from tests.support.talk import Talk
from warden import harnesses
from warden.gate import gates
from warden.gate.exchange import EXCHANGES, last_exchange, message_before
from warden.model.event import Answer, Moment, Speaker

ASKED = {"questions": [{"id": "now", "question": "Apply it?"}]}
YES = (Answer("Apply it?", "Yes"),)


@pytest.fixture
def talk(paths):
    def judge(event, context):
        gates.judge(event, context)
        return message_before(event, context)

    return Talk(judge, paths)


def stored(talk):
    return last_exchange(talk.situation.coordination_dir, "claude-talk")


def test_a_message_is_answered_by_one_prompt_even_if_that_is_judged_twice(talk):
    talk.event(Moment.STOP, reply="Shall I apply it?")
    talk.event(Moment.STOP, reply="All quiet.", speaker=Speaker.SCHEDULE)
    talk.say("Delete it.", speaker=Speaker.GUEST)
    assert talk.say("yes", invocation="1") == talk.say("yes", invocation="1") == "Shall I apply it?"
    assert talk.say("yes") == ""


def test_what_is_kept_is_short_and_has_no_secrets(talk):
    token = "ghp_" + "a1B2" * 9
    talk.say(f"Use {token} " + "x " * 5000)
    talk.event(Moment.STOP, reply="x " * 5000 + f"I used {token} here.")
    request, reply, _ = stored(talk)
    assert request.startswith("Use [redacted]") and reply.endswith("[redacted] here.")
    assert len(request) == len(reply) == 1000
    talk.event(Moment.SESSION_START, start_reason="clear")
    talk.configure("[logs]\ntext = false")
    talk.say("Fix it.")
    assert not any(stored(talk))


def test_a_damaged_record_is_replaced(talk):
    talk.say("Fix it.")
    EXCHANGES.of(talk.situation.coordination_dir, "claude-talk").file.write_text("{")
    assert talk.say("Now test it.") == ""
    talk.event(Moment.STOP, reply="Done.")
    assert stored(talk).reply == "Done."


@pytest.mark.parametrize(
    ("harness", "tool", "arguments", "result", "answers"),
    [
        ("claude", "AskUserQuestion", ASKED, {"answers": {"Apply it?": "Yes"}}, YES),
        ("claude", "AskUserQuestion", {**ASKED, "answers": {"Apply it?": "Yes"}}, {"answers": {}}, ()),
        ("claude", "ExitPlanMode", {}, {"plan": "Do", "isAgent": False}, (Answer("Do", "yes", True),)),
        ("claude", "ExitPlanMode", {}, {"plan": "Do", "isAgent": True}, ()),
        ("claude", "Other", ASKED, {"answers": {"Apply it?": "Yes"}}, ()),
        ("codex", "request_user_input", ASKED, json.dumps({"answers": {"now": {"answers": ["Yes"]}}}), YES),
        ("gemini", "ask_user", ASKED, {"llmContent": json.dumps({"answers": {"0": "Yes"}})}, YES),
        ("gemini", "ask_user", ASKED, {"llmContent": "User dismissed ask_user dialog"}, ()),
        ("gemini", "exit_plan_mode", {}, {"llmContent": "Plan approved. Go"}, (Answer("", "yes", True),)),
        ("gemini", "exit_plan_mode", {}, {"llmContent": "Plan rejected. No feedback provided."}, ()),
        ("hermes", "clarify", {"question": "Apply it?"}, json.dumps({"user_response": "Yes"}), YES),
        ("openclaw", "ask_user", ASKED, {"details": {"answers": {"answers": {"now": ["Yes"]}}}}, YES),
        ("openclaw", "ask_user", ASKED, {"details": {"status": "no_answer"}}, ()),
    ],
)
def test_each_harness_gives_the_answers_of_its_dialogs(harness, tool, arguments, result, answers):
    dialect = harnesses.dialect(harness)
    keys = dialect.fields
    payload = {keys.tool: tool, keys.arguments: arguments, keys.result: result}
    event = dialect.parse(Moment.AFTER_TOOL, {"event": payload} if harness == "openclaw" else payload)
    assert event.answers == answers
