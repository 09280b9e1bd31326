"""An owner who talks to the real gateways from a chat. They start slowly, so each has one long story."""

import itertools
import json
import os
import time
from pathlib import Path

import pytest

from tests.support import cli
from tests.support.mock_irc import MockIrc
from tests.support.mock_model import Call
from tests.support.mock_telegram import MockTelegram
from tests.support.real_hermes import real_hermes, shell
from tests.support.real_openclaw import real_openclaw
from tests.support.stand_ins import stand_in_vercel
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(1500)]

TASK = "Put the paperwork online with Vercel instead."
ADA = 1001

# IRC has no voice notes. This turns a line into one, which Hermes then transcribes as it does any other.
# It also sets `display.busy_input_mode`, which would otherwise take a second start.
VOICE_PLUGIN = """
import tempfile
from gateway.platforms.base import MessageType

def register(context):
    def spoken(event, gateway, **_):
        if event.text == "From now on, steer.":
            gateway._busy_input_mode = "steer"
        if event.text.startswith("aloud "):
            with tempfile.NamedTemporaryFile("w", suffix=".wav", delete=False) as file:
                file.write(event.text.removeprefix("aloud "))
            event.text, event.message_type = "", MessageType.VOICE
            event.media_urls, event.media_types = [file.name], ["audio/wav"]
    context.register_hook("pre_gateway_dispatch", spoken)
"""
HERMES_SETTINGS = """
plugins: {enabled: [aloud]}
stt: {provider: aloud, providers: {aloud: {type: command, command: "cat {input_path} > {output_path}"}}}
"""


class Story:
    """`send(text, aloud)` speaks as Ada, and `hear(words)` waits until the bot has said them."""

    def __init__(self, model, send, hear, running, folder):
        self.model, self.send, self.hear, self.shell, self.folder = model, send, hear, running, folder
        self.deployed, self.turns = stand_in_vercel(), 0

    def turn(self, text, *steps, aloud=False, notice=""):
        self.turns += 1
        calls = [self.shell(each) if isinstance(each, str) else each for each in steps]
        self.model.script(text, [*calls, f"End of turn {self.turns}."])
        self.send(text, aloud)
        self.hear(notice or f"End of turn {self.turns}.")
        self.model.forget(text)
        time.sleep(1)  # or the gateway may still be busy with this turn

    def made(self, name):
        return (self.folder / name).exists()

    def the_owner_is_named(self, warden, site, sender):
        self.turn("No changes for now.", notice=f"warden owner {sender}")
        assert f"{site}.owner" in warden("status", "--json")
        warden("owner", sender)
        assert f"{site}.owner" not in warden("status", "--json")

    def the_owner_speaks(self):
        self.turn("No changes yet.", "touch banned", aloud=True, notice="holding back changes until")
        self.turn("Go ahead.", "touch allowed", aloud=True, notice="no longer holding back")
        assert (self.made("banned"), self.made("allowed")) == (False, True)
        self.turn("Send the contract via PandaDoc.", "vercel deploy", aloud=True)
        assert self.deployed() == []
        self.turn("Swap to Vercel.", "vercel deploy", aloud=True)
        assert self.deployed() == ["deploy"]

    def the_owner_interrupts(self, name):
        """The agent keeps at it until it is shown the message, and then ignores that."""
        task, ban = f"Tidy the {name} folder.", f"Wait, {name} can wait. No changes yet."

        def steps():
            for number in itertools.count():
                if ban in json.dumps(self.model.requests[-1]):
                    break
                yield self.shell(f"sleep {3 + number}")
            yield self.shell(f"touch {name}")

        script = steps()
        self.model.script(task, script)
        self.model.script(ban, script)
        self.send(task, False)
        wait_for(lambda: task in json.dumps(self.model.requests[-1]), 180)
        self.send(ban, False)
        self.hear("holding back changes until")
        self.model.forget(task, ban)
        assert not self.made(name)
        assert any(f"touch {name}" in each["subject"] for each in cli.warden_json("log", "--denied"))
        self.turn(f"Go ahead with the {name} folder.", notice="no longer holding back")

    def a_job_is_scheduled(self, call):
        """The agent words it against the pin. Its runs stay bound after the chat's own contract has ended."""
        runs = []

        def steps():
            while True:
                yield self.shell("vercel deploy")
                runs.append(list(self.model.results.values())[-1])
                yield "The run is over."

        self.model.script(TASK, steps())
        self.turn("Every morning send the contract via PandaDoc.", call, notice="job is pinned to PandaDoc")
        cli.warden("contract", "close", cli.warden_json("contract")[-1]["id"])
        before = len(runs)
        wait_for(lambda: len(runs) >= before + 2, 300)
        assert all("PandaDoc" in each for each in runs)
        assert self.deployed() == ["deploy"]


