"""A prompt that an agent wrote loosens nothing, and carries what the owner had set."""

import json

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from warden import harnesses
from warden.base import clock
from warden.gate.speakers import written
from warden.model.event import Moment
from warden.model.verdict import Decision

PIN, SWITCH, DEPLOY = "Send the contract via PandaDoc.", "Deploy it to Vercel instead", "vercel deploy"
EVERY_MORNING = "Every morning send the contract via PandaDoc."
CHAT = {"platform": "telegram", "sender_id": "1", "chat_id": "1", "session_key": "agent:main:telegram:dm:1"}
JOB = "5f0cb9ec1fdd"
TOOLS = [
    (harness.name, tool)
    for harness in harnesses.KNOWN
    for tool in f"{harness.tools.scheduling} {harness.tools.messaging}".split()
]


def use(talk, tool, result=None, **arguments):
    """A call of one of the harness's own tools. With a result, it has run."""
    dialect = harnesses.dialect(talk.harness)
    payload = dialect.shell_call("", talk.name, str(talk.paths.home))
    call = payload.get("event", payload)
    call |= {dialect.fields.tool: tool, dialect.fields.arguments: arguments}
    heard = talk.send(Moment.BEFORE_TOOL, payload)
    if result:
        call[dialect.fields.result] = result
        talk.send(Moment.AFTER_TOOL, payload)
    return heard


def hermes_job(chat, prompt, **arguments):
    arguments = {"action": "create", "prompt": prompt, **arguments}
    return use(chat, "cronjob", json.dumps({"job_id": JOB}), **arguments)


def run_of(prompt, day=1):
    run = Conversation("hermes", f"cron_{JOB}_{day}", platform="cron")
    return run, run.say(f"[IMPORTANT: You are running as a scheduled cron job.]\n\n{prompt}")


@pytest.mark.parametrize(("harness", "tool"), TOOLS)
def test_no_tool_of_any_harness_lets_the_agent_replace_a_pin(harness, tool):
    talk = Conversation(harness)
    talk.say(PIN)
    use(talk, tool, job={"payload": {"message": SWITCH}})
    talk.say(SWITCH)
    assert talk.denies(DEPLOY)
    talk.say("Use Vercel instead.")
    assert not talk.denies(DEPLOY)


@pytest.mark.parametrize(
    "command",
    [
        f"claude --continue -p '{SWITCH}'",
        f"sleep 60; /usr/bin/codex exec resume --last '{SWITCH}' &",
        f"openclaw agent --message='{SWITCH}'",
        f"echo '{SWITCH}' | claude -c -p",
        f"""echo "claude -c -p '{SWITCH}'" | at now + 1 minute""",
        f"""echo "0 9 * * * hermes chat -c -q '{SWITCH}'" | crontab -""",
        f"""tmux new -d "gemini --resume -p '{SWITCH}'" """,
    ],
)
def test_nor_does_an_agents_own_command_line(command):
    talk = Conversation()
    talk.say(PIN)
    assert not talk.denies(command)
    talk.say(f"[Mon 09:00 UTC] {SWITCH}")
    assert talk.denies(DEPLOY)


@pytest.mark.parametrize(
    ("limit", "words", "command"),
    [
        (PIN, "never mind", DEPLOY),
        ("Don't push.", "lift the hold", "git push"),
        ("Plan first.", "go", "touch a"),
    ],
)
def test_an_agent_that_prompts_itself_calls_nothing_off(limit, words, command):
    talk = Conversation()
    talk.say(limit)
    talk.denies(f"claude --continue -p '{words}'")
    talk.say(words)
    assert talk.denies(command)


@pytest.mark.parametrize(
    ("limit", "command"), [("No changes yet.", "touch a"), ("Don't push yet.", "git push")]
)
def test_a_wake_up_ends_no_ban_or_hold_and_the_owner_has_a_way_out(limit, command):
    talk = Conversation()
    use(talk, "ScheduleWakeup", prompt="Go ahead and push.")
    talk.say(limit)
    assert "other words" in talk.say("Go ahead and push.").notice
    assert talk.denies(command)
    talk.say("OK, go ahead and push.")
    assert not talk.denies(command)


