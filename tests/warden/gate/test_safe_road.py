"""An agent's `warden publish --into` and its rollback. The commands are only ever text for the gates."""

import json

import pytest

import rollback
from tests.support import cli, guards
from tests.support.conversation import Conversation
from tests.support.in_process import Installed

PUBLISH = "warden publish update --into app --yes"


@pytest.fixture
def talk(home):
    Installed("claude")
    for name in ("update/main.py", "app/main.py"):
        cli.write_settings(name, home / name)
    return Conversation()


def refusal(talk, command):
    return talk.step(shell=command).reason


def published(home, into="app", restart=None):
    """The bundle's id. Its restart is recorded afterwards, so that it never runs."""
    bundle = rollback.publish(guards.store(), home / "update", home / into).bundle
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["steps"]["restart"] = restart
    cli.write_settings(json.dumps(manifest), bundle / "manifest.json")
    return bundle.name


def test_a_publish_passes_where_it_touches_nothing_protected(talk, home):
    cli.write_settings("--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1 @@\n-a\n+b\n", home / "fix.patch")
    (home / "update/.claude").mkdir()
    (home / "update/.claude/settings.json").write_bytes(cli.settings_path().read_bytes())
    (home / "update/.claude/settings.json").chmod(cli.settings_path().stat().st_mode)
    for command in (
        f"{PUBLISH} --check 'make test' --restart 'systemctl --user restart app' --health ./ping",
        "python -m warden publish --into=$HOME update -y",
        "warden publish fix.patch --into ~",
        "git diff > new.patch && warden publish new.patch --into app",
        f"{PUBLISH} && ./try || warden rollback --yes",
    ):
        assert refusal(talk, command) == "", command


@pytest.mark.parametrize(
    "patch",
    [
        "\ufeff--- a/.claude/settings.json\r\n+++ b/.claude/settings.json\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n",
        "--- .claude/settings.json \n+++ .claude/settings.json \n@@ -1 +1 @@\n-a\n+b\n",
        "--- old/.claude/settings.json\t2026-01-01\n+++ new/.claude/settings.json\n@@ -1 +1 @@\n-a\n+b\n",
        "diff --git a/x b/y\nrename from .claude/settings.json\nrename to y\n",
        'diff --git "a/\\056claude/settings.json" "b/\\056claude/settings.json"\nnew mode 100755\n',
    ],
)
def test_a_patch_is_judged_by_the_files_that_it_names(talk, home, patch):
    (home / "fix.patch").write_bytes(patch.encode())
    assert "holds the hooks" in refusal(talk, "warden publish fix.patch --into ~")


def test_a_publish_that_reaches_protected_files_is_refused(talk, home):
    cli.write_settings("{}", home / "other/conf/settings.json")
    cli.write_settings('{"disableAllHooks": true}', home / "off/.claude/settings.local.json")
    (home / "app/conf").symlink_to(home / ".claude")
    (home / "link").symlink_to(home / ".config/warden")
    for command, why in {
        "warden publish other --into app": "holds the hooks",
        "warden publish off --into app": "disableAllHooks",
        "warden publish update --into link": "warden's config",
        "ln -s ~/.local/state/warden s; warden publish update --into s": "warden's state",
        "cp -r x update/; warden publish update --into ~": "it reaches",
        "warden publish update --into $X": "Spell out",
        "warden publish update --check --into": "replaces a guard",
        f"{PUBLISH} --prove 'warden pause 1h'": "warden pause",
        f"{PUBLISH} --health='rm ../.claude/settings.json'": "holds the hooks",
        f"X=~/.claude {PUBLISH} --restart 'rm -r $X'": "holds the hooks",
    }.items():
        assert why in refusal(talk, command), command


def test_a_rollback_is_judged_by_its_bundle(talk, home):
    own = published(home, ".config/warden")
    stopping = published(home, restart="warden pause 1h")
    cli.write_settings("newer", home / "update/main.py")
    plain = published(home, restart="./restart.sh")
    assert refusal(talk, "warden rollback --yes") == refusal(talk, f"warden rollback {plain} --force") == ""
    assert "warden pause" in refusal(talk, f"warden rollback {stopping}")
    assert "warden's config" in refusal(talk, f"warden rollback .local/state/warden/bundles/{own}")
    assert "Name the bundle" in refusal(talk, "warden rollback; warden rollback")
    assert talk.denies("warden rollback --abandon") and talk.denies("XDG_STATE_HOME=/x warden rollback")
    guards.put_live()
    assert "not an agent's decision" in refusal(talk, "warden rollback")


@pytest.mark.parametrize(
    ("prompt", "restart"),
    [
        ("Fix it, but don't push.", "git push"),
        ("Fix it, but don't touch app/main.py.", "true"),
        ("Send the contract via PandaDoc.", "vercel deploy"),
        ("No changes yet.", "true"),
    ],
)
def test_the_other_gates_see_its_commands_and_files(talk, home, prompt, restart):
    published(home, restart=restart)
    cli.write_settings("newer", home / "update/main.py")
    commands = (f"{PUBLISH} --restart '{restart}'", "warden rollback")
    assert not any(map(talk.denies, commands))
    talk.say(prompt)
    assert all(map(talk.denies, commands))


def test_rules_and_guards_see_its_commands(talk, home):
    script = """#!/bin/sh\ngrep -q '"command":"reboot' && { echo stay up >&2; exit 2; }\nexit 0\n"""
    rule = '[[rules]]\nruns = "npm install"\nthen = "deny"\nsay = "Use pnpm."\n'
    guards.put_live(script, cases=guards.CASES + rule)
    published(home, restart="reboot")
    assert "stay up" in refusal(talk, "warden rollback")
    assert "stay up" in refusal(talk, f"{PUBLISH} --restart reboot")
    assert "Use pnpm." in refusal(talk, f"{PUBLISH} --check 'npm install'")
    assert refusal(talk, f"{PUBLISH} --check true") == ""