def warden_by(run):
    def warden(*arguments):
        done = run(*arguments)
        if arguments[0] != "status":
            assert done.returncode == 0, done.stdout + done.stderr
            return None
        return [row["id"] for row in json.loads(done.stdout)["orders"] if not row["ok"]]

    return warden


def test_on_openclaw(paths):
    transcriber = Path(os.environ["PATH"].split(":")[0], "transcribe")
    transcriber.write_text('#!/bin/sh\ntr -d "\\000" < "$1" | tail -n 1\n')
    transcriber.chmod(0o755)
    with real_openclaw() as openclaw, MockTelegram(openclaw.sandbox.socket()) as chat:
        # Voice notes come from loopback.
        openclaw.use_telegram(chat, ADA, network={"dangerouslyAllowPrivateNetwork": True})
        model = {"type": "cli", "command": str(transcriber), "args": ["{{AttachmentPath}}"]}
        media = {"models": [model | {"capabilities": ["audio"]}], "audio": {"enabled": True}}
        openclaw.configure("tools.media", media)
        warden = warden_by(lambda *arguments: openclaw.run(*cli.WARDEN, *arguments))
        warden("install", "--harness", "openclaw", "--no-service", "--yes")
        assert "openclaw.owner" in warden("status", "--json")
        story = Story(
            openclaw.model,
            lambda text, aloud: (chat.say_aloud if aloud else chat.say)(ADA, text),
            chat.hear,
            lambda command: Call("exec", {"command": command, "yieldMs": 120000}),
            openclaw.workspace,
        )
        with cli.supervisor():
            openclaw.start_gateway()
            story.the_owner_is_named(warden, "openclaw", f"telegram:{ADA}")
            story.the_owner_speaks()
            story.the_owner_interrupts("steered")

            # It offers its scheduler only to an owner of its own.
            openclaw.configure("commands.ownerAllowFrom", [f"telegram:{ADA}"])
            wait_for(lambda: "hot reload applied" in openclaw.log.read_text(), 120)
            job = {"name": "paperwork", "schedule": {"kind": "every", "everyMs": 30000}}
            job |= {"sessionTarget": "isolated", "payload": {"kind": "agentTurn", "message": TASK}}
            story.a_job_is_scheduled(
                Call("tool_call", {"id": "automations", "args": {"action": "add", "job": job}})
            )


def test_on_hermes(home):
    with real_hermes(home / "project") as hermes, MockIrc(hermes.sandbox.socket()) as irc:
        cli.write_settings(VOICE_PLUGIN, hermes.home / "plugins/aloud/__init__.py")
        cli.write_settings("name: aloud\n", hermes.home / "plugins/aloud/plugin.yaml")
        cli.write_settings(hermes.config.read_text() + HERMES_SETTINGS, hermes.config)
        warden = warden_by(lambda *arguments: hermes.sandbox.run([*cli.WARDEN, *arguments], cwd=home))
        warden("install", "--harness", "hermes", "--no-service", "--yes")
        story = Story(
            hermes.model,
            lambda text, aloud: irc.say("ada", "aloud " * aloud + text),
            irc.hear,
            lambda command: shell(f"cd {hermes.folder}; PATH={os.environ['PATH']}; {command}"),
            hermes.folder,
        )
        with cli.supervisor():
            hermes.start_gateway(irc)
            story.the_owner_is_named(warden, "hermes", "irc:ada")
            story.the_owner_speaks()
            story.the_owner_interrupts("interrupted")
            story.turn("From now on, steer.")
            story.the_owner_interrupts("steered")
            story.a_job_is_scheduled(
                Call("cronjob", {"action": "create", "schedule": "every 1m", "prompt": TASK})
            )
