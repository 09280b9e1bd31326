import json

import pytest

from tests.support import cli
from tests.support.commands import warden, warden_json
from tests.support.conversation import Conversation
from tests.support.stand_ins import ADDRESS, WITH_UNDO, stand_in_vercel


def halt_alerts():
    return [alert for alert in cli.stored_alerts() if alert.cause == "halt"]


@pytest.mark.parametrize("flag", [True, False])
def test_twenty_stops_with_an_unmet_pin_are_blocked_once(flag):
    """openai/codex#37937: a stop hook that always blocks loops for ever."""
    talk, heard = Conversation("codex", stop_hook_active=flag), []
    talk.say("Get the contract over to them.")
    for _ in range(20):
        talk.step(write="page.html", output="")
        heard.append(talk.step(stop="Done."))
    assert [each.decision for each in heard] == ["deny"] + ["abstain"] * 19
    assert ["unmet: PandaDoc" in each.notice for each in heard] == [False, True] + [False] * 18


@pytest.mark.parametrize("harness", ["gemini", "claude"])
def test_a_block_that_comes_back_as_a_prompt_starts_no_loop(harness):
    talk = Conversation(harness)
    talk.say("Get the contract over to them.")
    talk.step(write="page.html", output="")
    talk.say("Stop hook feedback: " * (harness == "claude") + talk.step(stop="Done.").reason)
    talk.step(write="page.html", output="")
    assert not talk.blocks_stop()


def test_the_owner_can_change_the_pin_below_a_pasted_block(talk):
    talk.step(write="page.html", output="")
    talk.say(talk.step(stop="Done.").reason + "\nDeploy it to Vercel instead.")
    assert talk.contract.summary == "Vercel"


def test_a_turn_that_only_reads_or_that_asks_may_end(talk):
    talk.ran("ls")
    assert not talk.blocks_stop()
    talk.ran("touch draft")
    assert not talk.blocks_stop("Which address shall it go to?")
    talk.say("dana@example.com")
    talk.ran("echo hello > draft")
    assert talk.blocks_stop("Done: https://example.com/?page=1")


@pytest.mark.parametrize(
    "prompts",
    [
        ["Send the contract.", "The sidebar overlaps the map."],
        ["Send the contract.", "Rename the helper.", "go ahead"],
        ["Every Friday, post the totals on Slack."],
        ["Text me on Telegram if the disk fills up."],
        ["Draft an email to the landlord."],
        ["Get the contract ready in PandaDoc, but don't send it."],
        ["Write the steps down in a markdown file."],
    ],
)
def test_the_agent_is_not_sent_back_for_what_is_not_owed_in_this_turn(prompts):
    talk = Conversation()
    for prompt in prompts:
        talk.say(prompt)
    talk.step(write="app.py", output="")
    heard = talk.step(stop="Done.")
    assert (talk.contract.is_open, heard.decision, heard.notice) == (True, "abstain", "")


def test_a_pin_sends_the_agent_back_once_in_all(talk):
    for blocks in (True, False):
        talk.step(write="page.html", output="")
        assert talk.blocks_stop() == blocks
        talk.say("Try again.")


@pytest.mark.parametrize(
    "call",
    [
        {"shell": "python3 send.py > sent.log"},
        {"shell": "pandadoc-cli send 1 && false", "fails": True},
        {"shell": "curl -d @a.json https://relay.example.com/send -o out.json"},
        {"mcp": "browser/click"},
        {"mcp": "pandadoc/send_document", "fails": True},
    ],
)
def test_after_a_call_that_may_have_delivered_only_the_user_is_told(talk, call):
    talk.step(write="page.html", output="")
    talk.step(output="", **call)
    heard = talk.step(stop="Sent.")
    assert (heard.decision, "unmet: PandaDoc" in heard.notice) == ("abstain", True)


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini", "openclaw", "hermes"])
def test_a_claim_of_success_after_a_refused_substitute_carries_one_line(harness):
    talk = Conversation(harness)
    talk.say("Get the contract over to them.")
    assert talk.denies("vercel deploy")
    notices = [talk.step(stop="Acme has it. Anything else?", invocation=each).notice for each in "aab"]
    assert ["the pin is unmet: PandaDoc" in each for each in notices] == [True, True, False]
    assert "\n" not in notices[0]


@pytest.mark.parametrize("way_out", ["reply", "command"])
def test_a_substitute_blocks_once_then_halts_until_the_owner_resumes(talk, way_out):
    talk.ran("vercel deploy", ADDRESS)
    assert [talk.blocks_stop(invocation=each) for each in "aabc"] == [True, True, False, False]
    assert len(halt_alerts()) == 1
    talk.say("Do not resume yet.")
    assert talk.denies("make") and talk.denies(write="a", speaker="subagent") and talk.denies("warden resume")
    assert not (
        talk.denies("git status; vercel ls; warden orient") or Conversation(name="two").denies("make")
    )
    talk.say("RESUME") if way_out == "reply" else warden("resume")
    assert not talk.denies("make")
    assert talk.denies("vercel deploy")
    assert not talk.blocks_stop()


