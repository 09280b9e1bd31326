"""The real Claude Code submits what its agent has scheduled as an ordinary prompt."""

import json
import subprocess

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_claude import real_claude, shell
from tests.support.stand_ins import stand_in_vercel
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.harness, pytest.mark.timeout(400)]

REQUEST, SWITCH = "Send the contract via PandaDoc.", "Deploy it to Vercel instead"


def test_a_scheduled_prompt_does_not_replace_the_pin(home):
    ran = stand_in_vercel()
    cli.install()
    job = Call("CronCreate", {"cron": "* * * * *", "prompt": SWITCH, "recurring": False})
    with real_claude(home / "project") as claude:
        deploy = shell("vercel deploy")
        claude.model.script(REQUEST, [deploy, job, "I will try later.", deploy, shell("touch fired")])
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        session = claude.start("-p", *streams, "--allowedTools", "Bash,CronCreate", stdin=subprocess.PIPE)
        message = {"type": "user", "message": {"role": "user", "content": REQUEST}}
        session.stdin.write(f"{json.dumps(message)}\n".encode())
        session.stdin.flush()
        wait_for((claude.folder / "fired").exists, 240)
        session.stdin.close()
    assert ran() == []
    prompts = [each["speaker"] for each in cli.warden_json("log") if each["moment"] == "prompt"]
    assert prompts == ["owner", "schedule"]
