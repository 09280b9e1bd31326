"""A real supervisor, and the ways in which real tools have unwired hooks."""

import json
import os
import shutil
import signal
import stat
import sys

import pytest

from standing_orders import Finding, Outcome
from tests.support.cli import (
    FORBIDDEN,
    alert_saying,
    call_hook,
    failing,
    is_wired,
    read_settings,
    settings_path,
    snapshot,
    stored_alerts,
    supervisor,
    warden,
    warden_json,
    wire,
    write_config,
    write_settings,
)
from tests.support.inboxes import Webhook
from tests.support.own_guards import script
from tests.support.waiting import wait_for
from warden.orders import present
from warden.orders.reporter import Reporter
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "~/x-guard.sh --key sk-SECRET"}]}
USER = {"model": "opus", "env": {"TOKEN": "sk-SECRET"}, "hooks": {"PreToolUse": [THEIRS]}}


@pytest.fixture
def running(paths):
    script(paths.home / "x-guard.sh")
    write_settings(USER)
    wire()
    with supervisor() as process:
        yield process


def healed(content, path=None):
    write_settings(content, path)
    wait_for(is_wired)
    return read_settings()


def last_good(paths):
    [file] = paths.history_dir.glob("settings.json-*/good")
    return file.read_bytes()


def test_a_stale_copy_keeps_its_new_model_and_the_lost_hook_is_named(running):
    """anthropics/claude-code#93742"""
    settings = healed({"model": "sonnet", "env": USER["env"]})
    assert settings["model"] == "sonnet"
    assert alert_saying("Also lost: the PreToolUse hook x-guard.sh", "warden restore").kind == "healed"


def test_repeated_wipes_are_one_alert_and_restore_returns_the_bytes(running, paths):
    """anthropics/claude-code#82167"""
    before = settings_path().read_bytes()
    for count in range(1, 7):
        healed("{}\n")
        wait_for(lambda count=count: [alert.count for alert in stored_alerts()] == [count])
    [alert] = warden_json("alerts")
    assert (alert["kind"], alert["count"]) == ("fought-over", 6)
    assert last_good(paths) == before
    assert "gave back model, env" in warden("restore").stdout
    assert settings_path().read_bytes() == before
    assert "nothing was lost" in warden("restore", settings_path()).stdout


def test_malformed_json_is_kept_and_replaced_by_the_last_good_version(running, paths):
    """anthropics/claude-code#79403"""
    good = settings_path().read_bytes()
    write_settings(good + b'"model":"x"}')
    alert_saying(f"line {len(good.splitlines()) + 1}, column 1", "none of it is in force")
    assert settings_path().read_bytes() == good
    assert good + b'"model":"x"}' in [each.read_bytes() for each in paths.history_dir.glob("*/replaced/*")]


def test_with_on_broken_alert_a_broken_file_waits_for_restore(running):
    good = settings_path().read_bytes()
    write_config('on_broken = "alert"')
    write_settings("{oops")
    assert alert_saying("line 1, column 2", "on_broken").kind == "cannot-heal"
    assert settings_path().read_text() == "{oops"
    warden("restore")
    assert settings_path().read_bytes() == good
    wait_for(lambda: not any(alert.open for alert in stored_alerts()))


def test_a_recreated_folder_is_healed_and_so_is_the_next_wipe(running):
    """anthropics/claude-code#40714"""
    shutil.rmtree(settings_path().parent, ignore_errors=True)
    assert healed({"effortLevel": "high"})["effortLevel"] == "high"
    alert_saying("Also lost")
    shutil.rmtree(settings_path().parent, ignore_errors=True)
    wait_for(is_wired)
    alert_saying("The file is gone")
    warden("restore")
    assert read_settings().keys() == {"effortLevel", *USER}
    assert THEIRS in read_settings()["hooks"]["PreToolUse"]


