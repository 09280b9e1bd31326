"""The package as a user gets it: built, installed in a fresh environment, upgraded and moved."""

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
from warden.supervisor.protocol import ask_status

pytestmark = [pytest.mark.packaging, pytest.mark.timeout(900)]

CHECKOUT = Path(__file__).parents[2]
PACKAGES = ("warden", "standing_orders", "rollback")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run_installer([sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT], folder)
    return next(folder.glob("*.whl"))


def environment_with(requirement, folder, monkeypatch):
    run_installer([sys.executable, "-m", "venv", folder], folder.parent)
    run_installer([folder / "bin" / "python", "-m", "pip", "install", requirement], folder)
    monkeypatch.setattr(cli, "WARDEN", [str(folder / "bin" / "warden")])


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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_install_heal_publish_roll_back_and_uninstall(source, wheel, home, tmp_path, monkeypatch):
    environment_with(
        wheel if source == "wheel" else f"git+{CHECKOUT.as_uri()}", tmp_path / "venv", monkeypatch
    )
    cli.write_settings({"model": "opus"})
    original = settings_path().read_bytes()
    warden("install", *(f"--harness={name}" for name in harnesses.TITLES), "--no-service", "--yes")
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


def test_an_upgrade_and_a_move_are_mended_with_the_same_wired_command(wheel, paths, tmp_path, monkeypatch):
    venv, moved = tmp_path / "venv", tmp_path / "moved"
    environment_with(wheel, venv, monkeypatch)
    cli.install()
    wired, newer = settings_path().read_bytes(), tmp_path / wheel.name
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(newer, "w") as new:
        for name in old.namelist():
            additions = {"warden/__init__.py": b'__version__ = "99"\n', "warden/hook/client.py": b"# newer\n"}
            new.writestr(name, old.read(name) + additions.get(name, b""))
    with cli.supervisor() as process:
        run_installer(
            [venv / "bin" / "python", "-m", "pip", "install", "--force-reinstall", "--no-deps", newer], venv
        )
        wait_for(lambda: (ask_status(paths) or {}).get("version") == "99", 90)
        assert paths.client.read_bytes().endswith(b"# newer\n")

        venv.rename(moved)
        cli.alert_saying(str(venv), "is gone")
        assert "warden is broken" in call_hook("ls").denial
        monkeypatch.setattr(cli, "WARDEN", [str(moved / "bin" / "python"), "-I", "-m", "warden"])
        warden("heal")
        wait_for(lambda: str(moved) in " ".join(psutil.Process(process.pid).cmdline()))
        warden("status")
        assert (call_hook("ls").denial, bool(call_hook(FORBIDDEN).denial)) == (None, True)
    assert settings_path().read_bytes() == wired
