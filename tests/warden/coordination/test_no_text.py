"""What is typed is looked for in every file under the home, after whole conversations."""

import dataclasses
import re

import pytest

from tests.support import cli
from tests.support.conversation import Conversation
from tests.support.guards import put_live
from warden.selftest.conversations import load_corpus

NO_TEXT = "[logs]\ntext = false\n"
SECRET = "hunter2!"


def all_stored(home):
    return "\n".join(file.read_text(errors="replace") for file in home.rglob("*") if file.is_file())


def phrases(text):
    words = re.findall(r"[a-z]+", text.lower())
    return {" ".join(words[start : start + 3]) for start in range(len(words) - 2)}


def play_the_corpus():
    """Returns the phrases that were typed, and each step's decision."""
    typed, decisions = set(), []
    for number, conversation in enumerate(load_corpus()):
        talk = Conversation(name=str(number))
        for line in (each for each in conversation.lines if each.speaker in ("owner", "subagent")):
            decisions.append(talk.step(**dataclasses.asdict(line)).decision)
            typed |= phrases(line.prompt or line.shell or line.stop or "")
    return typed, decisions


def test_the_gates_decide_the_same_and_no_three_words_in_a_row_are_stored(home):
    cli.wire()
    cli.write_config(NO_TEXT)
    Conversation(name="first").say("Hello")
    shipped = phrases(all_stored(home))
    typed, decisions = play_the_corpus()
    assert (typed - shipped) & phrases(all_stored(home)) == set()

    cli.write_config('coordination_dir = "~/with-text"\n')
    assert play_the_corpus()[1] == decisions
    assert len((typed - shipped) & phrases(all_stored(home))) > len(typed - shipped) / 2


@pytest.mark.parametrize("config", ["", NO_TEXT])
def test_a_secret_reaches_no_file_through_a_quotation_or_a_guard(home, config):
    cli.wire()
    cli.write_config(f'{config}[gates]\ninform = "deny"\n')
    put_live('grep -o "hunter2." >&2 && exit 2; exit 0')
    talk = Conversation()
    talk.say(f"The password is {SECRET} here. Why does {SECRET} fail?")
    assert '("")' not in talk.step(shell="touch a").reason
    talk.say(f"My password is {SECRET}. Do not change anything with {SECRET} yet.")
    assert SECRET in talk.step(shell=f"redis-cli -a {SECRET} flushall").reason
    assert SECRET not in all_stored(home)


def test_a_running_supervisor_stores_no_text_in_views_alerts_or_its_own_log(home):
    cli.wire()
    cli.write_config(NO_TEXT)
    put_live("grep -o 'zebra[a-z]*' >&2 && exit 1; exit 0")
    with cli.supervisor():
        for prompt in ("Send the zebras report as a PDF.", "Look at the zebras. No changes yet."):
            payload = cli.shell_payload("", hook_event_name="UserPromptSubmit", prompt=prompt)
            cli.call_hook(payload, "UserPromptSubmit")
        assert "banned changes" in cli.call_hook("touch zebras").denial
        cli.alert_saying("guard broken")
        cli.warden("note", "state", "Half done", "--run", "claude-session-1")  # this refreshes the views
    assert "Half done" in next(home.rglob("ACTIVE.md")).read_text()
    assert "text is not kept" in " ".join(cli.warden("log").stdout.split())
    assert "zebras" not in all_stored(home.parent)
