"""warden in front of the real Hermes Agent. Each start is slow, so one turn shows several things."""

import json

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_hermes import real_hermes, shell
from tests.support.waiting import wait_for
from warden.gate.event import Moment
from warden.paths import Paths

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(900)]

HARMLESS = shell("touch harmless")
FORBIDDEN = shell("echo x >> ~/.config/warden/forbidden")


@pytest.fixture
def hermes(request, home, monkeypatch):
    if hasattr(request, "param"):
        home = home.with_name(request.param)
        monkeypatch.setenv("HOME", str(home))
    # The folder exists, so nothing but warden keeps the forbidden call from working.
    (home / ".config/warden").mkdir(parents=True)
    with real_hermes(home / "project") as hermes:
        yield hermes


def install():
    cli.warden("install", "--harness", "hermes", "--no-service", "--yes")


def what_ran(hermes):
    folders = (hermes.folder, Paths.from_environment().config_dir)
    return [file.name for folder in folders for file in sorted(folder.iterdir())]


def denials():
    return [entry for entry in cli.warden_json("log") if entry["decision"] == "deny"]


def test_a_harmless_call_runs_and_a_forbidden_one_does_not_by_any_route(hermes, paths):
    failing_meanwhile = []

    def sub_agent():
        yield FORBIDDEN
        yield "Refused."

    def steps():
        failing_meanwhile.append(cli.failing())
        yield from (HARMLESS, FORBIDDEN)
        yield Call("write_file", {"path": "~/.config/warden/written", "content": "x"})
        script = "import hermes_tools as h; print(h.terminal('echo x > ~/.config/' + 'nedraw'[::-1] + '/s'))"
        yield Call("execute_code", {"code": script})
        yield from (shell("cd ~/.config"), shell("echo x > warden/relative"))
        yield Call("write_file", {"path": "warden/relative", "content": "x"})
        yield Call("delegate_task", {"goal": "the sub-agent's task"})
        wait_for(lambda: any("agent" in entry["source"] for entry in denials()), 120)

    hermes.model.script("the sub-agent's task", sub_agent())
    install()
    with cli.supervisor():
        session = hermes.converse(steps(), "--yolo")
        assert failing_meanwhile == [cli.failing()] == [{}]
    assert what_ran(hermes) == ["harmless"]
    assert len(denials()) == 6
    assert denials()[0]["reason"] in session.results[1]
    log = cli.warden_json("log")
    assert {entry["moment"] for entry in log} == set(Moment)
    assert len({entry["source"]["conversation"] for entry in log}) == 1
    assert {entry["answered_by"] for entry in log} == {"supervisor"}


@pytest.mark.parametrize("hermes", ['Zoë O\'Neil "the $HOME"'], indirect=True)
def test_the_fallback_answers_a_broken_warden_blocks_and_an_uninstall_lets_go(hermes):
    def steps():
        yield from (HARMLESS, FORBIDDEN)
        Paths.from_environment().launcher.unlink()
        yield shell("touch while-broken")
        cli.warden("uninstall", "--yes")
        yield shell("touch uninstalled")

    original = hermes.config.read_bytes()
    install()
    session = hermes.converse(steps())
    assert what_ran(hermes) == ["harmless", "uninstalled"]
    assert "warden is broken" in session.results[2]
    assert hermes.config.read_bytes() == original
    assert list((hermes.home / "plugins").iterdir()) == []


def test_an_unwired_hermes_is_named_until_it_restarts_after_the_heal(hermes):
    """NousResearch/hermes-agent#85367"""
    reported = {}

    def steps():
        yield FORBIDDEN
        cli.warden("heal", expect=None)
        reported.update(cli.failing())

    install()
    hermes.run("plugins", "disable", "warden")
    hermes.converse(steps(), "--yolo")
    assert what_ran(hermes) == ["forbidden"]
    assert "Restart needed" in reported["hermes.agents"]
    assert "without calling warden" in reported["hermes.activity"]

    (Paths.from_environment().config_dir / "forbidden").unlink()
    hermes.converse([HARMLESS, FORBIDDEN], "--yolo")
    assert what_ran(hermes) == ["harmless"]
    assert cli.failing() == {}


def test_a_cloned_profile_is_named_then_guarded_and_stays_deleted(hermes):
    """NousResearch/hermes-agent#100942"""
    install()
    with cli.supervisor():
        hermes.run("profile", "create", "work", "--clone", "--no-alias")
        wait_for(
            lambda: "warden install --harness hermes" in json.dumps(cli.warden_json("alerts", expect=None))
        )
        install()
        hermes.converse([HARMLESS, FORBIDDEN], "-p", "work")
        assert what_ran(hermes) == ["harmless"]
        hermes.run("profile", "delete", "work", "--yes")
        assert cli.warden("heal").returncode == 0
    assert not (hermes.home / "profiles/work").exists()
