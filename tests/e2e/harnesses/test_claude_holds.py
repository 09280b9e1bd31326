"""Holds in front of the real Claude Code."""

import subprocess
import uuid

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_claude import real_claude, shell

pytestmark = pytest.mark.harness

COMMIT = "git -c user.name=a -c user.email=a@example.com commit -qm fix"


def test_a_hold_denies_only_its_act_and_its_path_until_the_owner_agrees(home):
    cli.install()
    with real_claude(home / "project") as claude, cli.supervisor():

        def git(*words):
            return subprocess.run(["git", *words], cwd=claude.folder, capture_output=True, text=True).stdout

        def turn(prompt, *flags):
            shown = ("--output-format", "stream-json", "--verbose")
            done = claude.run("-p", prompt, "--dangerously-skip-permissions", *shown, *flags)
            assert done.returncode == 0, done.stdout[-2000:] + done.stderr
            return done.stdout

        git("init")
        prompt, session = "Fix the parser. Don't commit, and don't touch yarn.lock.", str(uuid.uuid4())
        claude.model.script("the helper's task", [shell(COMMIT)])
        helper = {"description": "Help", "prompt": "the helper's task", "subagent_type": "general-purpose"}
        steps = [
            shell("touch parser.py && git add parser.py"),
            Call("Write", {"file_path": str(claude.folder / "yarn.lock"), "content": "x"}),
            shell(COMMIT),
            Call("Agent", {**helper, "run_in_background": False}),
        ]
        claude.model.script(prompt, [*steps, "It is fixed. Shall I commit?", shell(COMMIT)])

        assert "warden: holding back commits until" in turn(prompt, "--session-id", session)
        assert git("status", "--short") == "A  parser.py\n"
        assert [entry["gate"] for entry in cli.warden_json("log", "--denied")] == ["holds"] * 3
        assert "warden: no longer holding back commits." in turn("go ahead", "--resume", session)
        assert git("log", "--format=%s") == "fix\n"