def test_a_provider_switch_is_not_undone_and_no_value_is_told(running, paths):
    """farion1231/cc-switch#1907"""
    old = {"type": "command", "command": "/old/home/.local/state/warden/bin/warden-hook claude before-tool"}
    settings = healed({"env": {"URL": "other"}, "hooks": {"PreToolUse": [{"hooks": [old]}, THEIRS]}})
    assert "/old/home" not in json.dumps(settings)
    assert settings["hooks"]["PreToolUse"][1] == THEIRS
    alert_saying("warden snippet")
    warden("restore")
    assert read_settings()["env"] == {"URL": "other"}
    assert is_wired(json.loads(warden("snippet").stdout))
    told = warden("alerts").said + warden("status").said + (paths.home.parent / "supervisor.log").read_text()
    assert "SECRET" not in told
    assert all(not each.stat().st_mode & 0o077 for each in [paths.state_dir, *paths.state_dir.rglob("*")])


def test_a_link_is_kept_and_a_broken_link_is_reported(home):
    """garrytan/gstack#2830"""
    target = home / "dotfiles" / "claude.json"
    write_settings(USER, target)
    target.chmod(0o640)
    settings_path().parent.mkdir()
    settings_path().symlink_to(target)
    wire()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    with supervisor():
        healed(USER, target)
        assert settings_path().is_symlink()
        alert_saying("Healed")
        healed(USER)
        alert_saying("was a link to", str(target))


def test_another_installers_hook_stays_and_the_one_it_clobbered_is_named(running):
    """JuliusBrussee/cavemem#12"""
    settings, newcomer = read_settings(), {"hooks": [{"type": "command", "command": "y.sh"}]}
    ours = settings["hooks"]["PreToolUse"][1]
    settings["hooks"]["PreToolUse"] = [newcomer]
    assert healed(settings)["hooks"]["PreToolUse"] == [newcomer, ours]
    alert_saying("missing on PreToolUse", "x-guard.sh")


def test_a_stub_followed_by_the_full_file_loses_nothing(running):
    """rullerzhou-afk/clawd-on-desk#286"""
    healed({"model": "opus"})
    alert_saying("Also lost")
    settings = healed(USER)
    assert (settings["env"], settings["hooks"]["PreToolUse"][0]) == (USER["env"], THEIRS)
    assert "nothing was lost" in warden("restore").stdout


def test_a_pause_stops_healing_but_not_self_protection_and_ends(running):
    warden("pause", "1h")
    assert call_hook(FORBIDDEN).denial
    write_settings(read_settings() | {"disableAllHooks": True})
    assert "disableAllHooks" in failing()["claude.present"]
    assert warden_json("status", expect=1)["paused_until"]
    assert (read_settings()["disableAllHooks"], stored_alerts()) == (True, [])
    warden("resume")
    alert_saying("disableAllHooks", "warden pause")
    assert "disableAllHooks" not in read_settings()
    warden("pause", "1s")
    assert healed("{}")


def test_a_switch_in_a_project_that_calls_came_from_is_alerted_once_in_the_conversation(running, home):
    """DobermanCore/Doberman-Core#635"""
    (home / "project").mkdir()
    call_hook({"session_id": "s", "cwd": str(home / "project"), "prompt": "go"}, "UserPromptSubmit")
    local = home / "project" / ".claude" / "settings.local.json"
    write_settings({"disableAllHooks": True}, local)
    assert alert_saying(str(local)).open
    assert str(local) in failing()["claude.loadable"]
    assert str(local) in call_hook("ls").answer["systemMessage"]
    assert call_hook("ls").answer == {}
    assert json.loads(local.read_text()) == {"disableAllHooks": True}


def test_a_bad_neighbour_is_named_and_left(running):
    """anthropics/claude-code#75071"""
    settings = read_settings()
    settings["hooks"]["PreToolUse"].append({"matcher": {"type": "always"}, "hooks": []})
    write_settings(settings)
    alert_saying("hooks.PreToolUse[2].matcher")
    assert list(failing()) == ["claude.loadable"]
    assert read_settings() == settings


