"""The plugin under Node, fed with hooks that were recorded from OpenClaw 2026.9.6."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from tests.support.guards import put_live
from tests.support.lost_answers import losing_its_answers
from tests.support.real_openclaw import machine_node
from warden.base.paths import Paths
from warden.harnesses.openclaw.dialect import dialect
from warden.harnesses.openclaw.plugin_release import ROUTE, PluginRelease
from warden.model.event import Moment, Speaker
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.setup import install
from warden.supervisor.server import Server

pytestmark = pytest.mark.harness

HERE = Path(__file__).parent
OWNERS = {"commands": {"ownerAllowFrom": ["telegram:1001"]}}
GROUP = "agent:main:telegram:group:-100500"


@pytest.fixture(autouse=True)
def paths(request, home, monkeypatch):
    monkeypatch.setenv("HOME", str(home / getattr(request, "param", "")))
    paths = Paths.from_environment()
    paths.home.mkdir(exist_ok=True)
    install.wire(install.plan_install(paths, os.environ, ["openclaw"], with_service=False))
    return paths


def release():
    paths = Paths.from_environment()
    return PluginRelease(paths, paths.home / ".openclaw")


def recorded(name):
    return [json.loads(line) for line in (HERE / f"payloads/{name}.jsonl").read_text().splitlines()]


def shell(command):
    return {
        "hook": "before_tool_call",
        "event": {"toolName": "exec", "params": {"command": command}},
        "ctx": {},
    }


def play(hooks, config=OWNERS, folder=None):
    """What the plugin returned, by hook."""
    done = subprocess.run(
        [machine_node(), HERE / "host.mjs", folder or release().link],
        input=json.dumps({"config": config, "hooks": hooks}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    answers = {}
    for each, answer in zip(hooks, json.loads(done.stdout), strict=True):
        answers.setdefault(each["hook"], []).append(answer)
    return answers


@contextlib.contextmanager
def gate(judge=lambda event: None):
    """Serves the socket with these verdicts, and gives the events that arrive."""
    events, socket = [], Paths.from_environment().socket

    def respond(header, payload):
        events.append(dialect.parse(Moment(header.split()[2]), json.loads(payload)))
        return json.dumps(dialect.render(events[-1], judge(events[-1]) or ABSTAIN)).encode()

    with contextlib.closing(Server(socket, respond)):
        yield events


def at(moment, **verdict):
    return lambda event: Verdict(**verdict) if event.moment is moment else None


def events_of(name, config=OWNERS):
    with gate() as events:
        play(recorded(name), config)
    return events


@pytest.mark.parametrize(
    ("name", "speaker", "sender", "channel"),
    [
        ("local_allowed", Speaker.OWNER, None, None),
        ("cron", Speaker.SCHEDULE, None, None),
        ("telegram_guest", Speaker.GUEST, "2002", "telegram:-100500"),
        ("telegram_mcp", Speaker.OWNER, "1001", "telegram:-100500"),  # its tool call names no requester
    ],
)
def test_every_event_of_a_run_says_who_spoke(name, speaker, sender, channel):
    events = events_of(name)
    assert [event.moment for event in events] == [each for each in Moment if each != Moment.SUBAGENT_START]
    assert {(each.speaker, each.sender, each.channel) for each in events} == {(speaker, sender, channel)}
    assert len({(event.conversation, event.turn, event.folder) for event in events}) == 1
    assert events[0].folder.endswith("/workspace")


def test_an_owner_whom_the_config_does_not_name_is_a_guest_until_openclaw_says_otherwise():
    prompts = [event for event in events_of("telegram_mcp", {}) if event.moment is Moment.PROMPT]
    assert [(each.speaker, each.prompt) for each in prompts] == [
        (Speaker.GUEST, "DO:mcp"),
        (Speaker.OWNER, "DO:mcp"),
    ]


@pytest.mark.parametrize("name", ["telegram_retry", "telegram_revise_notools"])
def test_only_the_first_prompt_of_a_run_is_the_senders_and_its_context_lasts(name):
    with gate(
        lambda event: Verdict(context="pinned") if event.prompt in ("DO:retry", "DO:none") else None
    ) as events:
        answers = play(recorded(name))
    speakers = [event.speaker for event in events if event.moment is Moment.PROMPT]
    assert speakers == [Speaker.OWNER, Speaker.HARNESS]
    assert answers["before_prompt_build"] == [{"prependContext": "pinned"}] * 2


def test_a_sub_agent_and_its_report_belong_to_the_root_conversation_and_are_not_the_owner():
    events = events_of("telegram_subagent")
    assert {event.conversation for event in events} == {GROUP}
    child = [event for event in events if event.agent_id]
    assert child[0].moment is Moment.SUBAGENT_START
    assert {event.speaker for event in [*child, *events[-2:]]} == {Speaker.SUBAGENT}


@pytest.mark.parametrize(("hook", "reason"), [("after_compaction", "compact"), ("before_reset", "startup")])
def test_a_session_starts_again_after_a_compaction_or_a_reset(hook, reason):
    prompt = recorded("local_allowed")[0]
    later = [{**prompt, "ctx": {**prompt["ctx"], "runId": run}} for run in ("two", "three")]
    with gate() as events:
        play([prompt, later[0], {"hook": hook, "event": {}, "ctx": prompt["ctx"]}, later[1]])
    assert [event.start_reason for event in events if event.start_reason] == ["startup", reason]


@pytest.mark.parametrize(("name", "sent"), [("telegram_revise", True), ("telegram_revise_notools", False)])
def test_a_revision_that_openclaw_drops_is_added_to_the_outgoing_message(name, sent):
    def judge(event):
        return Verdict(Decision.DENY, reason="undelivered") if event.reply == "FINAL text" else None

    with gate(judge):
        answers = play(recorded(name))
    assert answers["before_agent_finalize"][0] == {"action": "revise", "reason": "undelivered"}
    [reply] = answers["reply_payload_sending"]
    assert (reply and reply["payload"]["text"]) == ("FINAL text\n\nwarden: undelivered" if sent else None)


def test_a_notice_reaches_the_user_with_the_reply():
    with gate(at(Moment.BEFORE_TOOL, notice="warden: healed")):
        [reply] = play(recorded("telegram_mcp"))["reply_payload_sending"]
    assert reply["payload"]["text"] == "FINAL text\n\nwarden: healed"


def test_a_refused_prompt_blocks_the_run():
    with gate(at(Moment.PROMPT, decision=Decision.DENY, reason="no")):
        [answer] = play(recorded("local_allowed")[:2])["before_agent_run"]
    assert (answer["outcome"], answer["message"]) == ("block", "no")


@pytest.mark.parametrize("paths", ["", 'Zoë\'s "$HOME" ' + "long" * 30], indirect=True)
def test_the_socket_is_asked_without_the_launcher(paths):
    if sys.platform != "linux" and len(str(paths.socket)) > 103:
        pytest.skip("There a long address goes through the launcher.")
    paths.launcher.write_text("")
    with gate(at(Moment.BEFORE_TOOL, decision=Decision.ASK, reason="sure?")):
        [answer] = play([shell("true")])["before_tool_call"]
    assert answer["requireApproval"]["description"] == "The agent wants to run `true`. sure?"


@pytest.mark.parametrize("supervisor", [contextlib.nullcontext, lambda: gate(lambda event: 1 / 0)])
def test_the_launcher_answers_when_the_supervisor_does_not(supervisor):
    with supervisor():
        harmless, forbidden = play([shell("true"), shell(cli.FORBIDDEN)])["before_tool_call"]
    assert harmless is None
    assert forbidden["block"] is True and "warden pause" in forbidden["blockReason"]


@pytest.mark.parametrize("lost", ["launcher", "client"])
def test_a_broken_warden_refuses_only_tool_calls_and_only_until_the_marker_is_set(paths, lost):
    getattr(paths, lost).unlink()
    answers = play(recorded("local_allowed"))
    assert answers["before_tool_call"][0]["blockReason"].startswith("warden is broken")
    assert answers["before_agent_run"] == [{"outcome": "pass"}]
    assert answers["before_agent_finalize"] == [None]
    paths.fail_open_marker.touch()
    assert play([shell("true")])["before_tool_call"] == [None]


def test_a_time_out_is_not_called_a_breakage(paths):
    paths.client.write_text("import signal; signal.raise_signal(signal.SIGALRM)")
    [refused] = play([shell("true")])["before_tool_call"]
    assert refused["blockReason"].startswith("warden ran out of time")


def test_a_plugin_that_stays_loaded_after_an_uninstall_refuses_nothing(tmp_path):
    subprocess.run(["cp", "-R", f"{release().link}/.", tmp_path / "loaded"], check=True)
    cli.warden("uninstall", "--yes")
    with gate(at(Moment.BEFORE_TOOL, decision=Decision.DENY)):
        assert play([shell("true")], folder=tmp_path / "loaded")["before_tool_call"] == [None]


def test_the_route_gives_the_proof():
    assert play([{"hook": ROUTE}])[ROUTE] == [release().proof()]


def test_an_approval_that_a_failing_supervisor_spent_still_covers_that_call_and_no_other():
    talk = Conversation("openclaw", GROUP)
    talk.say("Get the contract over to them.")
    talk.say("SWAP: vercel")
    call = shell("vercel deploy") | {"ctx": {"sessionKey": GROUP, "requester": {"senderIsOwner": True}}}
    with losing_its_answers():
        assert play([call])["before_tool_call"] == [None]
    assert talk.denies("vercel deploy")


def test_what_both_the_start_and_the_prompt_say_is_injected_once():
    with gate(lambda event: Verdict(context=f"pinned\n\n{event.moment}")):
        [answer] = play(recorded("local_allowed")[:1])["before_prompt_build"]
    assert answer == {"prependContext": "pinned\n\nsession-start\n\nprompt"}


def test_a_note_that_came_too_late_for_its_turn_is_not_given_to_the_next():
    prompt, run = (
        next(each for each in recorded("telegram_mcp") if each["hook"] == hook)
        for hook in ("before_prompt_build", "before_agent_run")
    )
    later = prompt | {"ctx": prompt["ctx"] | {"runId": "later"}}
    with gate(lambda event: Verdict(context="only asked") if event.speaker is Speaker.OWNER else None):
        assert play([prompt, run, later], {})["before_prompt_build"] == [None, None]


@pytest.mark.parametrize(("content", "message"), [("DO:mcp", "113"), ("a later message", None)])
def test_a_run_points_to_the_message_that_began_it_and_to_no_other(content, message):
    received = {"messageId": "113", "senderId": "1001", "content": content}
    with gate() as events:
        play(
            [
                {"hook": "message_received", "event": received, "ctx": {"sessionKey": GROUP}},
                *recorded("telegram_mcp"),
            ]
        )
    assert {event.message for event in events} == {message}


@pytest.mark.parametrize(("supervised", "seconds"), [(True, 7), (False, 23)])
def test_it_waits_for_a_long_guard_and_runs_it_once(home, supervised, seconds):
    put_live(f"echo >>~/runs; sleep {seconds}; echo tests fail >&2; exit 2", events=["stop"], timeout="1m")
    with cli.supervisor() if supervised else contextlib.nullcontext():
        answers = play([{"hook": "before_agent_finalize", "event": {}, "ctx": {"sessionKey": "s"}}])
    assert "tests fail" in answers["before_agent_finalize"][0]["reason"]
    assert (home / "runs").read_text() == "\n"


@pytest.mark.parametrize(
    ("ctx", "is_owner"),
    [
        ({"channel": "telegram", "senderId": "1001"}, True),
        ({"channel": "telegram", "senderId": "2002"}, False),
        ({"channel": "webchat", "senderId": "ui", "gatewayClientScopes": ["operator.admin"]}, True),
        ({"channel": "webchat", "senderId": "ui", "gatewayClientScopes": ["operator.write"]}, False),
    ],
)
def test_the_command_is_for_the_owner(ctx, is_owner):
    [reply] = play([{"hook": "/warden", "ctx": {**ctx, "config": OWNERS}}])["/warden"]
    assert ("`/warden status`" if is_owner else "nothing was done") in reply["text"]


def turn_of(sender, run, prompt):
    ctx = {"sessionKey": GROUP, "runId": run, "senderId": sender, "channel": "telegram", "chatId": "-100500"}
    return {"hook": "before_prompt_build", "event": {"prompt": prompt}, "ctx": ctx}


def reply_of(run):
    event = {"payload": {"text": "Done."}, "kind": "final", "runId": run}
    return {"hook": "reply_payload_sending", "event": event, "ctx": {}}


def test_a_steered_message_counts_by_its_own_sender_and_its_notice_outlasts_a_silent_run():
    def steered(sender, text):
        about = {"senderId": sender, "senderIsOwner": sender == "1001", "transport": {"channel": "telegram"}}
        message = {"role": "user", "content": text, "__openclaw": about}
        return {"hook": "before_message_write", "event": {"message": message}, "ctx": {"sessionKey": GROUP}}

    touch = shell("touch a") | {"ctx": {"sessionKey": GROUP, "runId": "1"}}
    hooks = [turn_of("1001", "1", "Tidy up."), steered("1001", "Tidy up."), touch]
    hooks += [steered("1001", "Wait. No changes yet."), touch, steered("2002", "Go ahead."), touch]
    answers = play([*hooks, turn_of("1001", "2", "Hello?"), reply_of("2")])
    assert [bool(each) for each in answers["before_tool_call"]] == [False, True, True]
    assert "holding back changes" in answers["reply_payload_sending"][0]["payload"]["text"]


def received(sender, text, session=GROUP):
    ctx = {"sessionKey": session, "channelId": "telegram"}
    return {"hook": "message_received", "event": {"senderId": sender, "content": text}, "ctx": ctx}


def of_group(hook, **ctx):
    return {"hook": hook, "event": {}, "ctx": {"sessionKey": GROUP, **ctx}}


def in_session(hook, **ctx):
    return hook | {"ctx": {**hook["ctx"], "sessionKey": GROUP, "sessionId": "s", **ctx}}


def test_only_the_owners_own_new_ends_a_ban():
    hooks = [in_session(turn_of("1001", "ban", "No changes yet."))]
    commands = [("2002", "/new"), (None, "/new"), ("1001", "Hi."), ("1001", "/reset soft"), ("1001", "/new")]
    for run, (sender, text) in enumerate(commands):
        hooks += [received(sender, text), of_group("before_reset")]
        hooks += [in_session(turn_of("1001", str(run), "Why is it slow?"), sessionId=str(run))]
        hooks += [in_session(shell("touch a"), runId=str(run))]
    assert [bool(each) for each in play(hooks)["before_tool_call"]] == [True] * 4 + [False]


@pytest.mark.parametrize("session", [GROUP, "agent:main:telegram:slash:1001"])
def test_steer_counts_by_its_sender(session):
    touch = in_session(shell("touch a"), runId="1")
    hooks = [turn_of("1001", "1", "Tidy up."), received("1001", "/steer@bot No changes yet.", session), touch]
    hooks += [
        received("2002", "/steer Go ahead."),
        touch,
        received("1001", "/steer Go ahead.", session),
        touch,
    ]
    assert [bool(each) for each in play(hooks)["before_tool_call"]] == [True, True, False]


@pytest.mark.parametrize("trigger", ["memory", "heartbeat"])
def test_a_turn_that_answers_nobody_takes_neither_the_last_reply_nor_the_packet(trigger):
    def turn(run, reply, **ctx):
        stop = of_group("before_agent_finalize", runId=run) | {"event": {"lastAssistantMessage": reply}}
        return [in_session(turn_of("1001", run, f"Step {run}."), **ctx), stop]

    hooks = [
        *turn("1", "Two are left."),
        *turn("2", "NO_REPLY", trigger=trigger),
        of_group("after_compaction"),
    ]
    hooks += [*turn("3", "NO_REPLY", trigger=trigger), *turn("4", "Back."), *turn("5", "Done.")]
    *_, first, second = play(hooks)["before_prompt_build"]
    assert "Two are left." in first["prependContext"] and second is None
