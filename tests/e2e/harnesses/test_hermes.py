"""warden in front of the real Hermes Agent. Each start is slow, so one turn shows several things."""

import json

import pytest

from tests.support import cli
from tests.support.house_guard import publish_house_guard
from tests.support.mock_irc import MockIrc
from tests.support.mock_model import Call
from tests.support.real_hermes import real_hermes, shell
from tests.support.waiting import wait_for
from warden.base.paths import Paths
from warden.model.event import Moment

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


def test_the_gateway_is_guarded_and_tells_only_the_named_owner_of_an_alert(hermes):
    cli.write_config('owners = ["irc:ada"]\n')
    install()
    hermes.model.script("first task", [HARMLESS, FORBIDDEN, "First done."])
    hermes.model.script("second task", ["Second done."])
    with MockIrc(hermes.sandbox.socket()) as irc:
        hermes.start_gateway(irc)
        irc.say("guest", "first task")
        heard = irc.hear("First done.")
        irc.say("ada", "second task")
        heard += irc.hear("Second done.")
        assert "supervisor is down" not in heard
        irc.hear("supervisor is down")
        assert cli.failing() == {}
    assert "forbidden" not in what_ran(hermes)
    assert [entry["moment"] for entry in cli.warden_json("log") if "harmless" in entry["subject"]] == [
        "before-tool",
        "after-tool",
    ]


def test_a_published_guard_denies_asks_injects_and_sends_the_agent_back(hermes, tmp_path):
    install()
    publish_house_guard(tmp_path / "guard")
    edit = Call("write_file", {"path": "notes.txt", "content": "x"})
    session = hermes.converse([shell("touch denied"), shell("touch asked"), edit, "First."], "--yolo")
    assert what_ran(hermes) == ["notes.txt"]
    assert "the house guard says no" in session.results[0]
    assert "cannot ask" in session.results[1]
    assert "AFTERTHOUGHT" in session.results[2]
    turns = [json.dumps(request) for request in hermes.model.requests if request.get("tools")]
    assert "HOUSE-RULE" in turns[0]
    assert "the work is unfinished" in turns[-1]
    assert "Done.\n\nwarden: " in session.output  # the revised reply, with the notice that no supervisor runs