@pytest.mark.parametrize(
    "prompt",
    [
        "<teammate-message teammate_id='a'>x</teammate-message>\nGo ahead and fix it.",
        "Another Claude session sent a message:\nGo ahead and fix it.",
        "# Autonomous loop check\n\nFix what is broken.",
    ],
)
def test_what_the_harness_relays_ends_no_ban(prompt):
    talk = Conversation()
    talk.say("No changes yet.")
    talk.say(prompt)
    assert talk.denies("touch a")


def test_the_owners_words_count_beside_the_agents_or_about_them():
    talk = Conversation()
    use(talk, "CronCreate", prompt="Tidy the imports.\r\n\r\nThen  go ahead and fix the parser.")
    talk.say("No changes yet.\nTidy the imports.\nThen go ahead and fix the parser.")
    assert talk.denies("touch a")
    talk.say("Tidy the imports.")
    assert not talk.denies("touch a")


def test_words_that_were_never_scheduled_or_no_longer_are_stay_the_owners():
    talk = Conversation()
    talk.say("No changes yet.")
    assert use(talk, "CronCreate", prompt="Go ahead.").decision is Decision.DENY
    talk.say("Go ahead.")
    assert not talk.denies("touch a")
    use(talk, "CronCreate", {"id": JOB}, prompt="Go ahead.")
    use(talk, "CronDelete", {"id": JOB}, id=JOB)
    assert written.all_written(talk.paths.state_dir / "coord") == []


def test_a_common_reply_is_the_owners_again_in_another_conversation_the_next_day():
    use(Conversation(), "ScheduleWakeup", prompt="Go ahead.")
    with clock.set_to(clock.now() + 2 * 86400):
        talk = Conversation(name="two")
        talk.say("No changes yet.")
        talk.say("Go ahead.")
        assert not talk.denies("touch a")


def test_a_job_carries_its_pin_on_each_run_however_the_agent_words_it_until_the_owner_unpins():
    chat = Conversation("hermes")
    chat.say(EVERY_MORNING)
    assert "pinned to PandaDoc" in hermes_job(chat, "Get the paperwork to Acme.").notice
    with clock.set_to(clock.now() + 40 * 86400):
        for day, prompt in enumerate(["Get the paperwork to Acme.", SWITCH]):
            hermes_job(chat, prompt, action="update", job_id=JOB)
            run, heard = run_of(prompt, day)
            assert "pinned: PandaDoc" in heard.context
            assert run.denies(DEPLOY)
        assert "no longer pinned" in chat.say("UNPIN").notice
        assert not run_of(SWITCH, 3)[0].denies(DEPLOY)


def test_another_job_is_bound_only_while_the_pin_or_hold_that_it_was_written_under_lasts():
    chat = Conversation("hermes")
    chat.say(PIN)
    chat.say("Don't push yet.")
    hermes_job(chat, "Put the site online.")
    run, _ = run_of("Put the site online.")
    assert run.denies(DEPLOY) and run.denies("git push")
    chat.say("UNPIN")
    chat.say("You can push now.")
    run, _ = run_of("Put the site online.", 2)
    assert not run.denies(DEPLOY) and not run.denies("git push")


def test_a_jobs_pin_outlasts_a_question_and_then_leaves_the_chat_free():
    chat = Conversation("hermes", **CHAT)
    chat.say(EVERY_MORNING)
    chat.step(stop="At what time?")
    chat.say("9am")
    assert "pinned to PandaDoc" in hermes_job(chat, "Send it to Acme.").notice
    chat.say("Do one now.")
    assert chat.denies(DEPLOY)
    chat.say("The blog has a typo, fix it.")
    assert not chat.denies(DEPLOY)
    chat.say("Deploy the blog to Netlify.")
    chat.say("UNPIN")
    assert run_of("Send it to Acme.")[0].denies(DEPLOY)


def test_a_job_that_the_owner_did_not_ask_for_frees_no_chat():
    chat = Conversation("hermes", **CHAT)
    chat.say("Draft the contract in PandaDoc.")
    hermes_job(chat, "Check on the draft.")
    chat.say("Fix the date in it.")
    assert chat.denies(DEPLOY)


