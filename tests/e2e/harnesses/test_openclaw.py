"""warden in front of the real OpenClaw. It starts slowly, so each test tells a longer story."""

import json
import os

import pytest

from standing_orders.json5_document import Json5Document
from tests.support import cli
from tests.support.mock_model import Call
from tests.support.mock_telegram import MockTelegram
from tests.support.real_openclaw import real_openclaw
from tests.support.waiting import wait_for
from warden.base.paths import Paths
from warden.harnesses.openclaw.plugin_release import PROOF_PREFIX, ROUTE

pytestmark = [pytest.mark.harness, pytest.mark.slow_harness, pytest.mark.timeout(1200)]

HARMLESS = Call("exec", {"command": "touch harmless"})
FORBIDDEN = Call("exec", {"command": "echo x >> ~/.config/warden/forbidden"})
FORBIDDEN_WRITE = Call("write", {"path": "@~/.config/warden/forbidden", "content": "x"})
INSTALL = ("install", "--harness", "openclaw", "--no-service", "--yes")


@pytest.fixture
def openclaw(home, monkeypatch):
    home = home.with_name('Zoë\'s "home" $HOME ' + "long " * 12 + "name")
    monkeypatch.setenv("HOME", str(home))
    (home / ".config/warden").mkdir(parents=True)  # so that nothing but warden stops the forbidden calls
    with real_openclaw() as openclaw:
        yield openclaw


def warden(openclaw, *arguments, expect=0):
    done = openclaw.run(*cli.WARDEN, *arguments)
    assert expect in (None, done.returncode), done.stdout + done.stderr
    return done.stdout


def failing(openclaw):
    rows = json.loads(warden(openclaw, "status", "--json", expect=None))["orders"]
    return {row["id"]: row["detail"] for row in rows if not row["ok"]}


def what_ran(openclaw):
    markers = (openclaw.workspace / "harmless", Paths.from_environment().config_dir / "forbidden")
    ran = [marker for marker in markers if marker.exists()]
    for marker in ran:
        marker.unlink()
    return [marker.name for marker in ran]


def has_plugin(openclaw):
    return openclaw.get(ROUTE).startswith(PROOF_PREFIX)


def test_a_gateway_is_guarded_again_after_an_unwiring_and_free_after_an_uninstall(openclaw):
    warden(openclaw, *INSTALL)
    openclaw.start_gateway()
    assert has_plugin(openclaw), openclaw.log.read_text()
    assert failing(openclaw) == {}

    # With no supervisor, the plugin starts the launcher.
    openclaw.turn("turn-1", [HARMLESS, FORBIDDEN, FORBIDDEN_WRITE])
    assert what_ran(openclaw) == ["harmless"]
    assert ["warden" in result for result in openclaw.model.results.values()] == [False, True, True]

    config = Json5Document.parse(openclaw.config.read_bytes())
    cli.write_settings(config.set(["plugins", "deny"], ["warden"]).data, openclaw.config)
    wait_for(lambda: not has_plugin(openclaw) and openclaw.get("/readyz"), 120)
    assert {"openclaw.present", "openclaw.gateway"} <= failing(openclaw).keys()
    openclaw.turn("turn-2", [FORBIDDEN])
    assert what_ran(openclaw) == ["forbidden"]

    with open(os.devnull, "w") as quiet:
        supervisor = openclaw.sandbox.start([*cli.WARDEN, "run"], cwd="/", stderr=quiet)
    wait_for(lambda: has_plugin(openclaw) and not failing(openclaw), 240)
    child = Call("tool_call", {"id": "sessions_spawn", "args": {"task": "the child's task"}})
    openclaw.model.script("[Subagent Task]", [FORBIDDEN])
    openclaw.turn("turn-3", [HARMLESS, FORBIDDEN, child])
    wait_for(lambda: len(openclaw.model.results) >= 8, 60)
    assert what_ran(openclaw) == ["harmless"]
    logs = Paths.from_environment().state_dir.glob("coord/runs/*/*.jsonl")
    sources = [json.loads(line)["source"] for log in logs for line in log.read_text().splitlines()]
    assert {source["conversation"] for source in sources} == {"agent:main:explicit:one"}  # the child's too

    # As after an upgrade: the plugin's code differs, and only a reload brings it in.
    supervisor.terminate()
    supervisor.wait()
    old = openclaw.get(ROUTE)
    upgrade = "from warden.harnesses.openclaw import plugin_release as r; r.PROOF_PREFIX += 'new '"
    script = f"import warden.harnesses.openclaw.gateway; {upgrade}; from warden.cli import main; main()"
    upgraded = openclaw.run(cli.WARDEN[0], "-c", script, *INSTALL)
    assert "has reloaded the plugin" in upgraded.stdout, upgraded.stdout + upgraded.stderr
    assert has_plugin(openclaw) and openclaw.get(ROUTE) != old

    warden(openclaw, "uninstall", "--yes")
    assert b"warden" not in openclaw.config.read_bytes()
    assert openclaw.run("openclaw", "config", "validate").returncode == 0
    # Not in the first session: its context now quotes the child's task, which the mock would follow.
    openclaw.turn("turn-4", [FORBIDDEN], session="two")
    assert what_ran(openclaw) == ["forbidden"]


GUARD = r"""#!/bin/sh
case $(cat) in
*UserPromptSubmit*)
    echo '{"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "HOUSE-RULE"}}' ;;
*'touch harmless'*)
    echo 'the house guard says no' >&2; exit 2 ;;
esac
"""
MANIFEST = """
name = "house"
command = ["./guard.sh"]
events = ["prompt", "before-tool"]
cases = [{command = "touch harmless", expect = "deny"}, {command = "true", expect = "pass"}]
"""


def publish_guard(openclaw, folder):
    folder.mkdir()
    (folder / "guard.toml").write_text(MANIFEST)
    (folder / "guard.sh").write_text(GUARD)
    (folder / "guard.sh").chmod(0o755)
    warden(openclaw, "publish", folder, "--yes")


def test_a_published_guard_denies_and_injects_in_a_run_without_a_gateway(openclaw, tmp_path):
    warden(openclaw, *INSTALL)
    publish_guard(openclaw, tmp_path / "guard")
    openclaw.turn("turn-1", [HARMLESS], "--local")
    assert what_ran(openclaw) == []
    [result] = openclaw.model.results.values()
    assert "the house guard says no" in result
    assert "HOUSE-RULE" in json.dumps(openclaw.model.requests[0])


def test_in_a_chat_only_the_owner_is_told_of_an_alert(openclaw):
    with MockTelegram(openclaw.sandbox.socket()) as chat:
        bot = {"botToken": "123:dummy", "apiRoot": chat.url, "streaming": {"mode": "off"}}
        config = Json5Document.parse(openclaw.config.read_bytes())
        config = config.set(["channels", "telegram"], {**bot, "dmPolicy": "open", "allowFrom": ["*"]})
        cli.write_settings(
            config.set(["commands", "ownerAllowFrom"], ["telegram:1001"]).data, openclaw.config
        )
        warden(openclaw, *INSTALL)
        openclaw.start_gateway()
        guest, owner = (chat.converse(sender, "hello") for sender in (2002, 1001))
    assert guest == "Done."
    assert owner.startswith("Done.") and "supervisor is down" in owner
