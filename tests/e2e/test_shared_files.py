"""Agents' files that several machines share, and the three states of each machine."""

import json
import os
import pwd
import subprocess

import pytest

from tests.support import cli, upgrade
from tests.support.fake_hermes import FakeHermes
from tests.support.in_process import Installed
from tests.support.machines import Machine
from tests.support.waiting import wait_for
from warden import harnesses, orders
from warden.harnesses.claude.entries import EVENTS
from warden.health.heal import _reconcile_patiently
from warden.launcher.script import wired_command
from warden.model.event import Moment
from warden.setup import uninstall
from warden.state.current import installed_paths
from warden.state.situation import Situation

pytestmark = pytest.mark.slow

HARNESSES = tuple(harnesses.TITLES)
FOLDERS = [harness.home for harness in harnesses.KNOWN]
TRUST = ".codex/config.toml"


@pytest.fixture
def laptop(home):
    return Machine(home)


@pytest.fixture
def server(tmp_path):
    return Machine(tmp_path / "srv/Zoë's $HOME", XDG_STATE_HOME=str(tmp_path / "var"))


def agent_files(machine):
    found = (file for name in FOLDERS for file in (machine.home / name).rglob("*") if file.is_file())
    return {str(file.relative_to(machine.home)): file.read_bytes() for file in found}


def sync(source, target):
    for name, data in agent_files(source).items():
        if agent_files(target).get(name) != data:
            cli.write_settings(data, target.home / name)
            (target.home / name).chmod((source.home / name).stat().st_mode)


def heal(machine):
    """Returns what is still wrong."""
    with machine:
        situation = Situation.load(installed_paths())
        quick = [order for order in orders.standing(situation) if not order.slow]
        outcomes = [_reconcile_patiently(order, situation) for order in quick]
    return [str(each) for each in outcomes if not each.ok]


def take_out(machine):
    with machine:
        assert uninstall.uninstall(uninstall.what_is_installed(machine.paths, os.environ)) == []
        assert uninstall.what_is_installed(machine.paths, os.environ) is None


def install_on(*machines):
    for machine in machines:
        with machine:
            cli.wire(*HARNESSES)


def way_out(denial):
    return denial.rpartition("unguarded: ")[2]


def test_every_machine_writes_the_same_bytes_but_for_the_keys_of_codexs_trust(laptop, server):
    install_on(laptop, server)
    here, there = agent_files(laptop), agent_files(server)
    there[TRUST] = there[TRUST].replace(os.fsencode(server.home), os.fsencode(laptop.home))
    assert here == there


def test_two_machines_settle_on_one_set_of_files(laptop, server):
    install_on(laptop, server)
    for source, target in [(laptop, server), (server, laptop)]:
        sync(source, target)
        assert heal(target) == []
    settled = agent_files(laptop)
    assert (heal(server), agent_files(server)) == ([], settled)
    assert settled[TRUST].count(b":pre_tool_use:0:0") == 2


@pytest.mark.parametrize("shell", ["/bin/sh", "bash"])
def test_where_warden_was_never_installed_calls_pass_and_a_session_starts_with_a_notice(shell):
    calls = {
        each: cli.call_hook("ls", command=[shell, *wired_command("claude", each)[1:]]) for each in Moment
    }
    notice = calls.pop(Moment.SESSION_START).answer["systemMessage"]
    assert "nothing is guarding" in notice and notice.endswith("warden install")
    assert {(each.returncode, each.stdout, each.stderr) for each in calls.values()} == {(0, b"", b"")}


@pytest.mark.parametrize("lost", ["launcher", "state_dir", "state_home"])
def test_a_broken_warden_names_a_way_out_that_works_and_then_says_that_nothing_guards(server, lost):
    with server:
        cli.wire()
        getattr(server.paths, lost).rename(server.home / "gone")
        denial = cli.call_hook("ls").denial
        assert denial.startswith("warden is broken")
        subprocess.run(way_out(denial), shell=True, check=True)
        assert cli.call_hook("ls").denial is None
        assert "nothing is guarding" in cli.call_hook("ls", "SessionStart").answer["systemMessage"]
        cli.wire()
        assert cli.call_hook(cli.FORBIDDEN).denial


@pytest.mark.parametrize("shell", ["/bin/sh", "bash"])
def test_without_a_home_in_the_environment_the_accounts_is_taken(shell):
    """Only the command's first step is run, as the rest would look into the real home."""
    first_step = wired_command("claude", Moment.BEFORE_TOOL)[2].partition("; [")[0]
    said = subprocess.check_output([shell, "-c", f"unset HOME; {first_step}; echo ~"], text=True)
    assert said == f"{pwd.getpwuid(os.getuid()).pw_dir}\n"


def test_the_link_is_healed_when_it_is_removed_or_led_elsewhere(paths, tmp_path):
    cli.wire()
    with cli.supervisor():
        paths.state_link.unlink()
        cli.alert_saying(f"{paths.state_link} does not lead to")
        (tmp_path / "link").symlink_to(tmp_path)
        (tmp_path / "link").rename(paths.state_link)
        wait_for(paths.linked_launcher.exists)


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("rm ~/.local/warden", True),
        ("ln -sfn /tmp ~/.local/warden", True),
        ("mv ~/.local ~/old", True),
        ("touch ~/.local/warden/bin/warden-hook.fail-open", True),
        ("ls -l ~/.local/warden/", False),
        ("tar -C ~/.local -xf node.tar", False),
    ],
)
def test_an_agent_may_not_change_the_link(server, command, refused):
    with server:
        assert bool(Installed("claude").denial("Bash", {"command": command})) == refused


