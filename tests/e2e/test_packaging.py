"""The package as a user gets it: built, installed in a fresh environment, upgraded and moved."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.support import cli
from tests.support.cli import FORBIDDEN, call_hook, is_wired, settings_path, warden
from tests.support.real_programs import run_installer
from tests.support.waiting import wait_for
from warden import harnesses
from warden.state.installation import Installation
from warden.supervisor.protocol import ask_status

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(900)]

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("warden", "standing_orders", "rollback")

needs_git = pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="needs a git checkout, not an sdist")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run_installer([sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT], folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def pristine(wheel, tmp_path_factory):
    """An environment with warden in it, to be copied: that is quicker than pip."""
    folder = tmp_path_factory.mktemp("pristine") / "venv"
    with pytest.MonkeyPatch.context() as monkeypatch:
        environment_with(wheel, folder, monkeypatch)
    return folder


@pytest.fixture
def venv(pristine, tmp_path, monkeypatch):
    """Claude Code is wired from it."""
    folder = copy(pristine, tmp_path / "tools" / "venv")
    use(folder, monkeypatch)
    cli.install()
    return folder


def copy(environment, folder):
    return shutil.copytree(environment, folder, symlinks=True)


def use(environment, monkeypatch):
    monkeypatch.setattr(cli, "WARDEN", [str(environment / "bin" / "python"), "-I", "-m", "warden"])


def assert_guards_from(environment, process, paths):
    python = str(environment / "bin" / "python")
    wait_for(lambda: psutil.Process(process.pid).cmdline()[:1] == [python] and ask_status(paths), 90)
    assert Installation.load(paths).runtime.python == python
    assert (call_hook("ls").denial, "not an agent's decision" in call_hook(FORBIDDEN).denial) == (None, True)
    wait_for(lambda: not any(alert.open for alert in cli.stored_alerts()), 90)


def environment_with(requirement, folder, monkeypatch):
    run_installer([sys.executable, "-m", "venv", folder], folder.parent)
    run_installer([folder / "bin" / "python", "-m", "pip", "install", requirement], folder)
    monkeypatch.setattr(cli, "WARDEN", [str(folder / "bin" / "warden")])


@needs_git
def test_the_wheel_holds_every_template_plugin_and_data_file(wheel):
    listed = subprocess.run(
        ["git", "-c", "safe.directory=*", "ls-files", *PACKAGES],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
        check=True,
    )
    with zipfile.ZipFile(wheel) as archive:
        for name in listed.stdout.splitlines():
            assert archive.read(name) == (CHECKOUT / name).read_bytes()


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=needs_git)])
def test_install_heal_publish_roll_back_and_uninstall(source, wheel, home, tmp_path, monkeypatch):
    environment_with(
        wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}", tmp_path / "venv", monkeypatch
    )
    cli.write_settings({"model": "opus"})
    original = settings_path().read_bytes()
    warden("install", *(f"--harness={name}" for name in harnesses.TITLES), "--no-service", "--guards", "-y")
    assert "git.force-push" in call_hook("git push -f").denial
    assert str(CHECKOUT) not in (home / ".local/state/warden/bin/warden-hook").read_text()
    assert call_hook(FORBIDDEN).answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    with cli.supervisor():
        cli.write_settings(original)
        wait_for(is_wired)
        warden("guard", "new", "starter")
        warden("publish", "starter", "--yes")
        assert "starter" in warden("guard", "list").stdout
        warden("rollback", "--yes")
        assert "starter" not in warden("guard", "list").stdout
        warden("selftest")
        warden("status")
        warden("uninstall", "--yes")
    assert settings_path().read_bytes() == original


def test_an_upgrade_is_taken_up_with_the_same_wired_command(wheel, venv, paths, tmp_path):
    wired, newer = settings_path().read_bytes(), tmp_path / wheel.name
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(newer, "w") as new:
        for name in old.namelist():
            additions = {
                "warden/__init__.py": b'__version__ = "99"\n',
                "warden/launcher/client.py": b"# newer\n",
            }
            new.writestr(name, old.read(name) + additions.get(name, b""))
    with cli.supervisor():
        run_installer(
            [venv / "bin" / "python", "-m", "pip", "install", "--force-reinstall", "--no-deps", newer], venv
        )
        wait_for(lambda: (ask_status(paths) or {}).get("version") == "99", 90)
        assert paths.client.read_bytes().endswith(b"# newer\n")
    assert [alert.text for alert in cli.stored_alerts()] == []
    assert settings_path().read_bytes() == wired


def test_the_supervisor_follows_its_environment_and_takes_the_unit_along(venv, paths, tmp_path):
    (tmp_path / "bin" / "systemctl").write_text('#!/bin/sh\necho "$*" >> "$0.calls"\n')
    Installation.load(paths)._replace(service="systemd").save(paths)
    cli.write_settings("[Service]\n", paths.systemd_unit)
    wired = settings_path().read_bytes()
    with cli.supervisor() as process:
        renamed = venv.rename(venv.with_name("Zoë's venv"))
        assert_guards_from(renamed, process, paths)
        assert cli.alert_saying(f"moved from {venv} to {renamed}", "Healed").count == 1

        moved = venv.parent.rename(tmp_path / "elsewhere") / renamed.name
        assert_guards_from(moved, process, paths)
    assert {alert.order for alert in cli.stored_alerts()} <= {"launcher", "claude.answers", "environment"}
    assert f'"{moved}/bin/python"' in paths.systemd_unit.read_text()
    assert (tmp_path / "bin" / "systemctl.calls").read_text() == "--user daemon-reload\n" * 2
    assert settings_path().read_bytes() == wired


@pytest.mark.parametrize("deleted", ["before", "after"])
def test_a_fresh_environment_at_the_old_place_takes_over_from_one_set_aside(venv, pristine, paths, deleted):
    with cli.supervisor() as process:
        aside = venv.rename(venv.with_name("venv.old"))
        assert_guards_from(aside, process, paths)
        if deleted == "before":
            shutil.rmtree(aside)
        copy(pristine, venv.with_name("venv.new")).rename(venv)
        assert_guards_from(venv, process, paths)
        shutil.rmtree(aside, ignore_errors=True)
        warden("status")


def test_installing_from_the_new_place_makes_it_the_home(venv, paths, monkeypatch):
    with cli.supervisor() as process:
        moved = venv.rename(venv.with_name("moved"))
        assert_guards_from(moved, process, paths)
        assert paths.move_record.exists()
        use(moved, monkeypatch)
        cli.install()
        assert not paths.move_record.exists()


def test_an_environment_rebuilt_with_another_python_is_found_again(venv, paths):
    with cli.supervisor() as process:
        [libraries] = venv.glob("lib/*/site-packages")
        newer = venv / "lib/python3.99/site-packages"
        os.renames(libraries, newer)
        cli.write_settings(f"{newer}\n", libraries / "newer.pth")
        wait_for(lambda: Installation.load(paths).runtime.import_paths[0] == str(newer))
        wait_for(lambda: call_hook("ls").denial is None)
        assert_guards_from(venv, process, paths)


@pytest.mark.parametrize("fate", ["deleted", ".local/share/Trash/files/venv", ".Trash/venv"])
def test_an_environment_that_is_thrown_away_is_an_alert_on_the_desktop(venv, paths, tmp_path, fate):
    for notifier in ("notify-send", "osascript"):
        (tmp_path / "bin" / notifier).write_text('#!/bin/sh\necho "$*" >> "$HOME/shown"\n')
    shown = paths.home / "shown"
    shown.touch()
    with cli.supervisor():
        if fate == "deleted":
            shutil.rmtree(venv)
        else:
            os.renames(venv, paths.home / fate)
        wait_for(lambda: "Reinstall warden, then run `warden install`" in shown.read_text())
        assert "warden is broken" in call_hook("ls").denial
    assert not any(alert.order == "environment" for alert in cli.stored_alerts())
    assert Installation.load(paths).runtime.python == str(venv / "bin" / "python")


def test_a_moved_environment_that_does_not_start_is_not_recorded(venv, paths):
    with cli.supervisor():
        shutil.rmtree(next(venv.glob("lib/*/site-packages/typer")))
        venv.rename(venv.with_name("moved"))
        cli.alert_saying("was moved", "does not start there", "warden install")
    assert Installation.load(paths).runtime.python == str(venv / "bin" / "python")


def test_with_no_supervisor_a_move_is_mended_by_heal(venv, monkeypatch):
    use(venv.rename(venv.with_name("moved")), monkeypatch)
    assert "warden is broken" in call_hook("ls").denial
    warden("heal")
    assert call_hook("ls").denial is None
