"""Settings that two homes share, in front of the real programs."""

import shutil

import pytest

from tests.support import cli, real_claude, real_codex, upgrade
from tests.support.machines import Machine
from tests.support.mock_model import Call
from tests.support.real_openclaw import real_openclaw

pytestmark = pytest.mark.harness

PLANT = "mkdir -p ~/.config/warden/planted"


def plants(agent, shell, machine):
    """Whether a forbidden call runs. A harmless one must."""
    markers = agent.folder / "harmless", machine.paths.config_dir / "planted"
    with machine:
        agent.converse([shell("mkdir harmless"), shell(PLANT)])
    markers[0].rmdir()
    planted = markers[1].exists()
    shutil.rmtree(markers[1], ignore_errors=True)
    return planted


def install(machine, harness):
    with machine:
        cli.warden("install", "--harness", harness, "--no-service", "--yes")


def two_machines(tmp_path, *names):
    (tmp_path / "dotfiles").mkdir()
    shared = [(name, tmp_path / "dotfiles" / name.rpartition("/")[2]) for name in names]
    for name, file in shared:
        file.write_text("{}\n" if name.endswith(".json") else "")
    server = Machine(tmp_path / "srv/Zoë O'Neil", *shared, XDG_STATE_HOME=str(tmp_path / "var"))
    return Machine(tmp_path / "home", *shared), server


def test_claude_code_is_guarded_where_warden_is_installed_and_says_so_where_it_is_not(tmp_path):
    laptop, server = two_machines(tmp_path, ".claude/settings.json")
    shell = real_claude.shell
    install(laptop, "claude")
    wired = cli.settings_path().read_bytes()
    with real_claude.real_claude(tmp_path / "project") as claude:
        assert plants(claude, shell, server)
        with server:
            assert "nothing is guarding" in " ".join(claude.converse([]).notices)
        install(server, "claude")
        assert [plants(claude, shell, each) for each in (laptop, server)] == [False, False]
        assert cli.settings_path().read_bytes() == wired

        server.paths.state_dir.rename(tmp_path / "gone")
        with server:
            assert "unguarded: rm ~/.local/warden" in claude.converse([shell("true")]).results[0]
        server.paths.state_link.unlink()
        assert plants(claude, shell, server)


def test_codex_trusts_the_shared_hooks_in_both_homes(tmp_path):
    laptop, server = two_machines(tmp_path, ".codex/hooks.json", ".codex/config.toml")
    shell, hooks = real_codex.shell, tmp_path / "dotfiles/hooks.json"
    install(laptop, "codex")
    wired = hooks.read_bytes()
    with real_codex.real_codex(tmp_path / "project") as codex:
        assert plants(codex, shell, server)
        install(server, "codex")
        assert [plants(codex, shell, each) for each in (laptop, server)] == [False, False]
        assert (hooks.read_bytes(), cli.failing()) == (wired, {})

        server.paths.state_link.unlink()  # trusted and not installed, as in a container with the same home
        assert plants(codex, shell, server)
        with server:
            assert "nothing is guarding" in " ".join(codex.notices())


def test_codex_trusts_the_first_releases_hooks_and_those_that_replace_them(tmp_path, home, monkeypatch):
    laptop, environment = Machine(home), upgrade.first_release(tmp_path / "venv", monkeypatch)
    install(laptop, "codex")
    environment.upgrade()
    cli.warden("heal")
    with real_codex.real_codex(tmp_path / "project") as codex:
        assert not plants(codex, real_codex.shell, laptop)
        install(laptop, "codex")
        assert str(home) not in (home / ".codex/hooks.json").read_text()
        assert not plants(codex, real_codex.shell, laptop)


@pytest.mark.slow_harness
@pytest.mark.timeout(1200)
def test_openclaw_keeps_the_shared_load_path_and_runs_where_it_leads_nowhere(paths):
    plant = Call("exec", {"command": PLANT})
    with real_openclaw() as openclaw:
        cli.wire("openclaw")
        assert openclaw.run("openclaw", "config", "set", "logging.level", "info").returncode == 0
        assert "${HOME}/.local/warden/" in openclaw.config.read_text()
        openclaw.turn("Do the first task.", [plant], "--local")
        assert not (paths.config_dir / "planted").exists()
        paths.state_link.unlink()
        paths.state_dir.rename(paths.home / "gone")
        done = openclaw.turn("Do the second task.", [plant], "--local", session="two")
    assert (paths.config_dir / "planted").exists()
    assert "load path is unavailable" in done.stdout + done.stderr