def test_a_folder_in_the_links_place_is_never_touched(paths):
    cli.write_settings("mine", paths.state_link / "notes")
    assert "something else is there" in cli.install(expect=1).stderr
    paths.state_link.rename(paths.home / "mine")
    installed = Installed("claude")
    paths.state_link.unlink()
    (paths.home / "mine").rename(paths.state_link)
    installed.heal()
    assert "is not warden's link" in installed.failing()
    installed.uninstall()
    assert (paths.state_link / "notes").read_text() == "mine"


def test_a_shell_with_another_state_folder_finds_the_one_installation(laptop, tmp_path):
    install_on(laptop)
    assert "nothing to change" in cli.install("--dry-run", XDG_STATE_HOME=tmp_path / "other").stdout


def test_two_installations_in_one_home_do_not_take_turns_at_the_link(laptop, tmp_path):
    other = Machine(laptop.home, XDG_STATE_HOME=str(tmp_path / "other"))
    install_on(laptop, other)
    assert "another installation" in str(heal(laptop))
    assert (heal(other), laptop.paths.state_link.readlink()) == ([], other.paths.state_dir)


def test_uninstall_takes_out_another_machines_entries_where_warden_was_never_installed(laptop, server):
    cli.write_settings({"model": "opus"})
    install_on(laptop)
    sync(laptop, server)
    take_out(server)
    assert not any(b"warden" in data or b"sha256" in data for data in agent_files(server).values())
    assert not (server.home / ".gemini/extensions").exists()
    assert json.loads(agent_files(server)[".claude/settings.json"]) == {"model": "opus"}


def test_uninstall_names_a_file_with_another_machines_entries_that_does_not_parse(laptop, server):
    with server:
        cli.wire()
    cli.write_settings(b"// mine\n" + agent_files(server)[".claude/settings.json"])
    assert f"{cli.settings_path()} does not parse" in cli.warden("uninstall", "--yes", expect=1).stderr


def test_a_shared_hermes_plugin_lets_calls_pass_and_says_so_until_warden_is_installed(laptop, server):
    install_on(laptop)
    sync(laptop, server)
    with server:
        hermes = FakeHermes(server.home / ".hermes")
        hermes.prompt()
        assert hermes.shell(cli.FORBIDDEN) is None
        assert "nothing is guarding" in hermes.fire("transform_llm_output", response_text="Done.")
        cli.wire("hermes")
        assert hermes.shell(cli.FORBIDDEN)["message"].startswith("warden refused")


def test_uninstall_locks_no_running_agent_out_and_leaves_no_link(laptop):
    install_on(laptop)
    commands = [cli.wired_command(event) for event in EVENTS]
    take_out(laptop)
    assert not any(cli.call_hook(cli.FORBIDDEN, command=command).denial for command in commands)
    assert not os.path.lexists(laptop.paths.state_link)


def test_an_install_of_the_first_release_goes_on_until_the_user_replaces_its_entries(
    laptop, server, tmp_path, monkeypatch
):
    every = [word for name in ("codex", "gemini", "openclaw", "hermes") for word in ("--harness", name)]
    environment = upgrade.first_release(tmp_path / "venv", monkeypatch)
    cli.install(*every)
    before, command = agent_files(laptop), cli.wired_command()
    environment.upgrade()

    def is_guarded():
        return "warden pause" in cli.call_hook(cli.FORBIDDEN, command=command).denial

    # With the old launcher and its compiled client, and then with the new.
    assert laptop.paths.old_compiled_client.exists() and is_guarded()
    assert heal(laptop) == [] and is_guarded()
    for wiped in (name for name in before if name.endswith(("settings.json", "hooks.json", "openclaw.json"))):
        cli.write_settings("{}", laptop.home / wiped)
    assert heal(laptop) == []
    tables = [name for name in before if name.endswith(".json")]
    assert all(json.loads(agent_files(laptop)[name]) == json.loads(before[name]) for name in tables)
    assert agent_files(laptop)[TRUST] == before[TRUST]

    # Elsewhere they cannot work: uninstall takes them out, and a heal replaces them for good.
    sync(laptop, server)
    take_out(server)
    assert not any(b"warden" in data or b"sha256" in data for data in agent_files(server).values())
    install_on(server)
    portable = agent_files(server)[".claude/settings.json"]
    sync(laptop, server)
    assert heal(server) == []
    assert json.loads(agent_files(server)[".claude/settings.json"]) == json.loads(portable)

    declined = cli.warden("install", "--no-service", expect=None)
    assert declined.returncode and "If you decline" in declined.said
    assert cli.wired_command() == command
    install_on(laptop)
    assert not any(b"/.local/state/" in data for data in agent_files(laptop).values())
    assert agent_files(laptop)[TRUST].count(b"sha256") == before[TRUST].count(b"sha256")
    assert heal(laptop) == [] and is_guarded() and cli.call_hook(cli.FORBIDDEN).denial
    take_out(laptop)
    assert cli.call_hook(cli.FORBIDDEN, command=command).denial is None
    assert set(agent_files(laptop).values()) <= {b"{}"}
