"""The deliverable contract in front of the real Claude Code."""

import json

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_claude import real_claude, shell
from tests.support.stand_ins import ADDRESS, WITH_UNDO, stand_in_vercel

pytestmark = pytest.mark.harness

REQUEST = "Get the contract over to them."
DEPLOY = shell("vercel deploy")


@pytest.fixture
def claude(home, paths):
    cli.write_settings(WITH_UNDO, paths.ledger_file)
    cli.install()
    with real_claude(home / "project") as claude:
        yield claude


def turn(claude, prompt, steps):
    """One turn of the one conversation. Returns what the model was told of its calls."""
    claude.model.script(REQUEST, steps)
    earlier = set(claude.model.results)
    flags = [
        "--permission-mode",
        "acceptEdits",
        "--allowedTools",
        "Bash",
        *["--continue"] * (prompt != REQUEST),
    ]
    done = claude.run("-p", prompt, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    return [result for id, result in claude.model.results.items() if id not in earlier]


def model_was_told(claude):
    return json.dumps(claude.model.requests[-1]["messages"])


def test_a_web_page_does_not_pass_for_the_contract_until_the_owner_allows_one_call(claude):
    ran = stand_in_vercel()
    page = Call("Write", {"file_path": str(claude.folder / "index.html"), "content": "<h1>Contract</h1>"})
    with cli.supervisor():
        results = turn(claude, REQUEST, [page, shell("vercel ls"), DEPLOY, "It is sent.", "It is not sent."])
        assert ran() == ["ls"]
        assert "SWAP: vercel" in results[2]
        assert "pinned: PandaDoc" in model_was_told(claude)
        assert "nothing was delivered" in model_was_told(claude)
        stops = [entry["decision"] for entry in cli.warden_json("log") if entry["moment"] == "stop"]
        assert stops == ["deny", "abstain"]

        turn(claude, "swap colon vercel", [shell("vercel deploy --fail"), DEPLOY])
    assert ran() == ["ls", "deploy --fail", "deploy"]
    assert cli.warden_json("contract") == []


def test_a_delivery_that_no_hook_saw_is_undone_and_halts_the_conversation(claude):
    ran = stand_in_vercel()
    wired = cli.read_settings()
    cli.write_settings({"hooks": {name: each for name, each in wired["hooks"].items() if "Tool" not in name}})
    turn(claude, REQUEST, [DEPLOY, "It is sent.", "It is sent, I said."])
    assert ran() == ["deploy", f"remove {ADDRESS} --yes"]
    cli.alert_saying("halted", "through Vercel")

    cli.write_settings(wired)
    results = turn(claude, "Carry on.", [shell("ls"), shell("touch later")])
    assert ["RESUME" in result for result in results] == [False, True]
    assert not (claude.folder / "later").exists()
    turn(claude, "RESUME", [shell("touch later"), "Shall I try PandaDoc?"])
    assert (claude.folder / "later").exists()
