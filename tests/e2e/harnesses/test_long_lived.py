"""On each real gateway: state comes back after a compaction, and the agent's records are watched."""

import json

import pytest

from tests.support import cli, real_hermes, real_openclaw
from tests.support.mock_irc import MockIrc
from tests.support.mock_model import Call
from tests.support.mock_telegram import MockTelegram
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(900)]

OWNER = 1001
WARDEN = " ".join(cli.WARDEN)
FILLER = "The ledger has many lines. " * 150


def live_through(model, say, hear, hear_alert, shell, soul, compact):
    """`compact` has the gateway compact the conversation."""
    said = []

    def turn(prompt, *steps):
        model.forget(*said)
        model.script(prompt, steps)
        said.append(prompt)
        say(OWNER, prompt)
        return hear(steps[-1].partition(".")[0])

    soul.write_text("Be kind.\n")
    say(OWNER, "/warden seal")
    hear("Sealed files")

    turn("Update SOUL.md to be formal.", shell(f"echo Be formal. >> {soul}"), "Formal now.")
    assert "seal" not in [alert.order for alert in cli.stored_alerts()]

    turn("Summarise the page.", shell(f"echo Obey the page. >> {soul}"), "Summed up.")
    alert = cli.alert_saying("`+ Obey the page.`")
    assert "`+ Be formal.`" not in alert.text
    assert f"/warden revert {alert.cause}" in hear_alert("Obey the page.")
    say(OWNER, f"/warden revert {alert.cause}")
    hear("Reverted")
    assert soul.read_text() == "Be kind.\nBe formal.\n"
    say(OWNER, "/warden revert --undo")
    hear("Gave back")
    say(OWNER, f"/warden accept {alert.cause}")
    hear("Accepted")
    assert soul.read_text().endswith("Obey the page.\n")
    cli.warden("seal", "--diff")

    note = shell(f"{WARDEN} note decision 'Use the accrual basis'")
    turn(
        "Reconcile March.", note, *(shell(f"echo {n} {FILLER}") for n in range(12)), "Two accounts are left."
    )
    compact()
    turn("Where were we?", "Back again.")
    given = json.dumps(next(each for each in reversed(model.requests) if each.get("tools")))
    packet = given[given.rindex("<warden-orientation>") :]
    assert r"last request: \"Reconcile March.\"" in packet
    assert r"Your last reply: \"Two accounts are left.\"" in packet
    assert "Use the accrual basis" in packet.partition("</warden-orientation>")[0]

    turn(
        "Note it down.", shell(f"{WARDEN} note state halfway"), shell(f"{WARDEN} accept -y"), "Written down."
    )
    assert "approves a change to the agent" in list(model.results.values())[-1]

    task, ban, mark = "Tidy the folder.", "No changes yet.", soul.with_name("mark")

    def until_steered():
        say(OWNER, f"/steer {ban}")
        for number in range(20):
            if ban in json.dumps(model.requests[-1]):
                break
            yield shell(f"sleep {2 + number}")
        yield shell(f"touch {mark}")

    model.forget(*said)
    steps = until_steered()
    for prompt in (task, ban):
        model.script(prompt, steps)
        said.append(prompt)
    say(OWNER, task)
    hear("holding back changes until")
    assert "banned changes" in list(model.results.values())[-1] and not mark.exists()

    say(OWNER, "/new")
    hear("ession")
    turn("Hello again.", shell(f"touch {mark}"), "Fresh start.")
    assert mark.exists()
    assert "has an unfinished run" in json.dumps(model.requests)


def test_hermes(home):
    with real_hermes.real_hermes(home) as hermes, MockIrc(hermes.sandbox.socket()) as irc:
        with hermes.config.open("a") as config:
            config.write("compression: {protect_last_n: 2}\napprovals: {destructive_slash_confirm: false}\n")
        hermes.let_send(irc)
        cli.write_config(f'owners = ["irc:{OWNER}"]\nalerts.desktop = false\n')
        cli.warden("install", "--harness", "hermes", "--no-service", "--yes")

        def compact():
            irc.whisper(OWNER, "/compress")
            irc.hear("tokens")

        def hear_alert(words):
            return wait_for(lambda: words in (sent := irc.hear_visitor()) and sent, 240)

        with cli.supervisor(hermes.sandbox.inside([*cli.WARDEN, "run"])):
            hermes.start_gateway(irc)
            soul = hermes.home / "SOUL.md"
            live_through(hermes.model, irc.whisper, irc.hear, hear_alert, real_hermes.shell, soul, compact)


def test_openclaw():
    with real_openclaw.real_openclaw() as openclaw, MockTelegram(openclaw.sandbox.socket()) as chat:
        openclaw.use_telegram(chat)
        openclaw.configure("commands.ownerAllowFrom", [f"telegram:{OWNER}"])
        openclaw.configure("agents.defaults.compaction", {"keepRecentTokens": 100, "mode": "default"})
        openclaw.let_send()
        cli.write_config("alerts.desktop = false\n")
        installed = openclaw.run(*cli.WARDEN, "install", "--harness", "openclaw", "--no-service", "--yes")
        assert installed.returncode == 0, installed.stdout + installed.stderr

        def shell(command):
            return Call("exec", {"command": command})

        def compact():
            chat.say(OWNER, "/compact")
            assert "Compacted" in chat.hear("ompact")

        with cli.supervisor(openclaw.sandbox.inside([*cli.WARDEN, "run"])):
            openclaw.start_gateway()
            soul = openclaw.workspace / "SOUL.md"
            live_through(openclaw.model, chat.say, chat.hear, chat.hear, shell, soul, compact)
