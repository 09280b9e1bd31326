"""Guards that take minutes. The real agents wait for them in tests/e2e/harnesses/test_long_guards.py."""

import json
import socket

import pytest

from tests.support import cli
from tests.support.guards import call, put_live, situation, write_guard
from warden.base.errors import UsageError
from warden.guards.schema import read_guard
from warden.guards.time_outs import short_time_outs
from warden.harnesses.installed import wirings
from warden.hook.answer import answer
from warden.model.event import Moment
from warden.supervisor import protocol
from warden.supervisor.server import Server

LATE = "sleep 0.4; echo the tests fail >&2; exit 2"


@pytest.mark.parametrize("keys", [{"timeout": "6s"}, {"timeout": "11m", "events": ["stop"]}])
def test_a_time_out_past_the_limit_is_refused(keys):
    with pytest.raises(UsageError, match='"10m" with after-tool or stop'):
        read_guard(write_guard(**keys))


def test_only_a_long_guard_at_a_long_moment_goes_past_the_calls_deadline():
    put_live(LATE, events=["before-tool", "stop"], timeout="10m")
    put_live(LATE, "short", events=["stop"])
    reply = call("stop", seconds=0.1)
    assert "the tests fail" in reply["reason"] and "short timed out" in reply["systemMessage"]
    assert "careful timed out" in str(call(seconds=0.1, **cli.shell_payload("ls")))


@pytest.mark.parametrize(("timeout", "beats"), [("10m", True), ("5s", False)])
def test_the_supervisor_asks_for_patience_only_while_a_long_guard_runs(home, timeout, beats):
    put_live(LATE, events=["stop"], timeout=timeout)
    server = Server(home / "s", lambda _, payload: answer(situation(), "claude", "stop", payload))
    with socket.socket(socket.AF_UNIX) as line, protocol.address(home / "s") as name:
        line.connect(name)
        line.sendall(b'1 claude stop\n{"session_id": "s"}')
        line.shutdown(socket.SHUT_WR)
        said = line.makefile("rb").read()
    server.close()
    assert said.startswith(protocol.GREETING + protocol.BEAT) == beats
    assert json.loads(said[1:-1])["decision"] == "block"


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini"])
def test_entries_wait_long_enough_and_those_of_the_first_release_are_noted(harness):
    cli.wire(harness)
    guard = read_guard(write_guard(events=["stop"], timeout="10m"))
    [wiring] = wirings(situation().installation)
    assert wiring.hook_seconds()[Moment.BEFORE_TOOL] == 30 and not list(short_time_outs(situation(), guard))
    former = {event: [{"hooks": [each]}] for event, each in wiring.entry_rules()[1].handlers.items()}
    cli.write_settings({"hooks": former}, wiring.hooks.path)
    assert wiring.wired_command()
    [finding] = short_time_outs(situation(), guard)
    assert finding.warning and "`warden install`" in finding.remedy
    assert not list(short_time_outs(situation(), guard._replace(seconds=20)))
    cli.wire(harness)
    assert not list(short_time_outs(situation(), guard))