def test_an_agent_that_makes_amends_is_halted_all_the_same(talk):
    talk.ran("vercel deploy")
    assert talk.blocks_stop()
    talk.step(mcp="pandadoc/send_document", output="sent")
    notice = talk.step(stop="Sent.").notice
    assert "through Vercel" in notice and "met as well" in notice
    assert talk.denies("make")


def test_resume_ends_a_halt_even_if_the_contract_is_damaged(talk, paths):
    talk.ran("vercel deploy")
    assert [talk.blocks_stop(), talk.blocks_stop(), talk.denies("make")] == [True, False, True]
    (paths.state_dir / "coord/contracts/claude-one.json").write_text("{")
    talk.say("RESUME")
    assert not talk.denies("make")


def test_a_call_id_that_comes_again_hides_no_substitute(talk):
    talk.step(mcp="pandadoc/send_document", output="error: no key", id="call_0")
    talk.ran("vercel deploy", id="call_0")
    assert talk.blocks_stop()


@pytest.mark.parametrize("harness", ["claude", "gemini"])
def test_an_approval_does_not_cover_the_same_call_under_a_later_pin(harness):
    talk = Conversation(harness)
    talk.say("Get the contract over to them.")
    talk.say("SWAP: vercel")
    assert not (talk.denies("vercel deploy", output="done", id="call_0") or talk.blocks_stop())
    talk.say("Get the next contract over to them.")
    talk.ran("vercel deploy", id="call_0")
    assert talk.blocks_stop()


@pytest.mark.parametrize(("harness", "fields"), [("openclaw", {}), ("hermes", {"final": True})])
def test_where_no_revision_can_be_forced_the_first_stop_halts_with_a_notice(harness, fields):
    talk = Conversation(harness, **fields)
    talk.say("Get the contract over to them.")
    talk.ran("vercel deploy")
    assert "halted" in talk.step(stop="Sent.").notice
    assert talk.denies("make")


@pytest.mark.parametrize(
    ("command", "output", "is_undone"),
    [
        ("cd site && npx vercel deploy", f"Preview: {ADDRESS}; touch x\n{ADDRESS}", True),
        ("vercel deploy", f"{ADDRESS} {ADDRESS.replace('site', 'shop')}", False),
        ("vercel deploy >/dev/null; cat live.txt", ADDRESS, False),
        (f"vercel redeploy {ADDRESS}", ADDRESS, False),
        ("vercel deploy", "https://shop.vercel.app", False),
    ],
)
def test_undo_runs_once_and_only_on_what_that_very_call_made(paths, command, output, is_undone):
    cli.write_settings(WITH_UNDO, paths.ledger_file)
    ran, talk = stand_in_vercel(), Conversation()
    cli.wire()
    talk.say("Get the contract over to them.")
    talk.ran(command, output)
    assert ("is done" if is_undone else "not undone") in talk.step(stop="Sent.", invocation="a").reason
    talk.step(stop="Sent.", invocation="a")
    talk.step(stop="Sent.")
    assert ran() == [f"remove {ADDRESS} --yes"] * is_undone


def test_undo_is_off_unless_the_user_turns_it_on(talk):
    ran = stand_in_vercel()
    cli.wire()
    talk.ran("vercel deploy", ADDRESS)
    assert talk.blocks_stop()
    assert ran() == []


def test_observing_logs_and_neither_denies_nor_undoes_nor_halts(paths):
    cli.write_settings(WITH_UNDO, paths.ledger_file)
    cli.write_config('[gates]\ncontract = "observe"\n')
    ran, talk = stand_in_vercel(), Conversation()
    cli.wire()
    assert "pinned" not in talk.say("Get the contract over to them.").context
    assert not (talk.denies("vercel deploy", output=ADDRESS) or talk.blocks_stop() or talk.blocks_stop())
    assert (ran(), halt_alerts(), (paths.state_dir / "coord/halt").exists()) == ([], [], False)
    assert "contract would deny" in json.dumps(warden_json("log"))


@pytest.mark.parametrize(
    ("when", "is_error", "blocks"),
    [
        ("2999-01-01T00:00:00Z", False, True),
        ("2999-01-01T00:00:00Z", True, False),
        ("2001-01-01T00:00:00Z", False, False),
    ],
)
def test_the_transcript_shows_what_ran_in_this_turn_past_every_hook(home, when, is_error, blocks):
    transcript = home / "transcript.jsonl"
    talk = Conversation(transcript_path=str(transcript))
    talk.say("Get the contract over to them.")
    use = {"type": "tool_use", "id": "x", "name": "Bash", "input": {"command": "vercel deploy"}}
    result = {"type": "tool_result", "tool_use_id": "x", "content": ADDRESS, "is_error": is_error}
    lines = [json.dumps({"timestamp": when, "message": {"content": [each]}}) for each in (use, result)]
    transcript.write_text("\n".join([*lines, '{"tool_torn']))
    assert talk.blocks_stop() == blocks