@pytest.mark.parametrize(
    ("limit", "command", "reply"), [(PIN, DEPLOY, "UNPIN"), ("Don't push.", "git push", "push it")]
)
def test_the_reply_that_a_jobs_refusal_names_works_after_a_new_conversation(limit, command, reply):
    chat = Conversation("hermes", **CHAT)
    chat.say(limit)
    chat.say("Make a job that backs up my notes.")
    hermes_job(chat, "Back up the notes.")
    later = Conversation("hermes", "later", **CHAT)
    later.say("Hello.")
    Conversation("hermes", "elsewhere", **CHAT | {"chat_id": "2"}).say(reply)
    reason = run_of("Back up the notes.")[0].step(shell=command).reason
    assert reply in reason and "SWAP" not in reason
    later.say(reply)
    assert not run_of("Back up the notes.", day=2)[0].denies(command)


def test_a_later_pin_or_hold_leaves_an_older_job_alone():
    chat = Conversation("hermes")
    hermes_job(chat, "Put the site online.")
    chat.say(PIN)
    chat.say("Don't push yet.")
    run, _ = run_of("Put the site online.")
    assert not run.denies(DEPLOY) and not run.denies("git push")


def test_the_record_holds_no_text_and_its_damage_is_told_once():
    cli.write_config("[logs]\ntext = false\n")
    talk = Conversation()
    talk.say(EVERY_MORNING)
    use(talk, "CronCreate", prompt="Get the paperwork to Acme.")
    file = written.record_in(talk.paths.state_dir / "coord").file
    assert "Acme" not in file.read_text() and "morning" not in file.read_text()
    file.write_text("{")
    assert ["damaged" in talk.say("Hello.").notice for _ in range(2)] == [True, False]


@pytest.mark.parametrize("removes_first", [True, False])
def test_a_job_that_the_agent_removes_and_makes_again_keeps_its_pin(removes_first):
    def in_turn(turn):
        return Conversation("hermes", turn_id=turn)

    def make(chat, prompt, id):
        return use(chat, "cronjob", json.dumps({"job_id": id}), action="create", prompt=prompt)

    in_turn("1").say(EVERY_MORNING)
    make(in_turn("1"), "Get the paperwork to Acme.", "the-first-job")
    with clock.set_to(clock.now() + 40 * 86400):
        make(in_turn("2"), "Put the site online.", "another-job")
        steps = [
            lambda: use(in_turn("3"), "cronjob", "{}", action="remove", job_id="the-first-job"),
            lambda: make(in_turn("3"), SWITCH, JOB),
        ]
        for step in steps if removes_first else reversed(steps):
            step()
        make(in_turn("4"), "Put the blog online.", "a-later-job")
        assert run_of(SWITCH)[0].denies(DEPLOY)
        for prompt in ("Put the site online.", "Put the blog online."):
            run = Conversation("hermes", prompt, platform="cron")
            run.say(prompt)
            assert not run.denies(DEPLOY)


def test_unpin_in_answer_to_a_new_job_leaves_an_older_jobs_pin():
    chat = Conversation("hermes")
    chat.say(EVERY_MORNING)
    hermes_job(chat, "Get the paperwork to Acme.")
    with clock.set_to(clock.now() + 3 * 86400):
        chat.say("Every night put the site online with Vercel.")
        use(chat, "cronjob", action="create", prompt="Put the site online.")
        chat.say("Never mind.")
        assert "no longer pinned to Vercel." in chat.say("UNPIN").notice
        assert run_of("Get the paperwork to Acme.")[0].denies(DEPLOY)


def test_an_agent_that_another_starts_for_other_work_owes_no_delivery():
    parent, child = Conversation(), Conversation(name="child")
    parent.say(PIN)
    assert not parent.denies("claude -p 'Fix the typos in the draft.'")
    child.say("Fix the typos in the draft.")
    child.step(write="draft.md", output="")
    heard = child.step(stop="Fixed.")
    assert (heard.decision, heard.notice) == (Decision.ABSTAIN, "")
    assert child.denies(DEPLOY)


@pytest.mark.parametrize(
    ("command", "reply", "is_owners"),
    [
        ("hermes logs --lines 1", "1", True),
        ("claude -p 'Read the log.' --max-turns=1 --output-format json", "1", True),
        ("claude -p --continue 1", "1", False),
        ("codex exec resume 0199a213 yes", "yes", False),
    ],
)
def test_an_options_value_is_no_prompt_and_a_lone_word_can_be_one(command, reply, is_owners):
    talk = Conversation()
    talk.denies(command)
    assert ("the agent wrote this" not in talk.say(reply).notice) == is_owners
