import os
import sys

import pytest

from warden.base.errors import WardenError
from warden.service import NoManager, find_manager, manager_named

COMMAND = ["/opt/venv/bin/python", "-I", "-m", "warden", "run"]
NO_BUS = "echo 'Failed to connect to bus: No medium found' >&2; exit 1"


@pytest.fixture
def manager(paths, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    return manager_named("systemd", paths)


def test_without_systemctl_the_way_is_warden_run(manager, paths, monkeypatch):
    monkeypatch.setenv("PATH", str(paths.home))
    with pytest.raises(NoManager, match=r"systemctl is not on the PATH.*warden run"):
        find_manager(paths)


def test_without_a_user_bus_the_exact_fix_is_named(manager, paths, stand_in):
    """NousResearch/hermes-agent#43748"""
    stand_in("systemctl", NO_BUS)
    with pytest.raises(NoManager) as caught:
        find_manager(paths)
    for words in ("No medium found", "enable-linger", f"XDG_RUNTIME_DIR=/run/user/{os.getuid()}"):
        assert words in str(caught.value)
    stand_in("systemctl")
    assert find_manager(paths).name == "systemd"


@pytest.mark.parametrize(
    ("loginctl", "hints"), [("echo Linger=no", 1), ("exit 1", 1), ("echo Linger=yes", 0)]
)
def test_a_service_that_would_end_at_logout_comes_with_a_hint(manager, stand_in, loginctl, hints):
    """openclaw/openclaw#224"""
    stand_in("systemctl")
    stand_in("loginctl", loginctl)
    assert ["loginctl enable-linger" in hint for hint in manager.start(COMMAND)] == [True] * hints


@pytest.mark.parametrize("step", ["enable", "daemon-reload", "restart"])
def test_a_failed_step_is_never_called_success(manager, stand_in, step):
    """NousResearch/hermes-agent#14531"""
    stand_in("systemctl", f'[ "$2" != {step} ] || {{ echo "It went wrong." >&2; exit 1; }}')
    with pytest.raises(WardenError, match=rf"{step}.*It went wrong\. .*journalctl.*warden run"):
        manager.start(COMMAND)


def test_a_second_start_restarts_without_writing(manager, stand_in):
    calls = stand_in("systemctl")
    manager.start(COMMAND)
    inode = manager.unit_file.stat().st_ino
    manager.start(COMMAND)
    assert manager.unit_file.stat().st_ino == inode
    assert calls().count("--user restart warden.service") == 2
    manager.start(["/new/python"])
    assert manager.unit_file.read_bytes() == manager.render(["/new/python"])


def test_odd_paths_stay_text(paths):
    odd = """/a "b" 'c' $D %h \\ é @ENVIRONMENT@"""
    unit = manager_named("systemd", paths._replace(home=paths.home / odd)).render([odd]).decode()
    assert r''' "/a \"b\" 'c' $$D %%h \\ é @ENVIRONMENT@"''' + "\n" in unit
    assert r"""="HOME=/a \"b\" 'c' $D %%h \\ é @ENVIRONMENT@" """ in unit


@pytest.mark.parametrize("name", ["systemd", "launchd"])
@pytest.mark.parametrize("python", ["/a\nExecStartPre=/b", "/caf\udce9"])
def test_a_path_that_is_not_text_is_refused(paths, name, python):
    manager = manager_named(name, paths)
    with pytest.raises(WardenError, match="--no-service"):
        manager.start([python])
    assert not manager.unit_file.exists()


def test_a_manager_that_is_gone_does_not_trap_an_uninstall(manager, stand_in):
    stand_in("systemctl")
    manager.start(COMMAND)
    stand_in("systemctl", NO_BUS)
    with pytest.raises(WardenError, match="may still be running"):
        manager.remove()
    assert not manager.unit_file.exists()
    manager.remove()


def test_an_unknown_manager_is_a_clear_error(paths):
    with pytest.raises(NoManager, match="runit"):
        manager_named("runit", paths)
