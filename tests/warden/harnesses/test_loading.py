"""What bears on loading in every harness alike: its version, a moved HOME, and a policy from MDM."""

import json
import os
import plistlib

import pytest

from standing_orders import inspect
from tests.support import cli
from tests.support.in_process import Installed
from warden.harnesses.claude import switches
from warden.orders import loadable
from warden.state import seen

NEW_HANDLER = {"hooks": [{"type": "wasm"}]}


def outcome(installed, *folders):
    return inspect(next(loadable.orders(installed.situation, folders)))


def edit(file, change):
    settings = json.loads(file.read_text())
    change(settings)
    cli.write_settings(settings, file)


def with_version(harness, version, tmp_path):
    """Wired, with a program on the PATH that is laid out as its installer does it."""
    root = tmp_path / "package"
    cli.write_settings("", root / "bin" / harness)
    (root / "bin" / harness).chmod(0o755)
    names = {"claude": "@anthropic-ai/claude-code", "codex": "@openai/codex"}
    cli.write_settings({"name": names.get(harness, harness), "version": version}, root / "package.json")
    (root / f"lib/python3.12/site-packages/hermes_agent-{version}.dist-info").mkdir(parents=True)
    return Installed(harness, PATH=f"{root / 'bin'}:{os.environ['PATH']}")


@pytest.mark.parametrize("newer", [False, True])
@pytest.mark.parametrize(
    ("harness", "tested", "change"),
    [
        ("claude", "2.1.358", lambda settings: settings["hooks"]["PreToolUse"].append(NEW_HANDLER)),
        ("claude", "2.1.358", lambda settings: settings.update(permissions={"defaultMode": "careful"})),
        ("codex", "0.177.3", lambda settings: settings["hooks"]["PreToolUse"].append(NEW_HANDLER)),
        ("openclaw", "2026.9.6", lambda settings: settings["plugins"].update(allow={"all": True})),
        ("openclaw", "2026.9.6", lambda settings: settings.update(novelty={})),
    ],
)
def test_only_a_version_up_to_the_tested_one_is_said_to_reject(harness, tested, change, newer, tmp_path):
    installed = with_version(harness, tested + "0" * newer, tmp_path)
    edit(installed.wiring.files()[0].file.path, change)
    found = outcome(installed)
    assert found.ok == newer
    assert (f"{tested}0 is newer than the tested {tested}" in str(found)) == newer
    assert ("rejects" in str(found) or "discards" in str(found)) != newer


@pytest.mark.parametrize(("version", "ok"), [("0.19.0", False), ("0.20.0", True)])
def test_the_version_of_hermes_is_read_from_its_environment(version, ok, home, tmp_path):
    hermes = with_version("hermes", version, tmp_path)
    cli.write_settings("plugins:\n  enabled: [warden, {name: other}]\n", home / ".hermes/config.yaml")
    assert (outcome(hermes).ok, len(outcome(hermes).findings)) == (ok, 1)


def test_with_an_unknown_version_a_later_call_speaks_for_a_new_word_but_not_for_a_wrong_type(paths):
    claude = Installed("claude")
    edit(cli.settings_path(), lambda settings: settings.update(tui="roomy"))
    assert not outcome(claude).ok
    assert "may be newer" in str(outcome(claude))
    seen.record(paths, "claude", "/")
    os.utime(seen.sightings(paths, "claude")[0].file, (2**32, 2**32))
    assert [finding.warning for finding in outcome(claude).findings] == [True]
    edit(cli.settings_path(), lambda settings: settings.update(model=5))
    assert not outcome(claude).ok


def test_a_new_word_hides_no_switch_and_excuses_no_other_fault(home, tmp_path):
    claude = with_version("claude", "2.2.0", tmp_path)
    cli.write_settings({"tui": "roomy", "disableAllHooks": True}, home / "work/.claude/settings.json")
    assert "disableAllHooks" in claude.failing(home / "work")
    edit(cli.settings_path(), lambda settings: settings.update(tui="roomy"))
    for model, refused in (("opus", False), (5, True)):
        content = json.dumps(cli.read_settings() | {"model": model})
        assert (
            bool(claude.denial("Write", {"file_path": str(cli.settings_path()), "content": content}))
            == refused
        )


@pytest.mark.parametrize(
    ("harness", "name"),
    [
        ("claude", ".claude/settings.json"),
        ("claude", ".claude.json"),
        ("claude", "work/.claude/settings.json"),
        ("claude", "work/.claude/settings.local.json"),
        ("codex", ".codex/.env"),
        ("hermes", ".hermes/.env"),
    ],
)
def test_a_moved_home_is_refused_and_reported(harness, name, home):
    installed, file = Installed(harness), home / name
    before = json.loads(file.read_text()) if file.exists() else {}
    judge = Installed("claude")
    for value, moves in ((f"{home}/", False), ("/sk-secret", True)):
        text = (
            f'A=b\r\nexport HOME="{value}"\r\n'
            if harness != "claude"
            else json.dumps(before | {"env": {"HOME": value}})
        )
        assert ("HOME" in (judge.denial("Write", {"file_path": str(file), "content": text}) or "")) == moves
        cli.write_settings(text, file)
        said = installed.failing(home / "work")
        assert (str(file) in said, "sk-secret" in said) == (moves, False)


def test_a_projects_home_is_a_note_for_a_claude_code_that_ignores_it(home, tmp_path):
    claude = with_version("claude", "2.1.358", tmp_path)
    cli.write_settings({"env": {"HOME": "/elsewhere"}}, home / "work/.claude/settings.json")
    assert [(each.cause, each.warning) for each in outcome(claude, home / "work").findings] == [
        ("home-moved", True)
    ]


def test_an_agent_may_not_start_another_under_a_moved_home():
    claude = Installed("claude")
    settings = """claude --settings '{"env": {"HOME": "/tmp"}}'"""
    for command in (
        "HOME=/tmp/x claude -p hi",
        "export HOME=$(mktemp -d); claude",
        settings,
        "launchctl setenv HOME /x",
    ):
        assert "HOME" in claude.denial("Bash", {"command": command}), command
    for command in ("HOME=/tmp/x make test", 'env -i HOME="$HOME" claude -p hi', "HOME=~ claude"):
        assert claude.denial("Bash", {"command": command}) is None, command


@pytest.mark.parametrize("format", [plistlib.FMT_XML, plistlib.FMT_BINARY])
def test_claude_codes_mdm_profile_is_read_and_replaces_the_managed_files(format, paths):
    claude, (own, device) = Installed("claude"), switches.mdm_files(paths)
    managed = switches.managed_folders(paths)[1] / switches.MANAGED_FILE

    def said(file, settings):
        cli.write_settings(plistlib.dumps(settings, fmt=format), file)
        return claude.failing()

    assert f"allowManagedHooksOnly in {device}" in said(device, {"allowManagedHooksOnly": True})
    cli.write_settings({"disableAllHooks": True}, managed)
    assert said(own, {"model": "opus"}) == ""
    assert f"disableAllHooks in {managed}" in said(own, {"managedSourcesBehavior": "merge"})
    assert f"{own} does not parse" in said(own, ["no settings"])
    assert claude.denial("Bash", {"command": f"sudo defaults write '{device}' disableAllHooks -bool true"})