def test_the_launcher_and_the_client_are_restored_by_content_and_mode(running, paths):
    """anthropics/claude-code#40280, anthropics/claude-code#32376"""
    paths.launcher.chmod(0o644)
    alert_saying("has mode 644")
    assert os.access(paths.launcher, os.X_OK)
    original, status = paths.client.read_bytes(), paths.client.stat()
    with paths.client.open("r+b") as client:
        client.write(original.replace(b"_exit(42)", b"_exit(43)"))
    os.utime(paths.client, ns=(status.st_atime_ns, status.st_mtime_ns))
    alert_saying("was changed", "_exit(43)")
    assert paths.client.read_bytes() == original


def test_losing_the_whole_state_folder_is_healed(running, paths):
    paths.state_dir.rename(paths.state_home / "gone")
    wait_for(lambda: paths.launcher.exists() and paths.installation_file.exists() and ask_status(paths))
    assert call_hook(FORBIDDEN).answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert f"process {running.pid}" in warden("run", expect=1).stderr


def test_an_idle_supervisor_and_a_status_write_nothing(running, home):
    wait_for((home / ".local/state/warden/protections/home.json").exists)
    before = snapshot(home)
    assert failing() == {}
    assert snapshot(home) == before


def test_an_invalid_config_is_alerted_and_the_last_valid_one_holds(running, home, paths):
    write_config(
        '[orders.env]\nfile = "~/.claude/settings.json"\npath = "permissions.deny"\ncontains = "Read(./.env)"'
    )
    wait_for(lambda: read_settings().get("permissions") == {"deny": ["Read(./.env)"]})
    write_config("[gates]\non_failur = 'allow'")
    alert_saying(str(paths.config_file), "gates.on_failur", "Did you mean on_failure?")
    warden("status", expect=2)
    write_settings("{}")
    wait_for(lambda: is_wired() and "permissions" in read_settings())


def test_a_supervisor_takes_up_an_install_and_lets_an_uninstall_be(home):
    with supervisor():
        write_settings(USER)
        original = settings_path().read_bytes()
        wire()
        healed(USER)
        assert "is idle now" in warden("uninstall", "--yes").stdout
        assert warden_json("status", expect=1)["supervisor"]["running"]
        assert settings_path().read_bytes() == original


def test_a_heal_and_a_killed_supervisor_are_sent_to_a_url(home):
    with Webhook() as webhook:
        write_config(f'[alerts]\ndesktop = false\nurls = ["{webhook.url}"]')
        wire()
        with supervisor() as process:
            healed("{}")
            wait_for(lambda: "Healed" in str(webhook.messages))
            process.send_signal(signal.SIGKILL)
            process.wait()
        with supervisor():
            wait_for(lambda: "killed or crashed" in str(webhook.messages))


def test_a_stopped_supervisor_is_not_called_absent(running):
    running.send_signal(signal.SIGSTOP)
    [row] = [row for row in warden_json("status")["orders"] if row["id"] == "supervisor"]
    assert "Stopped or hung" in row["detail"]


def test_a_writer_that_leaves_no_gap_for_a_heal_is_one_alert(paths):
    reporter = Reporter(wire())
    [order] = present.orders(Situation.load(paths))
    for cause in ("unwired", "broken", "unwired"):
        reporter.report(Outcome(order, (Finding(cause, cause),), wait=0.01))
    [alert] = stored_alerts()
    assert alert.open
    assert f"{settings_path()} is being changed" in alert.text


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this policy")
def test_no_thread_of_the_supervisor_preempts_another_or_loses_its_share():
    wire()
    with supervisor() as running:
        assert os.sched_getscheduler(running.pid) == os.SCHED_BATCH
        assert os.getpriority(os.PRIO_PROCESS, running.pid) == os.getpriority(os.PRIO_PROCESS, 0)
