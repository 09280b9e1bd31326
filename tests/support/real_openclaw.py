"""The real OpenClaw, at a pinned version, in a sandbox, against a mock model."""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from standing_orders.json5_document import Json5Document
from tests.support import cli, real_programs
from tests.support.isolation import OUTER_ENVIRONMENT
from tests.support.mock_chat import MockChat
from tests.support.sandbox import Sandbox
from tests.support.waiting import wait_for
from warden.base.paths import Paths

VERSION = "2026.9.6"
NODE_VERSION = "24.16.0"
OFFLINE = {
    **dict.fromkeys(("DO_NOT_TRACK", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR"), "1"),
    **dict.fromkeys(("OPENCLAW_NO_RESPAWN", "OPENCLAW_OFFLINE"), "1"),
    "AWS_EC2_METADATA_DISABLED": "true",
    "METADATA_SERVER_DETECTION": "none",
}


def machine_node():
    return shutil.which("node", path=OUTER_ENVIRONMENT["PATH"])


def node():
    """The machine's own if OpenClaw accepts it, and otherwise conda-forge's."""
    if found := machine_node():
        said = subprocess.run([found, "--version"], capture_output=True, text=True).stdout
        major, minor = map(int, said[1:].split(".")[:2])
        if (major == 24 and minor >= 16) or (major, minor) >= (26, 1):
            return Path(found)
    if not shutil.which("micromamba", path=OUTER_ENVIRONMENT["PATH"]):
        pytest.fail(f"OpenClaw needs Node {NODE_VERSION}. Install it, or micromamba to fetch it with.")
    create = ["micromamba", "create", "--yes", "--override-channels", "--channel", "conda-forge"]
    folder = real_programs.installed(
        f"node-{NODE_VERSION}", lambda into: [[*create, "--prefix", into / "env", f"nodejs={NODE_VERSION}"]]
    )
    return folder / "env/bin/node"


class OpenClaw:
    def __init__(self, sandbox, model, home):
        self.sandbox, self.model, self.home = sandbox, model, home
        self.config, self.workspace = home / ".openclaw/openclaw.json", home / ".openclaw/workspace"
        self.log = home.parent / "gateway.log"
        self._variables = {
            **OFFLINE,
            "TMPDIR": str(home.parent),
            "NODE_COMPILE_CACHE": str(real_programs.FOLDER / "node-cache"),
        }
        with sandbox.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        self.workspace.mkdir(parents=True)
        (self.workspace / "AGENTS.md").write_text("Be brief.\n")  # it refuses a workspace that became empty
        self.config.write_text("// a comment\n" + json.dumps(self._settings(), indent=2) + "\n")

    def run(self, *command):
        """Any command, warden's too, where it can reach the gateway."""
        return self.sandbox.run(command, cwd=self.home, env=self._variables, timeout=300)

    def configure(self, key, value):
        config = Json5Document.parse(self.config.read_bytes())
        cli.write_settings(config.set(key.split("."), value).data, self.config)

    def use_telegram(self, chat, allowed="*", **more):
        bot = {"botToken": "123:dummy", "apiRoot": chat.url, "streaming": {"mode": "off"}}
        bot |= {"dmPolicy": "open" if allowed == "*" else "allowlist", "allowFrom": [str(allowed)]}
        self.configure("channels.telegram", bot | more)

    def let_send(self):
        """For the `openclaw message send` that carries an alert."""
        cli.write_variables(OFFLINE, self.config.with_name(".env"))

    def turn(self, prompt, steps, *flags, session="one"):
        self.model.script(prompt, steps)
        done = self.run("openclaw", "agent", *flags, "--session-id", session, "--message", prompt)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def start_gateway(self):
        with self.log.open("w") as log:
            gateway = self.sandbox.start(
                ["openclaw", "gateway", "run"], cwd=self.home, env=self._variables, stdout=log, stderr=log
            )
        wait_for(lambda: gateway.poll() is not None or self.get("/readyz"), 300)
        assert gateway.poll() is None, self.log.read_text()

    def get(self, path):
        """The body, if the gateway answers with 200."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.sock = self.sandbox.socket()
        with contextlib.suppress(OSError), contextlib.closing(connection):
            connection.sock.connect(("127.0.0.1", self.port))
            connection.request("GET", path)
            response = connection.getresponse()
            return response.read().decode() if response.status == 200 else ""
        return ""

    def _settings(self):
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "dummy", "api": "openai-completions"}
        defaults = {"model": {"primary": "mock/m"}, "skipBootstrap": True, "heartbeat": {"every": "0m"}}
        auth = {"mode": "token", "token": "dummy"}
        return {
            "models": {
                "providers": {"mock": {**provider, "models": [{"id": "m", "name": "m"}]}},
                "catalogRefresh": {"enabled": False},
            },
            "agents": {"defaults": defaults},
            "gateway": {"mode": "local", "bind": "loopback", "port": self.port, "auth": auth},
            "logging": {"file": str(self.home.parent / "openclaw.log")},
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "plugins": {"slots": {"memory": "none"}},
        }


@contextlib.contextmanager
def real_openclaw():
    """With `openclaw` and its Node on the test's PATH, and a config that warden has yet to wire."""
    paths, programs = Paths.from_environment(), Path(os.environ["PATH"].split(":")[0])
    (programs / "node").symlink_to(node())
    (programs / "openclaw").symlink_to(real_programs.from_npm("openclaw", VERSION) / "openclaw/openclaw.mjs")
    with Sandbox(paths.system_root) as sandbox, MockChat(sandbox.socket()) as model:
        yield OpenClaw(sandbox, model, paths.home)
