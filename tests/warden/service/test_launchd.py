import plistlib
import sys

import pytest

from warden.base.errors import WardenError
from warden.service import NoManager, find_manager, launchd, manager_named

COMMAND = ["""/a "b" <c> & $D %h \\ é/python""", "-I", "-m", "warden", "run"]

# The job is the file `loaded`. After bootout it stays for two more calls, and bootstrap fails for a third.
LAUNCHCTL = """
if [ -e leaving ]; then
    echo >> leaving
    case $(($(wc -l < leaving))) in 3) rm loaded;; 5) rm leaving;; esac
fi
case "$1" in
    print) [ -e loaded ] || exit 113;;
    enable) rm -f disabled;;
    kickstart) [ -e loaded ] || exit 113;;
    bootout) : > leaving;;
    bootstrap)
        if [ -e loaded ] || [ -e leaving ] || [ -e disabled ]; then
            echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5
        fi
        cp "$3" loaded;;
esac
"""


@pytest.fixture
def manager(paths):
    return manager_named("launchd", paths)


@pytest.fixture
def loaded(tmp_path):
    return tmp_path / "bin" / "loaded"


def test_the_plist_keeps_the_exact_command_alive(manager, paths):
    job = plistlib.loads(manager.render(COMMAND))
    assert job["ProgramArguments"] == COMMAND
    assert job["Label"] == manager.unit_file.stem == launchd.LABEL
    assert (job["KeepAlive"], job["ProcessType"]) == (True, "Interactive")
    assert job["EnvironmentVariables"].items() > paths.environment().items()
    assert "/opt/homebrew/bin" in job["EnvironmentVariables"]["PATH"].split(":")


def test_a_job_that_was_once_disabled_loads(manager, stand_in, loaded):
    stand_in("launchctl", LAUNCHCTL)
    loaded.with_name("disabled").touch()
    manager.start(COMMAND)
    assert loaded.read_bytes() == manager.render(COMMAND)
    assert manager.unit_file.stat().st_mode & 0o777 == 0o644


def test_an_unchanged_plist_is_restarted_without_unloading(manager, stand_in):
    """NousResearch/hermes-agent#42006"""
    stand_in("launchctl", LAUNCHCTL)
    manager.start(COMMAND)
    calls = stand_in("launchctl", LAUNCHCTL)
    manager.start(COMMAND)
    assert f"launchctl {calls()[-1]}" == manager.restart_command
    assert not any(call.startswith("boot") for call in calls())


def test_a_changed_plist_is_loaded_although_bootout_returns_early(manager, stand_in, loaded):
    """openclaw/openclaw#84630"""
    stand_in("launchctl", LAUNCHCTL)
    manager.start(["/old/python"])
    manager.start(COMMAND)
    assert loaded.read_bytes() == manager.render(COMMAND)


def test_a_plist_that_the_supervisor_rewrote_is_loaded_by_the_next_start(manager, stand_in, loaded):
    stand_in("launchctl", LAUNCHCTL)
    manager.start(["/old/python"])
    manager.rewrite(COMMAND)
    assert (manager.unit_file.read_bytes(), loaded.exists()) == (manager.render(COMMAND), True)
    manager.start(COMMAND)
    assert loaded.read_bytes() == manager.render(COMMAND)


def test_a_job_that_will_not_unload_keeps_its_plist(manager, stand_in, monkeypatch):
    monkeypatch.setattr(launchd, "PATIENCE_SECONDS", 0)
    stand_in("launchctl", LAUNCHCTL)
    manager.start(["/old/python"])
    stand_in("launchctl")
    with pytest.raises(WardenError, match="launchctl bootout"):
        manager.start(COMMAND)
    assert manager.unit_file.read_bytes() == manager.render(["/old/python"])


def test_a_bootstrap_that_keeps_failing_is_reported(manager, stand_in, monkeypatch):
    monkeypatch.setattr(launchd, "PATIENCE_SECONDS", 0)
    stand_in("launchctl", "touch disabled\n" + LAUNCHCTL)
    with pytest.raises(WardenError, match=r"Input/output error.*warden run"):
        manager.start(COMMAND)


def test_removing_waits_for_the_job_and_is_quiet_the_second_time(manager, stand_in, loaded):
    stand_in("launchctl", LAUNCHCTL)
    manager.start(COMMAND)
    for _ in range(2):
        manager.remove()
        assert not loaded.exists()
        assert not manager.unit_file.exists()


def test_a_mac_without_a_desktop_session_says_so(paths, stand_in, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    stand_in("launchctl", "echo 'Could not find domain' >&2; exit 112")
    with pytest.raises(NoManager, match=r"Could not find domain.*Log in"):
        find_manager(paths)
    stand_in("launchctl")
    assert find_manager(paths).name == "launchd"
