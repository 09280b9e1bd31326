"""install, uninstall, status, heal and adopt, with no supervisor."""

import json
import os
import select
import shutil
import subprocess
import sys
import time

import pytest

from standing_orders import reconcile
from tests.support.cli import (
    FORBIDDEN,
    WARDEN,
    alert_saying,
    call_hook,
    failing,
    install,
    is_wired,
    read_settings,
    settings_path,
    snapshot,
    stored_alerts,
    supervisor,
    warden,
    warden_json,
    wire,
    wired_command,
    write_config,
    write_settings,
)
from tests.support.waiting import wait_for
from warden import orders
from warden.base.paths import Paths
from warden.state.installation import Installation
from warden.state.situation import Situation


def hook(command, **group):
    return {**group, "hooks": [{"type": "command", "command": command}]}


def heal_after_a_wipe():
    write_settings("{}")
    for order in orders.standing(Situation.load(Paths.from_environment())):
        if settings_path() in order.watch and order.heal:
            assert reconcile(order).ok


def test_a_dry_run_prints_the_real_diff_and_writes_nothing(home, tmp_path):
    write_settings({"model": "opus"})
    (tmp_path / "copy.json").write_bytes(settings_path().read_bytes())
    before = snapshot(home)
    diff = warden("install", "--no-service", "--dry-run").stdout
    assert snapshot(home) == before
    install()
    real = subprocess.run(
        ["diff", "-u", tmp_path / "copy.json", settings_path()], capture_output=True, text=True
    )
    assert real.stdout.split("\n", 2)[2] in diff


def test_without_a_terminal_consent_is_a_flag(home):
    assert "--yes" in warden("install", "--harness", "claude", "--no-service", expect=2).stderr
    assert "No agent was found" in warden("install", "--yes", expect=1).stderr
    assert "claude" in warden("install", "--harness", "clod", "--yes", expect=2).stderr
    assert list(home.iterdir()) == []
    assert "warden install" in failing()["installed"]


def test_with_no_service_manager_the_hooks_are_wired_and_that_is_said():
    """NousResearch/hermes-agent#14531"""
    said = warden("install", "--harness", "claude", "--yes").stdout
    assert "No service was installed" in said
    assert "`warden run`" in said
    assert "running under" not in said
    status = warden_json("status")
    assert (status["ok"], status["supervisor"]["running"]) == (True, False)


def test_installing_again_or_from_elsewhere_leaves_one_entry_per_event(home, tmp_path):
    """microsoft/apm#708"""
    install()
    first = snapshot(home)
    install()
    assert snapshot(home) == first
    install(XDG_STATE_HOME=tmp_path / "state")
    assert is_wired()
    assert not (tmp_path / "state").exists()


def test_moved_folders_are_honoured_and_remembered(home, tmp_path):
    install(CLAUDE_CONFIG_DIR=tmp_path / "claude", XDG_CONFIG_HOME=tmp_path / "config")
    assert is_wired(json.loads((tmp_path / "claude" / "settings.json").read_text()))
    assert not (home / ".claude").exists()
    write_settings("oops = 1", tmp_path / "config" / "warden" / "warden.toml")
    assert "oops" in failing()["config"]


def test_a_file_that_does_not_parse_is_refused_before_anything_is_written(home):
    write_settings('{\n  "model": "opus",\n}')
    before = snapshot(home)
    said = install(expect=1).stderr
    assert str(settings_path()) in said
    assert "no comma before" in said
    assert snapshot(home) == before


def test_a_read_only_file_is_not_forced_and_is_verified_from_then_on(home):
    """takeokunn/nixos-configuration#129"""
    target = home / "store" / "settings.json"
    write_settings("{}", target)
    target.chmod(0o444)
    target.parent.chmod(0o555)
    settings_path().parent.mkdir()
    settings_path().symlink_to(target)
    before = snapshot(target.parent)
    assert '"PreToolUse"' in install(expect=1).stdout
    assert "read-only" in warden("heal", expect=1).stdout
    assert (snapshot(target.parent), settings_path().is_symlink()) == (before, True)
    target.chmod(0o644)
    target.write_text(warden("snippet").stdout)
    target.chmod(0o444)
    assert failing() == {}
    assert "whatever generates it" in warden("uninstall", "--yes", expect=1).stderr
    assert call_hook("ls").denial is None
    target.parent.chmod(0o755)
    target.chmod(0o644)
    warden("uninstall", "--yes")
    assert read_settings() == {}


def test_uninstall_keeps_the_logs_and_removes_a_file_that_it_made(paths):
    wire()
    call_hook(FORBIDDEN)
    warden("uninstall", "--yes")
    assert not settings_path().exists()
    assert not paths.launcher.exists()
    assert len(warden_json("log")) == 1
    assert "not installed" in warden("uninstall").stdout


