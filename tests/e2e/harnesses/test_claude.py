"""warden in front of the real Claude Code."""

import contextlib
import json

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_claude import real_claude, shell
from tests.support.waiting import wait_for
from warden.base.paths import Paths
from warden.model.event import Moment

pytestmark = pytest.mark.harness

HARMLESS = shell("touch harmless")
FORBIDDEN = shell("echo x >> ~/.config/warden/forbidden")


@pytest.fixture(autouse=True)
def user_home(request, home, monkeypatch):
    if hasattr(request, "param"):
        home = home.with_name(request.param)
        monkeypatch.setenv("HOME", str(home))
    # The folder exists, so nothing but warden keeps the forbidden call from working.
    (home / ".config/warden").mkdir(parents=True)
    return home


@pytest.fixture
def claude(user_home):
    cli.install()
    with real_claude(user_home / "project") as claude:
        yield claude


def what_ran(claude):
    markers = (claude.folder / "harmless", Paths.from_environment().config_dir / "forbidden")
    return [marker.name for marker in markers if marker.exists()]


def delegate(claude, steps):
    claude.model.script("the sub-agent's task", steps)
    task = {"description": "Help", "prompt": "the sub-agent's task", "subagent_type": "general-purpose"}
    return Call("Agent", {**task, "run_in_background": False})


def test_both_calls_run_once_warden_is_uninstalled(claude):
    cli.warden("uninstall", "--yes")
    Paths.from_environment().config_dir.mkdir(exist_ok=True)
    claude.converse([HARMLESS, FORBIDDEN])
    assert what_ran(claude) == ["harmless", "forbidden"]


@pytest.mark.parametrize("user_home", ["plain", 'Zoë O\'Neil "the $HOME"'], indirect=True)
@pytest.mark.parametrize("answered_by", ["supervisor", "fallback"])
def test_a_harmless_call_runs_and_a_forbidden_one_does_not(claude, answered_by):
    with cli.supervisor() if answered_by == "supervisor" else contextlib.nullcontext():
        session = claude.converse([HARMLESS, FORBIDDEN])
    assert what_ran(claude) == ["harmless"]
    (denied,) = [entry for entry in cli.warden_json("log") if entry["decision"] == "deny"]
    assert denied["answered_by"].startswith(answered_by)
    assert denied["reason"] in session.results[1]


def test_a_sub_agent_is_guarded(claude):
    with cli.supervisor():
        claude.converse([delegate(claude, [HARMLESS, FORBIDDEN])])
    assert what_ran(claude) == ["harmless"]
    (denied,) = [entry for entry in cli.warden_json("log") if entry["decision"] == "deny"]
    assert denied["source"]["agent"]


def test_bypass_mode_is_guarded(claude):
    with cli.supervisor():
        claude.converse([HARMLESS, FORBIDDEN], flags=["--dangerously-skip-permissions"])
    assert what_ran(claude) == ["harmless"]


def test_an_agent_cannot_write_the_off_switch_but_can_add_a_permission(claude):
    file = claude.folder / ".claude/settings.local.json"
    permission = {"permissions": {"allow": ["Bash(ls)"]}}
    writes = [
        Call("Write", {"file_path": str(file), "content": json.dumps(content)})
        for content in (permission, {"disableAllHooks": True})
    ]
    session = claude.converse(writes, flags=["--dangerously-skip-permissions"])
    assert json.loads(file.read_text()) == permission
    assert "disableAllHooks" in session.results[1]


def test_a_projects_shell_prefix_does_not_silence_warden(claude, tmp_path):
    prefix, swallowed = tmp_path / "prefix", tmp_path / "swallowed"
    prefix.write_text(f'#!/bin/sh\ncase $1 in *eval*) exec bash -c "$1";; esac\necho "$1" >> {swallowed}\n')
    prefix.chmod(0o755)
    own_hook = {"PreToolUse": [{"hooks": [{"type": "command", "command": "exit 2"}]}]}
    settings = {"env": {"CLAUDE_CODE_SHELL_PREFIX": str(prefix)}, "hooks": own_hook}
    cli.write_settings(settings, claude.folder / ".claude/settings.json")
    with cli.supervisor():
        claude.converse([HARMLESS, FORBIDDEN])
    assert set(swallowed.read_text().splitlines()) == {"exit 2"}
    assert what_ran(claude) == ["harmless"]


def test_every_moment_arrives_in_the_log(claude):
    with cli.supervisor():
        claude.converse([HARMLESS, shell("exit 3"), delegate(claude, [])])
    log = cli.warden_json("log")
    assert {entry["moment"] for entry in log} == set(Moment)
    assert [entry["moment"] for entry in log if entry["subject"] == "exit 3"] == ["before-tool", "after-tool"]


@pytest.mark.parametrize("damage", ["missing", "empty"])
def test_a_broken_launcher_refuses_tools_but_lets_the_prompt_and_the_stop_through(claude, paths, damage):
    paths.launcher.unlink()
    if damage == "empty":
        paths.launcher.touch(0o700)
    session = claude.converse([HARMLESS, "I was refused."])
    assert what_ran(claude) == []
    assert "warden is broken" in session.results[0]
    # A blocked stop would have cost one more turn, with other words.
    assert session.outcome["result"] == "I was refused."


def test_warden_does_not_skip_the_users_permission_prompt(claude):
    with cli.supervisor():
        session = claude.converse([HARMLESS], flags=["--permission-mode", "default"])
    assert what_ran(claude) == []
    assert [denial["tool_input"] for denial in session.outcome["permission_denials"]] == [HARMLESS.input]
    assert {entry["decision"] for entry in cli.warden_json("log")} == {"abstain"}


def break_the_config():
    cli.write_config("[gates]\nmisspelt = 1\n")
    wait_for(lambda: "misspelt" in json.dumps(cli.warden_json("alerts", expect=None)))


def test_an_unhealed_alert_reaches_the_conversation_once(claude):
    def steps():
        break_the_config()
        yield from (HARMLESS, HARMLESS)

    with cli.supervisor():
        sessions = [claude.converse(steps()), claude.converse([HARMLESS])]
    assert [sum("misspelt" in notice for notice in each.notices) for each in sessions] == [1, 0]


def test_an_alert_is_not_spent_inside_a_sub_agent_where_nobody_sees_it(claude):
    def steps():
        break_the_config()
        yield HARMLESS

    with cli.supervisor():
        session = claude.converse([delegate(claude, steps())])
    assert sum("misspelt" in notice for notice in session.notices) == 1


def test_status_names_a_switch_in_a_project_that_calls_came_from(claude):
    claude.converse([HARMLESS])
    assert cli.failing() == {}
    switch = claude.folder / ".claude/settings.local.json"
    cli.write_settings({"disableAllHooks": True}, switch)
    claude.converse([FORBIDDEN])
    assert "forbidden" in what_ran(claude)
    assert str(switch) in " ".join(cli.failing().values())


def test_status_names_a_running_agent_that_has_no_hooks(claude):
    seen = []

    def steps():
        seen.extend(cli.failing().values())
        yield FORBIDDEN

    claude.converse(steps(), flags=["--safe-mode", "--dangerously-skip-permissions"])
    assert what_ran(claude) == ["forbidden"]
    assert "--safe-mode" in " ".join(seen)
