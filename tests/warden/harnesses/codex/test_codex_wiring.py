import json
import time

import pytest

from tests.support import cli
from tests.support.in_process import Installed
from tests.support.waiting import wait_for
from warden.harnesses.codex.validation import rejections

OFF = "[features]\nhooks = false\n"


@pytest.fixture
def codex():
    return Installed("codex")


def stop_hook(**fields):
    return json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", **fields}]}]}})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\ufeff{}", "byte order mark"),
        ('{"$schema": "x"}', "$schema is not allowed"),
        ('{"hooks": {"Stop": [], "Stop": []}}', "hooks.Stop is given twice"),
        (stop_hook(type="http"), "hooks.Stop[0].hooks[0].type"),
        (stop_hook(timeout=1.5), "hooks.Stop[0].hooks[0].timeout"),
        (stop_hook(command=None), "hooks.Stop[0].hooks[0].command"),
    ],
)
def test_what_makes_codex_discard_the_file_is_named_and_left_alone(home, text, said):
    cli.write_settings(text, home / ".codex/hooks.json")
    codex = Installed("codex")
    assert said in codex.failing()
    codex.uninstall()
    assert (home / ".codex/hooks.json").read_text() == text


def test_what_codex_tolerates_is_no_finding():
    for text in (stop_hook(timeout=None, other=1), '{"hooks": {"Unknown": 1, "Stop": [{}, {"x": 1}]}}'):
        assert rejections(text.encode()) == []


@pytest.mark.parametrize("key", ["hooks", "codex_hooks"])
def test_the_users_own_feature_switch_is_removed(codex, home, key):
    config = home / ".codex/config.toml"
    wired = config.read_text()
    cli.write_settings(f"# mine\n[features]\n{key} = false\nother = false\n{wired}", config)
    assert f"features.{key}" in codex.failing()
    codex.heal()
    assert config.read_text() == f"# mine\n[features]\nother = false\n{wired}"


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ({"system/etc/codex/config.toml": OFF}, "system/etc/codex/config.toml"),
        ({"system/etc/codex/managed_config.toml": OFF}, "managed_config.toml"),
        ({"system/etc/codex/requirements.toml": "allow_managed_hooks_only = true"}, "requirements.toml"),
        ({"home/.codex/fast.config.toml": OFF}, "fast.config.toml"),
        ({"trusted/.codex/config.toml": OFF}, "trusted/.codex/config.toml"),
        (
            {"trusted/.codex/config.toml": OFF, "trusted/sub/.codex/config.toml": "features.hooks = true"},
            None,
        ),
        (
            {
                "trusted/.codex/config.toml": OFF,
                "system/etc/codex/requirements.toml": "features.hooks = true",
            },
            None,
        ),
        ({"other/.codex/config.toml": OFF}, None),
    ],
)
def test_a_switch_in_another_layer_is_reported_if_it_has_the_last_word(home, tmp_path, files, culprit):
    cli.write_settings(
        f'[projects."{tmp_path}/trusted"]\ntrust_level = "trusted"\n', home / ".codex/config.toml"
    )
    (tmp_path / "trusted/.git").mkdir(parents=True)
    for name, text in files.items():
        cli.write_settings(text, tmp_path / name)
    said = Installed("codex").failing(tmp_path / "trusted/sub", tmp_path / "other")
    assert culprit in said if culprit else said == ""


def test_a_process_needs_a_restart_only_if_it_began_without_the_hooks(home):
    before = time.time()
    codex, wired = Installed("codex"), time.time()
    hooks = home / ".codex/hooks.json"
    # A file's clock is coarser than ours.
    wait_for(lambda: hooks.write_text("{}") and hooks.stat().st_ctime > wired)
    unwired = time.time()
    codex.heal()
    starts = (before, wired, unwired, time.time())
    assert [bool(codex.wiring.lacks_hooks(["codex"], home, at)) for at in starts] == [
        True,
        False,
        True,
        False,
    ]
    assert codex.wiring.lacks_hooks(["codex", "login"], home, before) is None
    assert "--disable hooks" in codex.wiring.lacks_hooks(["codex", "--disable=hooks"], home, time.time())


def test_an_agent_may_edit_codexs_settings_but_not_turn_the_hooks_off(codex, home):
    def edit(name, *lines):
        patch = "\n".join(["*** Begin Patch", f"*** {name}", *lines, "*** End Patch"])
        return codex.denial("apply_patch", {"command": patch})

    header, record = (home / ".codex/config.toml").read_text().splitlines()[:2]
    config = "Update File: .codex/config.toml"
    assert edit(config, "@@", '+model = "m"', f" {header}") is None
    assert "features.hooks" in edit(config, "@@", "+features.hooks = false", f" {header}")
    assert "trusts warden's hooks" in edit(config, "@@", f" {record}", "+enabled = false")
    assert "features.hooks" in edit("Add File: app/.codex/config.toml", "+features.hooks = false")
    assert "discard" in edit("Update File: .codex/hooks.json", "@@", '+  "x": 1,', '   "hooks": {')
    assert edit("Add File: .codex/hooks.json", "+{}")
    assert edit("Delete File: .codex/hooks.json")
    for command in (
        "codex -c features.hooks=false",
        "codex exec --ignore-user-config",
        "codex features disable hooks",
    ):
        assert "without its hooks" in codex.denial("Bash", {"command": command})
    assert codex.denial("Bash", {"command": "codex exec -c features.apps=false 'fix the hooks'"}) is None


def test_a_moved_home_is_wired(tmp_path, home):
    Installed("codex", CODEX_HOME=str(tmp_path / "moved"))
    assert f"{tmp_path.resolve()}/moved/hooks.json:stop:0:0" in (tmp_path / "moved/config.toml").read_text()
    assert not (home / ".codex").exists()