def test_status_checks_each_step_and_heal_mends_it():
    wire()
    status = warden_json("status")
    assert [row["id"] for row in status["orders"][:4]] == [
        f"claude.{r}" for r in ("present", "loadable", "answers", "seen")
    ]
    assert status["last_seen"] == {"claude": None}, "a probe is not a real call"
    call_hook("ls")
    write_settings("{}")
    status = warden_json("status", expect=1)
    assert (status["ok"], status["orders"][0]["remedy"]) == (False, "Run `warden heal`.")
    assert status["last_seen"]["claude"]
    assert warden("heal").stdout.startswith("fixed claude.present")
    assert "Nothing needed healing" in warden("heal").stdout


@pytest.mark.parametrize("command", ["restore", "install"])
def test_a_wipe_that_no_supervisor_saw_can_be_restored(home, command):
    write_settings({"model": "opus"})
    wire()
    before = settings_path().read_bytes()
    write_settings("{}")
    if command == "install":
        wire()
    unchanged = snapshot(home)
    assert '+  "model": "opus",' in warden("restore", "--dry-run").stdout
    assert snapshot(home) == unchanged
    warden("restore")
    assert settings_path().read_bytes() == before


def test_status_looks_at_this_project_and_at_managed_files(home, paths):
    wire()
    project = home / "project" / ".claude" / "settings.json"
    write_settings({"disableAllHooks": True}, project)
    assert str(project) in failing(cwd=home / "project")["claude.loadable"]
    install(cwd=home / "project")
    managed = paths.system_root / "etc" / "claude-code" / "managed-settings.json"
    write_settings({"allowManagedHooksOnly": True}, managed)
    assert str(managed) in failing()["claude.loadable"]
    assert str(managed) in install(expect=1).stdout


