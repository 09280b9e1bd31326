"""On each real gateway: state comes back after a compaction, and the agent's records are watched."""

import json

import pytest

from standing_orders.json5_document import Json5Document
from tests.support import cli, real_hermes, real_openclaw
from tests.support.mock_irc import MockIrc
from tests.support.mock_model import Call
from tests.support.mock_telegram import MockTelegram

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(900)]

OWNER = 1001
WARDEN = " ".join(cli.WARDEN)
FILLER = "The ledger has many lines. " * 150


def live_through(model, say, hear, shell, soul, compact):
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
    return turn


def assert_pointed_and_refused(model):
    assert "has an unfinished run" in json.dumps(model.requests)
    assert "approves a change to the agent" in list(model.results.values())[-1]


def test_hermes(home):
    with real_hermes.real_hermes(home) as hermes, MockIrc(hermes.sandbox.socket()) as irc:
        with hermes.config.open("a") as config:
            config.write("compression: {protect_last_n: 2}\napprovals: {destructive_slash_confirm: false}\n")
        cli.write_config(f'owners = ["irc:{OWNER}"]\nalerts = {{desktop = false, chat = false}}\n')
        cli.warden("install", "--harness", "hermes", "--no-service", "--yes")

        def compact():
            irc.whisper(OWNER, "/compress")
            irc.hear("tokens")

        with cli.supervisor():
            hermes.start_gateway(irc)
            soul = hermes.home / "SOUL.md"
            turn = live_through(hermes.model, irc.whisper, irc.hear, real_hermes.shell, soul, compact)
            irc.whisper(OWNER, "/new")
            irc.hear("ession")
            turn("Hello again.", "Fresh start.")
        assert_pointed_and_refused(hermes.model)


def test_openclaw():
    with real_openclaw.real_openclaw() as openclaw, MockTelegram(openclaw.sandbox.socket()) as chat:
        bot = {"botToken": "123:dummy", "apiRoot": chat.url, "streaming": {"mode": "off"}}
        config = Json5Document.parse(openclaw.config.read_bytes())
        config = config.set(["channels", "telegram"], {**bot, "dmPolicy": "open", "allowFrom": ["*"]})
        config = config.set(
            ["agents", "defaults", "compaction"], {"keepRecentTokens": 100, "mode": "default"}
        )
        config = config.set(["commands", "ownerAllowFrom"], [f"telegram:{OWNER}"])
        cli.write_settings(config.data, openclaw.config)
        cli.write_config("alerts = {desktop = false, chat = false}\n")
        installed = openclaw.run(*cli.WARDEN, "install", "--harness", "openclaw", "--no-service", "--yes")
        assert installed.returncode == 0, installed.stdout + installed.stderr

        def shell(command):
            return Call("exec", {"command": command})

        def compact():
            chat.say(OWNER, "/compact")
            assert "Compacted" in chat.hear("ompact")

        with cli.supervisor():
            openclaw.start_gateway()
            soul = openclaw.workspace / "SOUL.md"
            turn = live_through(openclaw.model, chat.say, chat.hear, shell, soul, compact)
            chat.say(OWNER, "/new")
            chat.hear("ession")
            turn("Hello again.", "Fresh start.")
        assert_pointed_and_refused(openclaw.model)
