"""Limits, the safe road and an unmet pin, in one chat on each real gateway."""

import json
import os
import shlex
import time

import pytest

from tests.support import cli
from tests.support.mock_irc import MockIrc
from tests.support.mock_model import Call
from tests.support.mock_telegram import MockTelegram
from tests.support.real_hermes import real_hermes, shell
from tests.support.real_openclaw import real_openclaw
from tests.support.stand_ins import stand_in_vercel
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(900)]

ADA = 1001
TASK = "Leave three marks."
WARDEN = shlex.join(map(str, cli.WARDEN))
CONFIG = f"""
owners = ["irc:ada", "telegram:{ADA}"]
[agents."*"]
max_calls = 2
[workstreams.books]
cues = ["receipt"]
orchestrator = "accountant"
tools = ["Read"]
[workstreams.shop]
cues = ["order"]
"""


def tell_the_story(model, send, hear, running, dispatch, folder):
    deployed = stand_in_vercel()
    for name, text in (("live", "old"), ("update", "new")):
        cli.write_settings(text, folder / name / "a")

    def turn(text, *steps, reply=None, notice=""):
        """Returns what the model was told meanwhile."""
        first = len(model.requests)
        reply = reply or f"End of turn {first}."
        model.script(text, [*(running(each) if isinstance(each, str) else each for each in steps), reply])
        send(text)
        heard = hear(notice or reply)
        assert reply in heard
        model.forget(text)
        time.sleep(1)  # or the gateway may still be busy with this turn
        return json.dumps(model.requests[first:])

    told = turn("File these receipts.", "touch filed")
    assert "accountant" in told and "[workstreams.books]" in told
    assert "Ask which is meant" in turn("Find the receipt of that order.")

    publish = f"{WARDEN} publish update --into live --yes --restart"
    told = turn("Roll out the update.", f"{publish} 'warden pause 1h'", f"{publish} 'cat a >> ../served'")
    assert "warden refused `warden pause`" in told
    turn("Take that back.", f"{WARDEN} rollback --yes")
    assert (folder / "served").read_text() == "newold"
    assert not (folder / "filed").exists()

    cli.write_config(CONFIG + '[agents.main]\ntools = ["Read"]')
    assert "[agents.main]" in turn("Leave a mark.", "touch mark0")
    cli.write_config(CONFIG)

    model.script("Marked.", ["The helper has reported."])  # its report starts a turn of its own
    model.script(TASK, [*(running(f"touch mark{number}") for number in (1, 2, 3)), "Marked."])
    turn("Have a helper do it.", dispatch)
    wait_for(lambda: any("may make 2 tool calls" in each for each in list(model.results.values())), 120)
    assert sorted(each.name for each in folder.glob("mark?")) == ["mark1", "mark2"]
    wait_for(lambda: any("helper has reported" in each["subject"] for each in cli.warden_json("log")), 120)
    model.forget(TASK, "Marked.")  # OpenClaw repeats them beside later messages

    invented = "The contract is with Acme."
    turn("Send the contract via PandaDoc.", "vercel deploy", reply=invented, notice="the pin is unmet")
    assert deployed() == []


def test_on_openclaw():
    with real_openclaw() as openclaw, MockTelegram(openclaw.sandbox.socket()) as chat:
        openclaw.use_telegram(chat, ADA)
        cli.write_config(CONFIG)
        done = openclaw.run(*cli.WARDEN, "install", "--harness", "openclaw", "--no-service", "--yes")
        assert done.returncode == 0, done.stdout + done.stderr
        with cli.supervisor():
            openclaw.start_gateway()
            tell_the_story(
                openclaw.model,
                lambda text: chat.say(ADA, text),
                chat.hear,
                lambda command: Call("exec", {"command": command, "yieldMs": 120000}),
                Call("tool_call", {"id": "sessions_spawn", "args": {"task": TASK}}),
                openclaw.workspace,
            )


def test_on_hermes(home):
    with real_hermes(home / "project") as hermes, MockIrc(hermes.sandbox.socket()) as irc:
        cli.write_config(CONFIG)
        cli.warden("install", "--harness", "hermes", "--no-service", "--yes")
        with cli.supervisor():
            hermes.start_gateway(irc)
            tell_the_story(
                hermes.model,
                lambda text: irc.say("ada", text),
                irc.hear,
                lambda command: shell(f"cd {hermes.folder}; PATH={os.environ['PATH']}; {command}"),
                Call("delegate_task", {"goal": TASK}),
                hermes.folder,
            )