@pytest.mark.parametrize("flags", [["--bare"], []], ids=["by a flag", "by losing its folder"])
def test_a_running_agent_without_hooks_is_reported(home, tmp_path, flags):
    wire()
    (tmp_path / "claude").write_text("import sys; print(flush=True); sys.stdin.read()")
    command = [sys.executable, tmp_path / "claude", *flags]
    with subprocess.Popen(command, cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        agent.stdout.readline()
        if not flags:
            assert failing() == {}
            shutil.rmtree(settings_path().parent)
            warden("heal", expect=1)
        assert f"Restart needed: process {agent.pid}" in failing()["claude.agents"]
    assert failing() == {}


@pytest.mark.slow
def test_the_supervisor_sees_an_agent_without_hooks_come_and_go(home, tmp_path):
    wire()
    (tmp_path / "claude").write_text("import sys; sys.stdin.read()")
    command = [sys.executable, tmp_path / "claude", "--bare"]
    with supervisor():
        time.sleep(2)  # past its first looks
        with subprocess.Popen(command, cwd=home, stdin=subprocess.PIPE) as agent:
            assert alert_saying(f"Restart needed: process {agent.pid}").open
        wait_for(lambda: not any(each.open for each in stored_alerts()), seconds=20)


def test_adopted_hooks_are_kept_and_checked_but_never_run_until_disowned(home):
    script = home / "guard.sh"
    script.write_text(f"#!/bin/sh\ntouch {home}/ran\n")
    script.chmod(0o755)
    write_settings({"hooks": {"PreToolUse": [hook("~/guard.sh", matcher="Bash")]}})
    assert "`warden adopt`" in install().stdout
    warden("adopt", "--all", expect=2)
    warden("adopt", "--all", "--yes")
    [adopted] = warden_json("adopt")
    write_settings("{}")
    warden("heal")
    assert hook("~/guard.sh", matcher="Bash") in read_settings()["hooks"]["PreToolUse"]
    script.chmod(0o644)
    assert "chmod +x" in failing()[adopted["id"]]
    warden("disown", adopted["id"])
    assert adopted["id"] not in warden("disown", "nothing", expect=2).stderr
    write_settings("{}")
    warden("heal")
    assert "guard.sh" not in settings_path().read_text()
    assert not (home / "ran").exists()


def test_declared_orders_are_checked_and_healed(home):
    wire()
    write_config(
        '[orders.flag]\nfile = "~/app.json"\npath = ["a.b", "on"]\nequals = false\n'
        '[orders.marker]\ncommand = "test -e ~/marker"\nheal = "touch ~/marker"\n'
        '[orders.hangs]\ncommand = "sleep 60"\ntimeout = "0.2s"\n'
    )
    (home / "app.json").write_text('{"a.b": {"on": 0}}')
    assert failing().keys() == {"orders.flag", "orders.marker", "orders.hangs"}
    assert "did not finish in 0.2s" in warden("heal", expect=1).stdout
    assert (home / "app.json").read_text() == '{"a.b": {"on": false}}'
    assert (home / "marker").exists()


def test_a_full_disk_gives_a_clear_error_and_leaves_every_file_whole(home):
    write_settings({"model": "opus"})
    before = settings_path().read_bytes()
    # No file may grow past 1 kB: to a writer that is a disk which fills up halfway.
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 2; exec "$@"', "sh", sys.executable, "-B", *WARDEN[1:]]
    done = subprocess.run([*limited, "install", "--no-service", "--yes"], capture_output=True, text=True)
    assert (done.returncode, "Could not write" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert settings_path().read_bytes() == before
    wire()
    write_settings(before)
    done = subprocess.run([*limited, "heal"], capture_output=True, text=True)
    assert (done.returncode, f"Could not write {settings_path()}" in done.stdout) == (1, True)
    assert settings_path().read_bytes() == before
    assert list(home.rglob("*.warden-tmp")) == []


def test_on_a_terminal_install_asks_and_offers_guards_and_adoption(home):
    write_settings({"hooks": {"Stop": [hook("echo done")]}})
    ours, theirs = os.openpty()
    os.write(ours, b"y\n\ny\n")
    asking = subprocess.run([*WARDEN, "install", "--no-service"], stdin=theirs, stdout=theirs, stderr=theirs)
    shown = bytearray()
    while select.select([ours], [], [], 0.1)[0]:
        shown += os.read(ours, 4096)
    assert b"Go ahead?" in shown
    assert b"Adopt them?" in shown
    os.close(ours)
    os.close(theirs)
    assert asking.returncode == 0
    assert [each["adopted"] for each in warden_json("adopt")] == [True]
    assert [each["name"] for each in warden_json("guard", "list")] == ["files", "git", "secrets"]


def test_the_demo_heals_everything_and_leaves_the_home_alone(home):
    shown = warden("demo").stdout
    assert all(each in shown for each in ("is dead", "Alert:", "hooks are back", "runs again"))
    assert list(home.iterdir()) == []


def test_restore_gives_adopted_hooks_their_groups_back():
    handlers = [{"type": "command", "command": f"echo {word}"} for word in ("one", "two")]
    write_settings({"model": "opus", "hooks": {"Stop": [{"description": "both", "hooks": handlers}]}})
    wire()
    warden("adopt", "--all", "--yes")
    before = settings_path().read_bytes()
    heal_after_a_wipe()
    warden("restore")
    assert settings_path().read_bytes() == before


def test_restore_gives_back_an_env_block_of_which_an_order_keeps_one_member():
    write_settings({"env": {"TOKEN": "secret", "QUIET": "1"}})
    write_config('[orders.quiet]\nfile = "~/.claude/settings.json"\npath = "env.QUIET"\nequals = "1"')
    wire()
    heal_after_a_wipe()
    assert "gave back env.TOKEN." in warden("restore").stdout
    assert read_settings()["env"] == {"TOKEN": "secret", "QUIET": "1"}


def test_uninstall_names_what_a_wipe_took_and_where_it_is_kept(paths):
    write_settings({"model": "opus"})
    wire()
    heal_after_a_wipe()
    said = warden("uninstall", "--yes").stdout
    [copy] = paths.history_dir.glob("*/before-loss")
    assert "A wipe took model" in said
    assert str(copy) in said
    assert json.loads(copy.read_bytes())["model"] == "opus"


def test_uninstall_frees_a_user_who_has_deleted_the_state_folder(paths):
    write_settings({"model": "opus"})
    original = settings_path().read_bytes()
    wire()
    command = wired_command()
    shutil.rmtree(paths.state_dir)
    assert "warden is broken" in call_hook("ls", command=command).denial
    warden("uninstall", "--yes")
    assert settings_path().read_bytes() == original
    assert call_hook("ls", command=command).denial is None


def test_an_invalid_ledger_is_refused_unless_there_is_an_earlier_valid_one(paths):
    write_settings("oops = 1", paths.ledger_file)
    assert str(paths.ledger_file) in install(expect=2).stderr
    assert str(paths.ledger_file) in warden("run", expect=2).stderr
    assert not paths.state_dir.exists()
    paths.ledger_file.unlink()
    wire()
    write_settings("oops = 1", paths.ledger_file)
    with supervisor():
        alert_saying(str(paths.ledger_file))


@pytest.mark.parametrize("command", ["install --no-service --yes", "status", "heal"])
def test_a_working_folder_that_was_deleted_is_no_obstacle(home, command):
    wire()
    script = f'mkdir gone && cd gone && rmdir ../gone && exec "$@" {command}'
    done = subprocess.run(["sh", "-c", script, "sh", *WARDEN], cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_adopting_does_not_undo_an_uninstall_that_came_while_it_asked(paths):
    write_settings({"hooks": {"Stop": [hook("echo done")]}})
    wire()
    ours, theirs = os.openpty()
    with subprocess.Popen([*WARDEN, "adopt"], stdin=theirs, stdout=theirs, stderr=theirs) as asking:
        assert select.select([ours], [], [], 30)[0]
        warden("uninstall", "--yes")
        os.write(ours, b"y\n")
    os.close(ours)
    os.close(theirs)
    assert (asking.returncode, Installation.load(paths).sites) == (1, [])


def test_settings_that_cannot_be_read_are_refused_with_the_cause(home):
    settings_path().mkdir(parents=True)
    said = install(expect=1).stderr
    assert f"{settings_path()} cannot be read: not a regular file. It was left as it is." in said
