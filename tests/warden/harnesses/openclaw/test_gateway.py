"""The gateway's order, against a stand-in on a free port."""

import json
import os
import socket
import subprocess
import sys

import pytest

from standing_orders import inspect, reconcile
from warden.harnesses.openclaw.plugin_release import PROOF_PREFIX, PluginRelease

# Like OpenClaw, it answers any path with 200.
SERVER = """
import http.server, pathlib, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(pathlib.Path(sys.argv[1]).read_bytes())
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
"""


class StandIn:
    def __init__(self, config, tmp_path, process, proof):
        self.config, self.process, self.proof = config, process, proof
        self.body, self.reloads, self.program = (
            tmp_path / "body",
            tmp_path / "reloads",
            tmp_path / "bin/openclaw",
        )
        self.port = int(process.stdout.readline())
        self.body.write_text("<html>")
        self.on_reload(f"printf '{proof}' > '{self.body}'")
        self.hold_lock()

    def on_reload(self, command):
        self.program.write_text(f"#!/bin/sh\necho $OPENCLAW_GATEWAY_PORT $* >> '{self.reloads}'\n{command}\n")
        self.program.chmod(0o755)

    def hold_lock(self, **fields):
        lock = self.config.parent / f"tmp/openclaw-{os.getuid()}/gateway.state.lock"
        lock.parent.mkdir(parents=True, exist_ok=True)
        holder = {"pid": self.process.pid, "port": self.port, "configPath": str(self.config)}
        lock.write_text(json.dumps(holder | fields))


@pytest.fixture
def gateway(config, paths, tmp_path):
    command = [sys.executable, "-IS", "-c", SERVER, tmp_path / "body", "openclaw-gateway"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        yield StandIn(config, tmp_path, process, PluginRelease(paths, config.parent).proof())
        process.kill()


@pytest.fixture
def order(gateway, wire, config):
    [order] = [each for each in wire()[1].more_orders() if each.id == "openclaw.gateway"]
    os.utime(config, (1, 1))  # the gateway has had time to take it up
    return order


def test_a_gateway_with_the_current_plugin_is_left_alone(gateway, order):
    gateway.body.write_text(gateway.proof)
    assert reconcile(order).findings == ()
    assert not gateway.reloads.exists()


@pytest.mark.parametrize(("body", "cause"), [("<html>", "no-plugin"), (f"{PROOF_PREFIX}0123", "old-plugin")])
def test_a_gateway_that_is_healthy_without_the_current_plugin_is_reloaded(gateway, order, body, cause):
    gateway.body.write_text(body)
    outcome = reconcile(order)
    assert [each.cause for each in outcome.healed] == [cause] and outcome.ok
    assert gateway.reloads.read_text() == f"{gateway.port} plugins reload warden\n"


def test_a_reload_that_fails_is_not_repeated(gateway, order):
    gateway.on_reload("exit 1")
    for _ in range(3):
        assert "Restart needed" in str(reconcile(order))
    assert len(gateway.reloads.read_text().splitlines()) == 1


def test_a_gateway_gets_time_to_take_up_a_heal_by_itself(gateway, order, config):
    config.touch()
    outcome = reconcile(order)
    assert outcome.wait and not outcome.ok and not gateway.reloads.exists()


@pytest.mark.parametrize("fields", [{"configPath": "/other/openclaw.json"}, {"role": "doctor"}, {"pid": "x"}])
def test_a_process_that_is_not_this_configs_gateway_is_not_judged(gateway, order, fields):
    assert not inspect(order).ok
    gateway.hold_lock(**fields)
    assert inspect(order).findings == ()


def test_a_port_on_which_another_process_listens_is_never_connected_to(gateway, order):
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        stranger.setblocking(False)
        gateway.hold_lock(port=stranger.getsockname()[1])
        inspect(order)
        with pytest.raises(BlockingIOError):
            stranger.accept()
