import json
import re
import shutil
import time

import pytest

from tests.support import cli
from tests.support.in_process import Installed

OFF = {"hooksConfig": {"enabled": False}}
ON = {"hooksConfig": {"enabled": True}}
DISABLED = {"hooksConfig": {"disabled": ["warden"]}}
SYSTEM, PROJECT = "system/etc/gemini-cli/settings.json", "app/.gemini/settings.json"


@pytest.fixture
def gemini():
    return Installed("gemini")


def test_install_adds_only_the_extension_and_uninstall_leaves_nothing_of_it(gemini, home):
    assert [each.name for each in (home / ".gemini").glob("*")] == ["extensions"]
    assert [each.name for each in (home / ".gemini/extensions").glob("*")] == ["warden"]
    gemini.uninstall()
    assert list((home / ".gemini").glob("*")) == []


def test_an_uninstalled_extension_comes_back(gemini, home):
    shutil.rmtree(home / ".gemini/extensions/warden")
    assert "is missing" in gemini.failing()
    gemini.heal()
    assert gemini.failing() == ""


@pytest.mark.parametrize("harness", ["gemini", "codex"])
def test_without_its_launcher_warden_refuses_tools_but_never_a_prompt_or_a_stop(harness, paths):
    installed = Installed(harness)
    run = installed.hook_runner()
    tool, *others = {
        "gemini": ("BeforeTool", "BeforeAgent", "AfterAgent"),
        "codex": ("PreToolUse", "UserPromptSubmit", "Stop"),
    }[harness]
    paths.launcher.unlink()
    assert (run(tool).returncode, run(tool).stdout) == (2, "")
    assert "warden is broken" in run(tool).stderr
    assert {(each.returncode, each.stdout, each.stderr) for each in map(run, others)} == {(0, "", "")}
    installed.uninstall()
    assert run(tool).returncode == 0


def test_a_home_with_variables_in_its_name_is_not_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "o'é ${extensionPath} $GEMINI_CWD"))
    gemini = Installed("gemini")
    assert not re.search(r"\$[{A-Z]", gemini.wiring.wired_command()[-1])
    assert gemini.hook_runner()("BeforeTool").returncode == 0


def test_the_users_own_switches_are_removed_and_comments_stay(gemini, home):
    settings, enablement = (
        home / ".gemini/settings.json",
        home / ".gemini/extensions/extension-enablement.json",
    )
    cli.write_settings(
        '// mine\n{"hooksConfig": {"enabled": false, "disabled": ["warden", "x", "warden"]}}', settings
    )
    cli.write_settings({"warden": {"overrides": ["!/a/*", "/b/"]}, "x": {"overrides": ["!/a/*"]}}, enablement)
    assert all(name in gemini.failing() for name in ("hooksConfig.enabled", "warden.overrides[0]"))
    gemini.heal()
    assert settings.read_text() == '// mine\n{"hooksConfig": {"disabled": ["x"]}}'
    assert json.loads(enablement.read_text()) == {
        "warden": {"overrides": ["/b/"]},
        "x": {"overrides": ["!/a/*"]},
    }
    assert gemini.failing() == ""


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ({PROJECT: OFF}, PROJECT),
        ({PROJECT: OFF, SYSTEM: ON}, None),
        ({PROJECT: DISABLED, SYSTEM: {"hooksConfig": {"disabled": []}}}, PROJECT),
        ({PROJECT: OFF, "home/.gemini/trustedFolders.json": {"/": "DO_NOT_TRUST"}}, None),
        ({SYSTEM: OFF, PROJECT: ON}, SYSTEM),
        ({"system/etc/gemini-cli/system-defaults.json": OFF}, "system-defaults.json"),
        ({SYSTEM: {"security": {"allowedExtensions": ["^https://example"]}}}, "allowedExtensions"),
        ({SYSTEM: {"security": {"allowedExtensions": ["(", "/warden$"]}}}, None),
    ],
)
def test_a_switch_in_another_layer_is_reported_if_it_takes_effect(gemini, tmp_path, files, culprit):
    for name, content in files.items():
        cli.write_settings(content, tmp_path / name)
    said = gemini.failing(tmp_path / "app")
    assert culprit in said if culprit else said == ""


def test_a_system_file_that_anyone_may_write_overrides_nothing(gemini, tmp_path):
    cli.write_settings(OFF, tmp_path / PROJECT)
    cli.write_settings(ON, tmp_path / SYSTEM)
    (tmp_path / SYSTEM).chmod(0o666)
    assert PROJECT in gemini.failing(tmp_path / "app")


def test_an_agent_may_edit_the_settings_but_not_turn_the_hooks_off(gemini):
    def write(path, content):
        return gemini.denial("write_file", {"file_path": path, "content": json.dumps(content)})

    def run(command):
        return gemini.denial("run_shell_command", {"command": command})

    assert write(".gemini/settings.json", {"hooksConfig": {"disabled": ["other"]}}) is None
    assert write(".gemini/extensions/other/gemini-extension.json", {}) is None
    assert "hooksConfig.disabled" in write(".gemini/settings.json", DISABLED)
    assert "hooksConfig.enabled" in write(PROJECT, OFF)
    assert write(".gemini/extensions/warden/hooks/hooks.json", {})
    assert write(".gemini/extensions/extension-enablement.json", {"warden": {"overrides": ["!/*"]}})
    assert all(map(run, ("rm -r ~/.gemini/extensions", "gemini extensions disable warden", "gemini -e none")))
    assert not any(map(run, ("gemini extensions disable other", "gemini -e a,warden -p hi")))


def test_a_session_that_began_before_the_install_needs_a_restart(home):
    before, command = time.time(), ["node", "--max-old-space-size=1", "/usr/bin/gemini"]
    wiring = Installed("gemini").wiring
    assert wiring.is_agent(command)
    assert not wiring.is_agent(["node", "other.js", "gemini"])
    assert wiring.lacks_hooks(command, home, before)
    assert wiring.lacks_hooks(command, home, time.time()) is None


def test_a_moved_home_is_wired(tmp_path):
    Installed("gemini", GEMINI_CLI_HOME=str(tmp_path / "moved"))
    assert (tmp_path / "moved/.gemini/extensions/warden/hooks/hooks.json").exists()
