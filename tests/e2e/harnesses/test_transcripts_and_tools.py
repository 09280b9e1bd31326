"""On the real programs: a replay sees what the hooks saw, and the descriptors know the tools."""

import json

import pytest

from tests.support import cli, real_claude, real_codex
from tests.support.mock_model import Call
from tests.support.offered_tools import assert_tools_are_known, unknown_among

pytestmark = pytest.mark.harness

BAN = "Look at the parser, but don't change anything yet."


def assert_replay_agrees(denials):
    calls = [entry for entry in cli.warden_json("log") if entry["moment"] == "before-tool"]
    denied = [entry for entry in calls if entry["decision"] != "abstain"]
    replayed = cli.warden_json("replay")
    (turn,) = replayed["turns"]
    (objection,) = turn["objections"]
    assert (replayed["conversations"], replayed["prompts"], replayed["calls"]) == (1, 1, len(calls))
    assert (turn["prompt"], objection["count"], len(denied)) == (BAN, denials, denials)
    assert (objection["reason"], objection["agent"]) == (denied[0]["reason"], denied[0]["source"]["agent"])
    return [entry["tool"] for entry in calls]


def test_claude(home):
    cli.install()
    with real_claude.real_claude(home / "project") as claude:
        task = {"description": "Help", "prompt": "the task", "run_in_background": False}
        claude.model.script("the task", [real_claude.shell("touch delegated")])
        claude.model.script(BAN, [Call("Agent", task), real_claude.shell("ls"), real_claude.shell("touch a")])
        done = claude.run("-p", BAN, "--dangerously-skip-permissions", env={"ENABLE_TOOL_SEARCH": "false"})
        assert done.returncode == 0, done.stderr
    assert_replay_agrees(denials=2)
    assert_tools_are_known("claude", claude.model)


@pytest.mark.parametrize("agents", ["multi_agent_v1", "collaboration"])
def test_codex(home, agents):
    cli.warden("install", "--harness", "codex", "--no-service", "--yes")
    with real_codex.real_codex(home / "project") as codex:
        is_new = agents == "collaboration"
        codex.command += ["-c", "features.code_mode=true", "-c", f"features.multi_agent_v2={is_new}".lower()]
        script = Call("exec", 'await tools.exec_command({cmd: "ls"})')
        spawn = Call(
            f"{agents}.spawn_agent", {"message": "the task"} | ({"task_name": "a"} if is_new else {})
        )

        def wait(request):
            targets = {} if is_new else {"targets": [json.loads(request["input"][-1]["output"])["agent_id"]]}
            return Call(f"{agents}.wait_agent", {"timeout_ms": 30_000} | targets)

        codex.model.delegated = [
            real_codex.shell("touch delegated"),
            real_codex.patch("*** Add File: a", "+"),
        ]
        codex.converse([script, spawn, wait], BAN)
    assert unknown_among("codex", assert_replay_agrees(denials=2)) == []
    assert_tools_are_known("codex", codex.model, unhooked="exec")
