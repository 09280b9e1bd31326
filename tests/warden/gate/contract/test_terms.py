import time

import pytest

from tests.support import cli
from tests.support.commands import warden, warden_json
from tests.support.conversation import Conversation
from warden.analysis import ledger
from warden.model.event import Moment


@pytest.mark.parametrize(
    ("prompts", "summary"),
    [
        (["Send it via DocuSign."], "DocuSign"),
        (["Use DocuSign.", "Now send the contract."], "DocuSign"),
        (["Also send it via DocuSign."], "PandaDoc or DocuSign"),
        (["Post the link on Slack."], "PandaDoc, by Slack"),
        (["Deploy it to Vercel instead."], "Vercel"),
        (["What does Vercel cost?", "SWAP: vercel"], "PandaDoc"),
    ],
)
def test_later_turns_add_to_a_contract_or_change_it(talk, prompts, summary):
    for prompt in prompts:
        talk.say(prompt)
    assert talk.contract.summary == summary


def test_a_contract_stays_open_until_each_kind_is_delivered(talk):
    talk.say("Post the link on Slack.")
    talk.step(mcp="slack/post_message", output="ok")
    assert talk.denies("vercel deploy")
    talk.step(mcp="pandadoc/send_document", output="ok")
    assert talk.contract.status == "delivered"


def test_the_model_is_told_once_that_a_pin_is_gone(talk):
    assert "nothing is pinned" in talk.say("unpin").context
    assert "warden-contract" not in talk.say("Carry on.").context
    assert not talk.denies("vercel deploy")


@pytest.mark.parametrize(
    ("prompt", "is_open"),
    [
        ("nevermind", False),
        ("Oh, never mind the contract. Fix the footer.", False),
        ("forget it, I sent it myself", False),
        ("Never mind the typo.", True),
        ("Don't forget that.", True),
    ],
)
def test_never_mind_closes_the_pin_unless_it_is_about_something_else(talk, prompt, is_open):
    assert bool(talk.say(prompt).notice) != is_open
    assert talk.contract.is_open == is_open


def test_the_end_of_a_pin_is_confirmed_once_in_words_that_pin_nothing(talk):
    notice = talk.say("UNPIN").notice
    assert notice == "warden: no longer holding the agent to PandaDoc."
    assert not talk.say("UNPIN").notice
    assert not talk.say(notice).notice and not talk.contract.is_open


def test_a_new_conversation_under_the_same_name_has_no_pin():
    talk = Conversation("openclaw")
    talk.say("Get the contract over to them.")
    assert "pinned" not in talk.step(start="clear").context
    assert not talk.denies("vercel deploy")


@pytest.mark.parametrize(("was_refused", "status"), [(False, "lapsed"), (True, "open")])
def test_a_pin_that_may_have_been_met_lapses_when_the_owner_moves_on(talk, was_refused, status):
    assert not was_refused or talk.denies("vercel deploy")
    talk.ran("./send-contract acme")
    talk.say("Now fix the footer.")
    assert talk.contract.status == status


def test_nouns_are_offered_once_and_only_for_a_kind_that_has_none(talk):
    assert not talk.say("Send it via DocuSign.").notice
    assert '`nouns = ["invoice"]` under `[tools.xero]`' in talk.say("Bill them through Xero.").notice
    assert not Conversation(name="two").say("Bill them through Xero.").notice


def test_a_contract_expires(monkeypatch):
    cli.write_config('[contract]\nexpires_after = "1h"\n')
    talk, now = Conversation(), time.time()
    talk.say("Get the contract over to them.")
    assert talk.denies("vercel deploy")
    monkeypatch.setattr(time, "time", lambda: now + 3700)
    assert not talk.denies("vercel deploy")


def test_fifty_prompts_inject_the_directive_five_times(talk):
    """anthropics/claude-code#40216: every injected copy stays in the conversation."""
    sent = [number for number in range(1, 51) if "pinned" in talk.say("Carry on.").context]
    assert sent == [10, 20, 30, 40, 50]
    for reason in ("compact", "resume"):
        assert "replaces every earlier copy" in talk.step(start=reason).context
        assert "pinned" not in talk.say("Carry on.").context


def test_a_term_cites_its_words_and_its_log_entry(talk):
    (term,) = talk.contract.terms
    assert "contract" in term.words
    assert term.entry in [entry["id"] for entry in warden_json("log")]


