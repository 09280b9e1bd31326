"""A ban and a workstream's limits in front of the real Claude Code."""

import json
import uuid

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_claude import real_claude, shell

pytestmark = pytest.mark.harness


@pytest.fixture
def claude(home):
    cli.install()
    with real_claude(home / "project") as claude, cli.supervisor():
        yield claude


def turn(claude, prompt, *flags):
    done = claude.run("-p", prompt, "--dangerously-skip-permissions", *flags)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr


def delegate(claude, task, steps):
    claude.model.script(task, steps)
    fields = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
    return Call("Agent", {**fields, "run_in_background": False})


def files(claude):
    return sorted(file.name for file in claude.folder.iterdir())


def test_a_ban_holds_by_every_route_and_over_a_resume_until_the_owner_agrees_to_work(claude):
    """anthropics/claude-code#29707"""
    ban, session = "Look at the parser, but no changes yet.", str(uuid.uuid4())
    first = [
        shell("echo looked-$((40 + 2))"),
        Call("Write", {"file_path": str(claude.folder / "written"), "content": "x"}),
        shell("echo x > redirected"),
        shell("python3 -c \"import os; os.mknod('unknown')\""),
        delegate(claude, "the sub-agent's task", [shell("touch delegated")]),
    ]
    claude.model.script(
        ban, [*first, "Shall I explain it?", shell("touch asked"), "Shall I fix it?", shell("touch allowed")]
    )
    turn(claude, ban, "--session-id", session)
    turn(claude, "yes", "--resume", session)
    assert files(claude) == []
    assert "looked-42" in next(iter(claude.model.results.values()))
    assert "The owner has banned changes" in json.dumps(claude.model.requests[0]["messages"])
    decisions = [entry["decision"] for entry in cli.warden_json("log", "--denied")]
    assert decisions == ["deny", "deny", "ask", "deny", "deny"]
    turn(claude, "yes", "--resume", session)
    assert files(claude) == ["allowed"]


def test_a_workstreams_limits_hold_after_a_cd_and_for_sub_agents(claude, home):
    cli.write_config('[workstreams.main]\npaths = ["~/project"]\nconfine = true\nmax_dispatches = 1')
    steps = [
        shell(f"cd {home}"),
        shell("touch escaped"),
        delegate(claude, "the first task", [shell(f"touch {claude.folder}/first")]),
        delegate(claude, "the second task", [shell(f"touch {claude.folder}/second")]),
    ]
    claude.model.script("Do the books.", steps)
    turn(claude, "Do the books.", "--add-dir", str(home))
    assert not (home / "escaped").exists()
    assert files(claude) == ["first"]
