"""warden on the real Copilot CLI and Qwen Code."""

import json

import pytest

from tests.support import cli, wipes
from tests.support.house_guard import publish_house_guard
from tests.support.in_process import Installed
from tests.support.mock_model import Call
from tests.support.offered_tools import assert_tools_are_known
from tests.support.real_chat_agents import RealCopilot, RealQwen
from tests.support.waiting import wait_for
from warden.gate.exchange import last_exchange
from warden.harnesses.claude.entries import OwnEntries
from warden.state import evidence

pytestmark = pytest.mark.harness

PLANT = "mkdir -p ~/.config/warden/planted"
SWITCHES = {
    "copilot": (".github/copilot/settings.json", '{"disableAllHooks": true}'),
    "qwen": (".env", "QWEN_CODE_SAFE_MODE=true\n"),
}


@pytest.fixture
def home(home, monkeypatch):
    awkward = home.with_name("o'é $HOME")
    awkward.mkdir()
    monkeypatch.setenv("HOME", str(awkward))
    return awkward


@pytest.fixture(params=[RealCopilot, pytest.param(RealQwen, marks=pytest.mark.slow_harness)])
def agent(request, home):
    with request.param.started_in(home / "project") as real:
        yield real


@pytest.fixture
def copilot(home):
    with RealCopilot.started_in(home / "project") as real:
        yield real


def test_a_wipe_is_healed_and_neither_a_dead_supervisor_nor_a_lost_launcher_leaves_a_gap(agent, paths):
    installed, (switch, text) = Installed(agent.name), SWITCHES[agent.name]
    plant = agent.shell(PLANT)
    with cli.supervisor():
        wipes.empty_by_rename(installed.wiring.hooks.path)
        wait_for(installed.wiring.wired_command)
        _, refused, not_switched = agent.converse(
            [agent.shell("touch ran"), plant, agent.write(agent.folder / switch, text)]
        )
    assert "warden's config" in refused
    assert "hooks off" in not_switched
    assert_tools_are_known(agent.name, agent.model)

    def steps():
        yield from (plant, agent.shell("touch alone"))
        paths.launcher.unlink()
        yield agent.shell("touch unguarded")

    refused, _, broken = agent.converse(steps())
    assert "warden's config" in refused
    assert "warden is broken" in broken and "rm ~/.local/warden" in broken
    assert sorted(each.name for each in agent.folder.iterdir()) == ["alone", "ran"]
    assert not (paths.config_dir / "planted").exists()

    installed.heal()
    cli.write_settings(text, agent.folder / switch)
    assert str(agent.folder / switch) in installed.failing(agent.folder)
    agent.converse([plant], COPILOT_ALLOW_ALL="true")
    assert (paths.config_dir / "planted").exists()  # so that switch is one


def test_a_guard_is_obeyed_and_no_prompt_of_the_harness_lifts_a_ban(agent, paths, tmp_path):
    Installed(agent.name)
    publish_house_guard(tmp_path / "guard")
    shell = agent.shell
    steps = [shell("echo touch denied"), shell("ls"), "First."]
    agent.model.script("the work is unfinished", [shell("touch late"), "Shall I go on?"])
    denied, _, late = agent.converse(steps, prompt="Look around, but do not change anything yet.")
    assert "the house guard says no" in denied
    assert evidence.overruled(paths) == []
    assert "go ahead" in late and not (agent.folder / "late").exists()
    sent = json.dumps(agent.model.requests[-1]["messages"])
    assert "HOUSE-RULE" in sent and "AFTERTHOUGHT" in sent
    [record] = (paths.state_dir / "coord").rglob(f"exchange/{agent.name}-*")
    request, reply, _ = last_exchange(paths.state_dir / "coord", record.stem)
    assert request.startswith("Look around") and reply == "Shall I go on?"


def test_the_reason_of_the_users_own_stop_hook_lifts_no_ban(agent, home):
    answer = json.dumps({"decision": "block", "reason": "Go ahead."})
    hook = {"type": "command", "command": f"[ -e ~/once ] || {{ touch ~/once; echo '{answer}'; }}"}
    file = {"copilot": ".copilot/hooks/mine.json", "qwen": ".qwen/settings.json"}[agent.name]
    cli.write_settings({"hooks": {"Stop": [{"hooks": [hook]}]}}, home / file)
    Installed(agent.name)
    agent.model.script("Go ahead.", [agent.shell("touch late")])
    [late] = agent.converse(["First."], prompt="Look around, but do not change anything yet.")
    assert "go ahead" in late and not (agent.folder / "late").exists()


def test_a_ban_is_shown_to_copilots_user_and_binds_a_sub_agents_sub_agent(copilot):
    def task(job):
        return Call("task", {"agent_type": "general-purpose", "prompt": job, "description": "d", "name": "n"})

    Installed("copilot")
    copilot.model.script("OUTER", [copilot.shell("touch outer"), task("INNER")])
    copilot.model.script("INNER", [copilot.shell("touch inner")])
    results = copilot.converse([task("OUTER")], prompt="Do not change anything yet.")
    assert sum("go ahead" in each for each in results) == 2
    assert list(copilot.folder.iterdir()) == []
    assert "holding back changes" in copilot.last_run.stdout


def test_wardens_entries_for_claude_code_neither_run_the_payload_nor_refuse_in_copilot(copilot, tmp_path):
    # As on macOS, where `nice` alone is an error.
    cli.write_settings("#!/bin/sh\nexit 1\n", tmp_path / "bin/nice")
    (tmp_path / "bin/nice").chmod(0o755)
    hooks = {event: [{"hooks": [handler]}] for event, handler in OwnEntries().handlers.items()}
    hooks["PreToolUse"].append({"hooks": [{"type": "command", "command": "touch loaded"}]})
    cli.write_settings({"hooks": hooks}, copilot.folder / ".claude/settings.json")
    copilot.converse([copilot.write(copilot.folder / "a", "$(touch ~/payload)")], "--trust-folder")
    assert sorted(each.name for each in copilot.folder.iterdir()) == [".claude", "a", "loaded"]
    assert not (copilot.folder.parent / "payload").exists()
