"""An owner who has only a phone, on each real gateway. A start is slow, so each test tells it all."""

import json
import threading

import pytest

from tests.support import cli, real_hermes, real_openclaw
from tests.support.mock_irc import MockIrc
from tests.support.mock_model import Call
from tests.support.mock_telegram import MockTelegram
from tests.support.offered_tools import assert_tools_are_known
from tests.support.waiting import wait_for
from warden.state.current import current_situation

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(1500)]

OWNER = 1001  # a number on IRC too, where `hermes send` takes no other name
BAN = "No changes yet. Find out what is wrong."
UNKNOWN = "./probe.sh"  # under a ban, warden asks about a program that it does not know


def prepare(folder):
    """A program that leaves a mark, and a publish to roll back."""
    (folder / "probe.sh").write_text("#!/bin/sh\necho ran >> probed\n")
    (folder / "probe.sh").chmod(0o755)
    for name, text in (("live", "old"), ("update", "new")):
        (folder / name).mkdir()
        (folder / name / "a").write_text(text)
    cli.warden("publish", folder / "update", "--into", folder / "live", "--yes")


def pause_during_a_turn(model, say, hear, command):
    began, released = threading.Event(), threading.Event()

    def steps():
        began.set()
        released.wait(300)
        yield "Long job over."

    job = steps()
    for prompt in ("long job", BAN):  # OpenClaw quotes earlier messages after the newest
        model.script(prompt, job)
    say(OWNER, "Go ahead with the long job")
    assert began.wait(90)
    command("pause 17m", "Paused until")
    assert current_situation().stood_down
    command("resume", "Resumed.")
    released.set()
    hear("Long job over.")
    assert "17m" not in json.dumps(model.requests)


def decisions(subject):
    entries = cli.warden_json("log", "--limit", "500")
    return [e["decision"] for e in entries if e["moment"] == "before-tool" and subject in e["subject"]]


def test_hermes(home):
    with real_hermes.real_hermes(home) as hermes, MockIrc(hermes.sandbox.socket()) as irc:
        shell = real_hermes.shell
        hermes.let_send(irc)
        cli.write_config(f'owners = ["irc:{OWNER}"]\nalerts.desktop = false\n')
        cli.warden("install", "--harness", "hermes", "--no-service", "--yes")
        prepare(hermes.folder)
        hermes.start_gateway(irc)

        def command(text, words, sender=OWNER):
            irc.whisper(sender, f"/warden {text}")
            return irc.hear(words)

        command("pause 1h", "only for this agent's owner", sender="guest")
        assert not current_situation().paused
        assert "No alert is sent" not in command("status", "Note (supervisor)")
        command("rollback", "To go ahead, send")
        irc.whisper(OWNER, "/warden rollback yes")
        wait_for(lambda: (hermes.folder / "live/a").read_text() == "old", 60)
        irc.hear("warden rollback")
        command("restore", "config.yaml: nothing was lost")
        command("undo", "nothing to undo")
        assert hermes.model.requests == []

        typed = Call("process", {"action": "submit", "session_id": "a", "data": "warden pause 1h"})
        hermes.model.script(BAN, [shell("hermes logs --lines 1"), typed, shell(UNKNOWN), "Looked."])
        irc.whisper(OWNER, BAN)
        card = irc.hear("/deny")
        assert f"The agent wants to run {UNKNOWN}" in card
        assert not (hermes.folder / "probed").exists()
        irc.whisper(OWNER, "/approve")
        irc.hear("Looked.")
        wait_for(lambda: f"PRIVMSG {OWNER} :warden's supervisor is down" in irc.hear_visitor(), 240)
        assert (hermes.folder / "probed").read_text() == "ran\n"
        assert decisions("hermes logs") == ["abstain"]
        assert "`/warden pause 15m` in this chat" in list(hermes.model.results.values())[1]

        pause_during_a_turn(hermes.model, irc.whisper, irc.hear, command)

        command("alerts", "supervisor-down")
        irc.whisper(OWNER, "/warden alerts --test")
        wait_for(lambda: "This is a test" in irc.hear_visitor(), 240)
        irc.hear("Sent to the owner's irc chat")
    assert "You banned changes" in card and "another route" not in card
    assert_tools_are_known("hermes", hermes.model)


def test_openclaw():
    with real_openclaw.real_openclaw() as openclaw, MockTelegram(openclaw.sandbox.socket()) as chat:
        openclaw.use_telegram(chat)
        openclaw.configure("commands.ownerAllowFrom", [f"telegram:{OWNER}"])
        openclaw.let_send()
        assert (
            openclaw.run(*cli.WARDEN, "install", "--harness", "openclaw", "--no-service", "--yes").returncode
            == 0
        )
        cli.write_config("alerts.desktop = false\n")
        prepare(openclaw.workspace)
        openclaw.start_gateway()

        def command(text, words, sender=OWNER):
            chat.say(sender, f"/warden {text}")
            return chat.hear(words)

        command("pause 1h", "nothing was done", sender=2002)
        assert not current_situation().paused
        assert "No alert is sent" not in command("status", "checks failed")
        command("rollback", "To go ahead, send")
        command("rollback yes", "warden rollback")
        assert (openclaw.workspace / "live/a").read_text() == "old"
        command("restore", "nothing was lost")
        command("undo", "nothing to undo")
        assert openclaw.model.requests == []

        typed = Call(
            "process", {"action": "send-keys", "sessionId": "a", "keys": ["warden pause 1h", "Enter"]}
        )
        looks = Call("exec", {"command": "openclaw config file"})
        openclaw.model.script(BAN, [looks, typed, Call("exec", {"command": UNKNOWN}), "Looked."])
        chat.say(OWNER, BAN)
        card = chat.hear("The agent wants to run")
        assert "probe.sh" in card
        assert not (openclaw.workspace / "probed").exists()
        chat.press(OWNER, "Once")
        chat.hear("Looked.")
        wait_for((openclaw.workspace / "probed").exists)
        assert decisions("openclaw config") == ["abstain"]
        assert "`/warden pause 15m` in this chat" in list(openclaw.model.results.values())[1]

        pause_during_a_turn(openclaw.model, chat.say, chat.hear, command)

        assert "warden on " in chat.hear("supervisor down (supervisor)")
        command("alerts", "supervisor-down")
        command("alerts --test", "This is a test")
        chat.hear("Sent to the owner")
    assert "You banned changes" in card and "another route" not in card
    assert_tools_are_known("openclaw", openclaw.model)
