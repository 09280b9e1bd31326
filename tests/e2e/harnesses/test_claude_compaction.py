"""Orientation on the real Claude Code."""

import json
import re
import shlex
import uuid

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_claude import real_claude, shell

pytestmark = pytest.mark.harness

WARDEN = shlex.join(cli.WARDEN)


@pytest.fixture
def claude(home):
    cli.install()
    with cli.supervisor(), real_claude(home / "project") as claude:
        yield claude


def say(claude, prompt, *flags, steps=()):
    claude.model.script(prompt, steps)
    done = claude.run("-p", prompt, "--permission-mode", "default", "--allowedTools", "Bash", *flags)
    assert done.returncode == 0, done.stdout + done.stderr


def packets(request):
    return re.findall(r"<warden-orientation>.*?</warden-orientation>", json.dumps(request["messages"]))


def test_a_compacted_conversation_is_handed_its_own_contract_and_state(claude):
    own, neighbour = str(uuid.uuid4()), str(uuid.uuid4())
    work = [shell(f"{WARDEN} note handoff 'Get the lease signed' --next 'add the deposit clause'")]
    say(claude, "Send the lease through PandaDoc.", "--session-id", own, steps=work)
    work = [shell(f"{WARDEN} note state 'the neighbour is halfway'")]
    say(claude, "Deploy the site to Vercel.", "--session-id", neighbour, steps=work)
    say(claude, "/compact", "--resume", own)
    # From here on, whatever the model is told of the past was injected at the compaction.
    cli.warden("pause", "1h")
    say(claude, "Carry on.", "--resume", own)

    request = claude.model.requests[-1]
    told = json.dumps(request["messages"])
    assert "tool_use" not in told, "the conversation was not compacted"
    packet = packets(request)[-1]
    assert all(part in packet for part in ("PandaDoc", "Get the lease signed", "add the deposit clause"))
    assert "Vercel" not in told
    assert "halfway" not in told


def test_a_sub_agent_is_handed_its_packet_and_notes_into_its_own_log(claude):
    claude.model.script("the sub-agent's task", [shell(f"{WARDEN} note state 'the helper is done'")])
    task = {"description": "Help", "prompt": "the sub-agent's task", "subagent_type": "general-purpose"}
    say(
        claude, "Send the lease through PandaDoc.", steps=[Call("Agent", task | {"run_in_background": False})]
    )

    told = next(request for request in claude.model.requests if packets(request))
    assert "PandaDoc" in packets(told)[0]
    [helper] = set(re.findall(r"--run (claude-[\w-]+\.\w+)", json.dumps(told["messages"])))
    assert cli.warden_json("orient", "--run", helper)["state"]["text"] == "the helper is done"
    assert cli.warden_json("orient", "--run", helper.partition(".")[0])["state"] is None
