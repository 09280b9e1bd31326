"""Upgrades in place, from release 0.1.0 and from this one. Only commands and the wired command are used."""

import contextlib
import shutil
import subprocess
import sys
import time

import pytest

from tests.support import cli, guards, upgrade
from tests.support.cli import FORBIDDEN, call_hook, is_wired, settings_path, warden
from tests.support.waiting import wait_for

pytestmark = pytest.mark.packaging

SLOW_INSTALL_SECONDS = 5  # longer than the supervisor waits when it sees no installer


def alerts():
    return cli.warden_json("alerts")


def has_open_alert(words):
    return any(alert["open"] and words in alert["text"] for alert in alerts())


def say(prompt, conversation="session-1"):
    payload = cli.shell_payload(
        "", hook_event_name="UserPromptSubmit", prompt=prompt, session_id=conversation
    )
    return call_hook(payload, "UserPromptSubmit")


def assert_guards():
    assert "not an agent's decision" in call_hook(FORBIDDEN).denial
    assert call_hook("ls").denial is None


def call_until_restarted(process, log):
    """Calls come without a break, so that some find no supervisor."""

    def has_restarted():
        assert call_hook(FORBIDDEN).denial
        return log.read_text().count(f" is running (process {process.pid})") == 2

    wait_for(has_restarted, 90)


@pytest.fixture
def log(home):
    return home.parent / "supervisor.log"


def test_what_the_first_release_installed_guards_on_with_no_supervisor(tmp_path, monkeypatch):
    environment = upgrade.first_release(tmp_path / "venv", monkeypatch)
    cli.write_settings({"model": "opus"})
    original = settings_path().read_bytes()
    cli.install()
    say("No changes yet.")
    environment.upgrade()
    for _ in ("as it was left", "healed"):
        assert_guards()
        assert "banned changes" in call_hook("touch a").denial
        warden("heal", expect=None)
    assert has_open_alert("supervisor is down")
    assert "No changes yet." in warden("log").stdout
    with cli.supervisor():
        warden("status")
    warden("uninstall", "--yes")
    assert settings_path().read_bytes() == original


def test_all_that_the_first_release_kept_still_works(home, tmp_path, monkeypatch):
    environment = upgrade.first_release(tmp_path / "venv", monkeypatch)
    own_hook = {"type": "command", "command": str(guards.write_guard(name="own") / "guard.sh")}
    cli.write_settings({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [own_hook]}]}})
    cli.install()
    warden("adopt", "--all", "--yes")
    [adopted] = cli.warden_json("adopt")
    for script in (guards.SCRIPT, guards.SCRIPT.replace("no force pushes", "never force")):
        warden("publish", guards.write_guard(script), "--yes")
    cli.write_settings("old", home / "app/file")
    cli.write_settings("new", home / "update/file")
    warden("publish", "update", "--into", "app", "--yes")
    bundles = [each["id"] for each in cli.warden_json("bundles", "list")]
    say("No changes yet.", "banned")
    say("Send the contract via PandaDoc.", "pinned")

    def denial(command, conversation):
        return call_hook(cli.shell_payload(command, session_id=conversation)).denial

    def assert_all_hold():
        assert "never force" in denial(guards.DENIED, "free")
        assert denial("touch a", "free") is denial("vercel deploy", "free") is None
        assert "banned changes" in denial("touch a", "banned")
        assert "PandaDoc" in denial("vercel deploy", "pinned")

    assert_all_hold()
    environment.upgrade()
    assert_all_hold()  # through the client of 0.1.0, with no supervisor
    with cli.supervisor():
        wait_for(lambda: warden("status", expect=None).returncode == 0, 90)
        assert_all_hold()
        say("Go ahead.", "banned")
        assert denial("touch a", "banned") is None
        say("UNPIN", "pinned")
        assert denial("vercel deploy", "pinned") is None

        assert adopted["adopted"]
        assert cli.warden_json("adopt") == [adopted]
        cli.write_settings({})
        wait_for(lambda: is_wired() and own_hook["command"] in settings_path().read_text())

        assert [each["id"] for each in cli.warden_json("bundles", "list")] == bundles
        assert warden("bundles", "verify").stdout.count(" ok") == len(bundles) == 3
        warden("rollback", bundles[0], "--yes")
        assert (home / "app/file").read_text() == "old"
        warden("rollback", bundles[1], "--yes")
        assert "no force pushes" in denial(guards.DENIED, "free")


def test_a_supervisor_of_the_first_release_hands_over(tmp_path, monkeypatch, log):
    environment = upgrade.first_release(tmp_path / "venv", monkeypatch)
    cli.install()
    wired = settings_path().read_bytes()
    with cli.supervisor() as process:
        say("No changes yet.")
        environment.upgrade()
        call_until_restarted(process, log)
        assert_guards()
        assert "banned changes" in call_hook("touch a").denial
        assert settings_path().read_bytes() == wired
        wait_for(lambda: not any(alert["open"] for alert in alerts()), 90)
        # The old supervisor may have said that its files were gone. The new one has nothing to say.
        assert [alert for alert in alerts() if alert["kind"] in ("supervisor-down", "healed")] == []
        warden("status")
        cli.write_settings({})
        wait_for(is_wired)


@contextlib.contextmanager
def installer(folder):
    """A process that looks like pip at work."""
    (folder / "pip").write_text("import sys; sys.stdin.read()")
    with subprocess.Popen([sys.executable, folder / "pip", "install", "."], stdin=subprocess.PIPE):
        yield


@pytest.mark.parametrize("replaced", ["package", "environment"])
def test_a_slow_upgrade_raises_no_alert_and_lets_nothing_through(replaced, tmp_path, monkeypatch, log):
    environment = upgrade.this_release(tmp_path / "venv", monkeypatch)
    cli.install()
    with cli.supervisor() as process:
        with installer(tmp_path):
            if replaced == "package":
                environment.remove_warden()
            else:
                shutil.rmtree(environment.folder)
                assert call_hook(FORBIDDEN).denial
                environment.create()
            assert b"pinned" in say("Make the report a PDF.").stdout
            say("No changes yet.")
            until = time.monotonic() + SLOW_INSTALL_SECONDS
            while time.monotonic() < until:
                assert_guards()
            assert "banned changes" in call_hook("touch a").denial
            environment.add_checkout()
        call_until_restarted(process, log)
        assert_guards()
        warden("status")
    assert alerts() == []


def test_a_removal_is_told_once_the_installer_has_ended(tmp_path, monkeypatch):
    environment = upgrade.this_release(tmp_path / "venv", monkeypatch)
    cli.install()
    with cli.supervisor():
        with installer(tmp_path):
            environment.remove_warden()
        monkeypatch.undo()  # that environment's command is gone
        wait_for(lambda: has_open_alert("Reinstall warden"), 150)  # any other installer here also delays it


def test_a_supervisor_that_is_killed_soon_after_an_upgrade_is_told_at_once(tmp_path, monkeypatch, log):
    environment = upgrade.this_release(tmp_path / "venv", monkeypatch)
    cli.install()
    with cli.supervisor() as process:
        environment.upgrade()
        call_until_restarted(process, log)
        process.kill()
        process.wait()
        assert_guards()
    assert has_open_alert("supervisor is down")