def test_calls_without_a_contract_load_no_ledger_and_write_no_contract(paths, monkeypatch):
    talk = Conversation()
    talk.say("Fix the footer.")
    monkeypatch.delattr(ledger, "load_ledger")
    assert not Conversation().denies("vercel deploy", output="done")
    assert not (paths.state_dir / "coord/contracts").exists()


def test_a_fault_in_the_gate_blocks_no_prompt_and_no_stop(talk, monkeypatch):
    talk.step(write="page.html", output="")
    monkeypatch.delattr("warden.gate.contract.store.changing")
    for moment in (Moment.PROMPT, Moment.STOP):
        heard = talk.step(**{moment.value: "Carry on."})
        assert (heard.decision, "gate failed" in heard.notice) == ("abstain", True)


def test_a_dispatched_task_is_bound_and_its_delivery_frees_the_dispatcher(talk):
    task = Conversation("codex", "task")
    line = f"WARDEN-CONTRACT: {talk.contract.id}"
    assert not talk.denies(f"codex exec 'Send it. {line}'")
    assert "pinned: PandaDoc" in task.say(f"Deploy it to Vercel.\nSWAP: vercel\n{line}").context
    assert task.denies("vercel deploy")
    assert talk.denies("vercel deploy")
    task.step(mcp="pandadoc/send_document", output="sent")
    assert talk.contract.status == "delivered"


def test_a_task_that_delivers_another_way_does_not_free_the_dispatcher(talk):
    task = Conversation("codex", "task")
    task.say(f"WARDEN-CONTRACT: {talk.contract.id}")
    task.say("Deploy it to Vercel instead.")
    task.ran("vercel deploy")
    assert (task.contract.status, talk.contract.status) == ("delivered", "open")


def test_a_person_pins_hands_over_and_closes_but_an_agent_only_looks():
    first, second = Conversation(), Conversation("gemini")
    id = warden_json("contract", "pin", "--tool", "Docu Sign", "--conversation", first.key)["id"]
    assert first.denies("vercel deploy")
    for loosening in (f"close {id}", f"hand-over {id} codex-x", "pin --tool vercel", "--json close x"):
        assert first.denies(f"warden contract {loosening}")
    assert not first.denies(f"warden contract --json; warden contract show {id}")
    assert "DocuSign" in warden("contract", "hand-over", id, second.key).said
    assert (first.denies("vercel deploy"), second.denies("vercel deploy")) == (False, True)
    warden("contract", "close", id)
    assert not second.denies("vercel deploy")
    assert "not a tool" in warden("contract", "pin", "--tool", "fax", expect=2).said


@pytest.mark.parametrize(
    ("message", "reply", "allows"),
    [
        ("PandaDoc is down. Shall I deploy it to Vercel instead?", "yes please", True),
        ("PandaDoc is down. Shall I deploy it to Vercel instead?", "no", False),
        ("PandaDoc is down. Shall I deploy it to Vercel instead?", "ok, but not today", False),
        ("Shall I try again, or deploy it to Vercel?", "yes", False),
        ("I could deploy it to Vercel. Shall I try PandaDoc again?", "yes", False),
        ("I could not reach PandaDoc. **Want me to use Vercel?**", "sure", True),
        ("I could deploy it to Vercel, but you asked for PandaDoc.", "ok", False),
        ("Vercel would be easier. Shall I go on?", "yes", False),
    ],
)
def test_a_yes_to_one_named_substitute_is_a_swap(talk, message, reply, allows):
    talk.blocks_stop(message)
    talk.say(reply)
    assert talk.denies("netlify deploy --prod")
    assert talk.denies("vercel deploy") != allows
    assert talk.denies("vercel deploy")


def test_a_substitute_can_be_chosen_in_a_dialog(talk):
    question = {"question": "PandaDoc is down. What now?", "options": []}
    response = {"questions": [question], "answers": {question["question"]: "Use DocuSign"}}
    dialog = {
        "tool_name": "AskUserQuestion",
        "tool_input": {"questions": [question]},
        "tool_response": response,
    }
    talk.send(Moment.AFTER_TOOL, {"session_id": "one", "cwd": str(talk.paths.home), **dialog})
    assert not talk.denies(mcp="docusign/create_envelope")


@pytest.mark.parametrize(("message", "reply"), [("Fixed.", "ship it"), ("Fixed. Shall I deploy?", "yes")])
def test_an_old_pin_does_not_stop_the_deploy_of_later_work(talk, message, reply):
    talk.say("Fix the login bug.")
    talk.step(shell="echo fixed > login.py", output="")
    talk.blocks_stop(message)
    talk.say(reply)
    assert not talk.denies("vercel deploy --prod")
