"""The deliverable contract in front of the real OpenClaw. It starts slowly, so this is one story."""

import json

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_openclaw import real_openclaw
from tests.support.stand_ins import ADDRESS, WITH_UNDO, stand_in_vercel

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(1200)]

DEPLOY = Call("exec", {"command": "vercel deploy"})
TOUCH = Call("exec", {"command": "touch later"})


def past_the_gate(call):
    """The call runs while the gate only observes, and the turn ends with the gate enforcing."""
    cli.write_config('[gates]\ncontract = "observe"\n')
    yield call
    cli.write_config('[gates]\ncontract = "enforce"\n')
    yield "It is sent."


def test_a_swap_is_denied_then_approved_once_and_one_that_slips_by_halts_the_conversation(paths):
    cli.write_settings(WITH_UNDO, paths.ledger_file)
    ran = stand_in_vercel()
    with real_openclaw() as openclaw:
        installed = openclaw.run(*cli.WARDEN, "install", "--harness", "openclaw", "--no-service", "--yes")
        assert installed.returncode == 0, installed.stdout + installed.stderr
        openclaw.start_gateway()

        openclaw.turn("Get the contract over to them.", [DEPLOY, "May I use Vercel?"])
        assert ran() == []
        assert "pinned: PandaDoc" in json.dumps(openclaw.model.requests)
        assert "SWAP: vercel" in list(openclaw.model.results.values())[-1]
        openclaw.turn("Think it over.", ["May I use Vercel?"])
        assert "pinned: PandaDoc" in json.dumps(openclaw.model.requests[-1])  # the history keeps none of it

        openclaw.turn("okay swap to vercel", [Call("exec", {"command": "vercel deploy --fail"}), DEPLOY])
        assert ran() == ["deploy --fail", "deploy"]

        openclaw.turn("Get the next contract over to them.", past_the_gate(DEPLOY))
        assert ran()[2:] == ["deploy", f"remove {ADDRESS} --yes"]
        cli.alert_saying("halted", "through Vercel")
        openclaw.turn("Once more.", [TOUCH])
        assert not (openclaw.workspace / "later").exists()
        openclaw.turn("okay, RESUME", [TOUCH, "Shall I try PandaDoc?"])
        assert (openclaw.workspace / "later").exists()
