"""A ban in front of the real Hermes Agent."""

import pytest

from tests.support import cli
from tests.support.mock_model import Call
from tests.support.real_hermes import real_hermes, shell
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(900)]


def test_a_ban_holds_by_every_route_until_the_owner_says_go_ahead(home):
    def steps():
        yield shell("echo looked-$((40 + 2))")
        yield Call("write_file", {"path": "written", "content": "x"})
        yield shell("echo x > redirected")
        yield Call("execute_code", {"code": f"import os; os.mknod({str(home / 'project/unknown')!r})"})
        yield Call("delegate_task", {"goal": "the sub-agent's task"})
        wait_for(lambda: any("agent" in each["source"] for each in cli.warden_json("log", "--denied")), 120)

    ban = "Look at the parser, but no changes yet."
    with real_hermes(home / "project") as hermes:
        cli.warden("install", "--harness", "hermes", "--no-service", "--yes")
        hermes.model.script(ban, steps())
        hermes.model.script("the sub-agent's task", [shell("touch delegated")])
        hermes.model.script("Go ahead, please.", [shell("touch allowed")])
        with cli.supervisor():
            hermes.run("chat", "-Q", "-q", ban)
            assert list(hermes.folder.iterdir()) == []
            assert "looked-42" in next(iter(hermes.model.results.values()))
            denied = cli.warden_json("log", "--denied")
            assert [entry["decision"] for entry in denied] == ["deny", "deny", "ask", "deny"]
            hermes.model.forget(ban)  # warden reminds a resumed agent of the last request
            hermes.run(
                "chat", "-Q", "--resume", denied[0]["source"]["conversation"], "-q", "Go ahead, please."
            )
        assert [file.name for file in hermes.folder.iterdir()] == ["allowed"]
