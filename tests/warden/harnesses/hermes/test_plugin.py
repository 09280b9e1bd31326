"""The installed plugin, against a real socket whose gate is scripted, and against the real launcher."""

import asyncio
import contextlib
import json
import os
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from tests.support.fake_hermes import FakeHermes
from tests.support.guards import put_live
from tests.support.lost_answers import losing_its_answers
from warden.base.paths import Paths
from warden.harnesses.hermes.dialect import dialect
from warden.model.event import Moment, Speaker
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.supervisor.server import Server


@pytest.fixture
def hermes(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("h")  # short enough for the socket to be used
    monkeypatch.setenv("HOME", str(home))
    cli.wire("hermes")
    return FakeHermes(home / ".hermes")


@pytest.fixture
def gate(hermes):
    gate = SimpleNamespace(events=[], verdicts={})

    def respond(header, payload):
        event = dialect.parse(Moment(header.split()[2]), json.loads(payload))
        gate.events.append(event)
        return json.dumps(dialect.render(event, gate.verdicts.get(event.moment, ABSTAIN))).encode()

    socket = Paths.from_environment().socket
    socket.parent.mkdir(exist_ok=True)
    server = Server(socket, respond)
    yield gate
    server.close()


def in_chat(monkeypatch, key):
    values = {"HERMES_SESSION_KEY": key, "HERMES_SESSION_CHAT_ID": "-100", "HERMES_SESSION_MESSAGE_ID": "113"}
    monkeypatch.setitem(sys.modules, "gateway.session_context", SimpleNamespace(get_session_env=values.get))


def test_a_tool_call_carries_the_sender_of_its_turn_even_from_inside_a_script(hermes, gate, monkeypatch):
    in_chat(monkeypatch, "agent:main:telegram:group:-100:7")
    hermes.prompt(platform="telegram", sender_id="7")
    monkeypatch.delitem(sys.modules, "gateway.session_context")
    hermes.prompt(session_id="s2", task_id="t2", turn_id="s2:t2:1")
    assert hermes.shell("ls", session_id="", tool_call_id="") is None
    event = gate.events[-1]
    assert (event.conversation, event.turn, event.speaker) == ("s1", "s1:t1:1", Speaker.GUEST)
    assert (event.sender, event.channel, event.message) == ("7", "telegram:-100", "113")


def test_a_sub_agents_sub_agent_belongs_to_the_root_conversation(hermes, gate):
    gate.verdicts[Moment.SUBAGENT_START] = Verdict(context="for the child")
    hermes.prompt()
    for parent, child in (("s1", "s2"), ("s2", "s3")):
        ids = {"parent_session_id": parent, "child_session_id": child, "child_subagent_id": f"sa-{child}"}
        hermes.fire("subagent_start", child_role="leaf", **ids)
    injected = hermes.prompt(session_id="s3", task_id="sa-s3", turn_id="s3:sa-s3:1", platform="subagent")
    hermes.shell("ls", session_id="s3", task_id="sa-s3")
    hermes.fire("transform_llm_output", session_id="s3", response_text="done")
    event = gate.events[-1]
    assert injected == {"context": "for the child"}
    assert (event.moment, event.conversation, event.agent_id) == (Moment.BEFORE_TOOL, "s1", "sa-s3")


def test_a_conversation_outlasts_the_new_id_that_a_compaction_gives_it(hermes, gate):
    hermes.prompt(conversation_history=[{}] * 9, is_first_turn=False)
    hermes.fire("on_session_end", session_id="s2", task_id="t1")
    hermes.prompt(session_id="s2", task_id="t2", turn_id="s2:t2:1", conversation_history=[{}] * 3)
    assert {event.conversation for event in gate.events} == {"s1"}
    assert [event.start_reason for event in gate.events if event.start_reason] == ["resume", "compact"]


def test_hermess_own_review_of_a_session_is_not_the_owners_turn(hermes, gate):
    hermes.prompt()
    review = threading.Thread(name="bg-review", target=lambda: hermes.prompt(task_id="t2", turn_id="s1:t2:1"))
    review.start()
    review.join()
    hermes.shell("ls")
    assert [(event.speaker, event.turn) for event in gate.events[-2:]] == [
        (Speaker.SUBAGENT, "s1:t2:1"),
        (Speaker.OWNER, "s1:t1:1"),
    ]


def test_context_reaches_the_model_once_and_a_notice_reaches_the_reply(hermes, gate):
    gate.verdicts = {moment: Verdict(context=moment.value) for moment in Moment}
    gate.verdicts[Moment.STOP] = Verdict(notice="look")
    assert hermes.prompt([{"type": "image_url"}, {"text": "hi"}]) == {"context": "session-start\n\nprompt"}
    assert gate.events[-1].prompt.strip() == "hi"
    call = {"task_id": "t1", "tool_name": "terminal", "args": {"command": "ls"}, "result": "{}"}
    hermes.fire("post_tool_call", **call)
    results = [hermes.fire("transform_tool_result", tool_call_id=id, **call) for id in ("", "c1", "c2")]
    assert results == [None, '{"hook_context": "after-tool"}', None]
    assert hermes.fire("transform_llm_output", response_text="Done.") == "Done.\n\nlook"


def test_a_call_that_warden_blocked_is_not_reported_as_run(hermes, gate):
    gate.verdicts[Moment.BEFORE_TOOL] = Verdict(Decision.DENY, reason="no")
    assert hermes.shell("ls") == {"action": "block", "message": "no"}
    for message in ("no", "the user declined"):
        call = {"tool_name": "terminal", "args": {"command": "ls"}, "status": "blocked"}
        hermes.fire("post_tool_call", error_message=message, **call)
    assert [event.tool.failed for event in gate.events] == [False, True]


def test_a_refused_prompt_gets_no_tools_until_the_next_turn(hermes, gate):
    gate.verdicts[Moment.PROMPT] = Verdict(Decision.DENY, reason="not that")
    assert hermes.prompt() == {"context": "not that"}
    assert hermes.shell("ls") == {"action": "block", "message": "not that"}
    gate.verdicts.clear()
    hermes.prompt()
    assert hermes.shell("ls") is None


def test_a_block_at_stop_forces_a_revision_where_it_can_and_is_added_to_the_reply_elsewhere(hermes, gate):
    gate.verdicts[Moment.STOP] = Verdict(Decision.DENY, reason="unmet")
    hermes.prompt()
    assert hermes.fire("transform_llm_output", response_text="Done.") == "Done.\n\nunmet"
    hermes.prompt()
    assert hermes.fire("pre_verify", final_response="Done.") == {"action": "continue", "message": "unmet"}
    gate.verdicts.clear()
    assert hermes.fire("pre_verify", final_response="Revised.") is None
    assert hermes.fire("transform_llm_output", response_text="Revised.") is None
    stops = [event.stopped_before for event in gate.events if event.moment is Moment.STOP]
    assert stops == [False, False, True]


@pytest.mark.parametrize(
    ("yolo", "other_hooks", "platform", "action"),
    [
        (False, 0, "cli", "approve"),
        (True, 0, "cli", "block"),
        (False, 1, "cli", "approve"),
        (False, 0, "irc", "block"),
    ],
)
def test_it_asks_only_where_the_owner_really_is_asked(
    hermes, gate, monkeypatch, yolo, other_hooks, platform, action
):
    approval = SimpleNamespace(request_tool_approval=None, is_approval_bypass_active=lambda: yolo)
    monkeypatch.setitem(sys.modules, "tools.approval", approval)
    for _ in range(other_hooks):
        hermes.register_hook("pre_tool_call", lambda **_: None)
    gate.verdicts[Moment.BEFORE_TOOL] = Verdict(Decision.ASK, reason="Sure?")
    hermes.prompt(platform=platform)
    answer = hermes.shell("make")
    assert answer["action"] == action
    assert ("cannot ask" in answer["message"]) == (action == "block")


def test_a_question_cancels_no_other_hooks_block_and_covers_only_its_own_call(hermes, gate, monkeypatch):
    approval = SimpleNamespace(request_tool_approval=None, is_approval_bypass_active=lambda: False)
    monkeypatch.setitem(sys.modules, "tools.approval", approval)
    block = {"action": "block", "message": "the user's own hook says no"}
    hermes.register_hook("pre_tool_call", lambda args, **_: block if args["command"] == "rm a" else None)
    gate.verdicts[Moment.BEFORE_TOOL] = Verdict(Decision.ASK, reason="For the model.", question="Sure?")
    hermes.prompt()
    assert hermes.shell("rm a") == block
    assert hermes.shell("make")["message"] == "The agent wants to run `make`. Sure?"
    gate.verdicts.clear()
    assert hermes.shell("make") is hermes.shell("ls") is None


def test_in_a_gateway_the_command_does_nothing_without_a_sender(hermes, monkeypatch):
    monkeypatch.setitem(sys.modules, "gateway.run", SimpleNamespace())
    assert "nothing was done" in asyncio.run(hermes.commands["warden"]("pause 1h"))


def test_a_home_too_long_for_a_socket_still_reaches_the_supervisor_without_a_chdir(home, monkeypatch):
    home = home / ('Zoë O\'Neil "the $HOME" ' * 5)
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    cli.wire("hermes")
    hermes = FakeHermes(home / ".hermes")
    with cli.supervisor(), monkeypatch.context() as patch:
        patch.delattr(os, "chdir")
        assert hermes.shell(cli.FORBIDDEN)["message"].startswith("warden refused")
    assert [entry["answered_by"] for entry in cli.warden_json("log")] == ["supervisor"]


@pytest.mark.parametrize("damage", ["launcher", "client", "payload"])
def test_when_broken_it_blocks_tools_but_no_prompt_or_stop_until_the_marker_is_there(hermes, damage):
    paths, arguments = Paths.from_environment(), {"command": "ls"}
    if damage == "payload":
        arguments["itself"] = arguments
    else:
        paths.client.unlink()
    if damage == "launcher":
        paths.launcher.unlink()
    assert hermes.shell("ls", args=arguments)["message"].startswith("warden is broken")
    assert "broken" not in str(hermes.prompt())
    assert hermes.fire("pre_verify", final_response="Done.") is None
    paths.fail_open_marker.touch()
    assert hermes.shell("ls", args=arguments) is None


def test_an_approval_that_a_failing_supervisor_spent_still_covers_that_call_and_no_other(hermes):
    talk = Conversation("hermes", "s1")
    talk.say("Get the contract over to them.")
    talk.say("SWAP: vercel")
    with losing_its_answers():
        assert hermes.shell("vercel deploy") is None
    assert talk.denies("vercel deploy")


@pytest.mark.harness  # for the time that it takes
@pytest.mark.parametrize(("supervised", "seconds"), [(True, 7), (False, 16)])
def test_it_waits_for_a_long_guard_and_runs_it_once(hermes, supervised, seconds):
    put_live(f"echo >>~/runs; sleep {seconds}; echo tests fail >&2; exit 2", events=["stop"], timeout="1m")
    with cli.supervisor() if supervised else contextlib.nullcontext():
        hermes.prompt()
        assert "tests fail" in hermes.fire("pre_verify", final_response="Done.")["message"]
    assert (Paths.from_environment().home / "runs").read_text() == "\n"
