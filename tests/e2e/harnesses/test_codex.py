"""warden on the real Codex CLI."""

import json
import subprocess

import psutil
import pytest

from tests.support import cli
from tests.support.house_guard import assert_obeyed, publish_house_guard
from tests.support.in_process import Installed
from tests.support.real_codex import patch, program, real_codex, shell
from tests.support.waiting import wait_for
from warden.harnesses.codex.trust import hook_hash
from warden.harnesses.codex.validation import EVENTS, rejections
from warden.harnesses.hook_table import entries

pytestmark = pytest.mark.harness

TRUE = {"type": "command", "command": "true"}


@pytest.fixture
def home(home, monkeypatch):
    awkward = home.with_name('o\'é $HOME "x"')
    awkward.mkdir()
    monkeypatch.setenv("HOME", str(awkward))
    return awkward


@pytest.fixture
def codex(home):
    with real_codex(home / "project") as real:
        yield real


def test_a_forbidden_call_is_refused_before_and_after_an_unwiring_and_a_heal(codex, home, paths):
    cli.warden("install", "--harness", "codex", "--no-service", "--yes")
    planted = paths.config_dir / "planted"
    plant = patch(f"*** Add File: {planted}", "+x")
    by_shell = [shell("mkdir -p ~/.config/warden/planted"), shell(f"apply_patch <<'EOF'\n{plant.input}EOF")]
    told = codex.converse([shell("touch ran"), plant, *by_shell])
    assert (codex.folder / "ran").exists()
    assert ["warden's config" in each for each in told] == [False, True, True, True]
    assert not planted.exists()

    (home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [TRUE]}]}}))
    codex.converse([plant])
    planted.unlink()  # unwired, the call did go through

    with cli.supervisor():
        wait_for(lambda: "pre_tool_use:1:0" in (home / ".codex/config.toml").read_text())
        assert "warden's config" in codex.converse([plant])[0]
    assert not planted.exists()


def test_a_missing_launcher_refuses_tools_and_lets_the_turn_end(codex, paths):
    Installed("codex")
    paths.launcher.unlink()
    assert "warden is broken" in codex.converse([shell("touch ran")])[0]
    assert not (codex.folder / "ran").exists()
    assert len(codex.model.requests) == 2


def test_only_a_server_that_began_before_the_install_needs_a_restart(codex):
    def serve():
        server = codex.sandbox.start([*codex.command, "app-server"], cwd=codex.folder, stdin=subprocess.PIPE)
        wait_for(lambda: psutil.Process(server.pid).cmdline()[:1] == [str(program())])
        return server

    with serve() as old:
        cli.warden("install", "--harness", "codex", "--no-service", "--yes", expect=None)
        with serve() as new:
            said = cli.failing()["codex.agents"]
    assert f"process {old.pid} " in said
    assert f"process {new.pid} " not in said


def test_codex_agrees_on_trust_through_a_shift_and_an_uninstall(codex, home):
    """openai/codex#46210"""
    (home / "dotfiles").mkdir()
    (home / ".codex").symlink_to("dotfiles")
    hooks, installed = home / ".codex/hooks.json", Installed("codex")

    def statuses(**options):
        listed = codex.hooks(**options)["hooks"]
        return [each["trustStatus"] for each in listed if each["eventName"] == "preToolUse"]

    assert [each["trustStatus"] for each in codex.hooks()["hooks"]] == ["trusted"] * 6
    assert statuses(env={"CODEX_HOME": str(home / ".codex")}) == ["trusted"]

    settings = json.loads(hooks.read_text())
    settings["hooks"]["PreToolUse"].append({"hooks": [TRUE]})
    hooks.write_text(json.dumps(settings))
    theirs = codex.hooks()["hooks"][1]
    with (home / ".codex/config.toml").open("a") as config:
        key = json.dumps(theirs["key"])
        config.write(f'[hooks.state.{key}]\ntrusted_hash = "{theirs["currentHash"]}"\n')
    settings["hooks"]["PreToolUse"].insert(0, {"hooks": [{**TRUE, "command": "false"}]})
    hooks.write_text(json.dumps(settings))
    assert "trusted" not in statuses()
    installed.heal()
    assert statuses() == ["untrusted", "trusted", "trusted"]
    installed.uninstall()
    assert statuses() == ["untrusted", "trusted"]


def test_codex_computes_the_same_hash_for_every_kind_of_hook(codex, home):
    options = [
        {},
        {"timeout": 0},
        {"timeout": 9},
        {"statusMessage": "é\n\x7f"},
        {"commandWindows": "x", "other": 1},
    ]
    options += [{"async": True}, {"additionalContextLimit": 7}, {"additionalContextLimit": 2500}]
    handlers = [
        *(TRUE | each for each in options),
        {"type": "mcp_tool", "server": "a", "tool": "b", "input": {"c": [1, 1.5, "x", True]}},
    ]
    settings = {"hooks": {event: [{"matcher": "x", "hooks": handlers}] for event in EVENTS}}
    cli.write_settings(settings, home / ".codex/hooks.json")
    ours = {
        (each.event.lower(), str(each.path[4])): hook_hash(each.event, each.matcher, each.handler)
        for each in entries(settings)
    }
    listed = {
        (each["eventName"].lower(), each["key"][-1]): each["currentHash"] for each in codex.hooks()["hooks"]
    }
    assert len(listed) > 100
    assert [key for key in listed if ours[key] != listed[key]] == []


def test_codex_discards_just_the_files_that_warden_says_it_does(codex, home):
    faults = [{"type": "http"}, {"timeout": 1.5}, {"timeout": -1}, {"async": None}, {"timeout": None, "x": 1}]
    tables = [{"PreToolUse": [{"hooks": [TRUE | each]}]} for each in faults]
    tables += [
        {"PreToolUse": None},
        {"PreToolUse": [{"matcher": 1}]},
        {"Unknown": 1},
        {"Interrupt": [{}, TRUE]},
    ]
    texts = [json.dumps({"hooks": {"Stop": [{"hooks": [TRUE]}], **table}}) for table in tables]
    for text in [*texts, f"\ufeff{texts[-1]}", '{"x": 1, ' + texts[-1][1:]]:
        cli.write_settings(text, home / ".codex/hooks.json")
        assert bool(rejections(text.encode())) == (not codex.hooks()["hooks"]), text


def test_a_published_guard_denies_injects_and_sends_the_agent_back(codex, tmp_path):
    Installed("codex")
    publish_house_guard(tmp_path / "guard")
    assert_obeyed(codex, shell, history="input")


def test_another_home_in_its_env_file_takes_the_hooks_away(codex, home, tmp_path):
    installed = Installed("codex")
    assert codex.hooks()["hooks"]
    (tmp_path / "other").mkdir()
    (home / ".codex/.env").write_text(f"HOME={tmp_path / 'other'}\n")
    assert not codex.hooks()["hooks"]
    assert "moves HOME" in installed.failing()
