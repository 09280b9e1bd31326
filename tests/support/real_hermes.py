"""The pinned, real Hermes Agent, in a sandbox, talking to the mock model."""

import contextlib
import json
import os
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.support import cli, real_programs
from tests.support.mock_chat import MockChat
from tests.support.mock_model import Call
from tests.support.sandbox import Sandbox

VERSION = "0.19.0"

_CONFIG = """\
# A comment of the user's.
model: {{provider: custom, default: m, base_url: "{url}/v1", api_key: dummy, context_length: 200000}}
security: {{tirith_enabled: false, allow_lazy_installs: false}}
model_catalog: {{enabled: false}}
"""
_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "HERMES_DISABLE_LAZY_INSTALLS": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "METADATA_SERVER_DETECTION": "none",
}


def program():
    def commands(folder):
        yield [sys.executable, "-m", "venv", folder]
        yield [folder / "bin/python", "-m", "pip", "install", "--quiet", f"hermes-agent=={VERSION}"]

    return real_programs.installed(f"hermes-agent-{VERSION}", commands) / "bin/hermes"


def shell(command):
    return Call("terminal", {"command": command})


@dataclass(frozen=True)
class Session:
    output: str  # What the user is shown.
    results: list[str]  # What the model was told of each call.


class RealHermes:
    def __init__(self, sandbox, model, folder):
        self.sandbox, self.model, self.folder = sandbox, model, folder
        self._program = program()
        self.home = Path(os.environ["HOME"], ".hermes")
        self.home.mkdir(parents=True, exist_ok=True)
        self.config = self.home / "config.yaml"
        self.config.write_text(_CONFIG.format(url=model.url))
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": VERSION}
        (self.home / ".update_check").write_text(json.dumps(checked))

    def run(self, *arguments):
        done = self.sandbox.run([self._program, *arguments], cwd=self.folder, env=_OFFLINE, timeout=300)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    def gateway_variables(self, irc):
        variables = {"IRC_SERVER": "127.0.0.1", "IRC_PORT": str(irc.port), "IRC_USE_TLS": "false"}
        variables |= {"IRC_NICKNAME": irc.BOT, "IRC_CHANNEL": irc.ROOM, "IRC_HOME_CHANNEL": irc.ROOM}
        return variables | {"IRC_ALLOW_ALL_USERS": "true", **_OFFLINE}

    def let_send(self, irc):
        """For the `hermes send` that carries an alert."""
        Path(os.environ["PATH"].split(":")[0], "hermes").symlink_to(self._program)
        cli.write_variables(self.gateway_variables(irc), self.home / ".env")

    def start_gateway(self, irc):
        self.sandbox.start(
            [self._program, "gateway", "run"], cwd=self.folder, env=self.gateway_variables(irc)
        )
        irc.welcome()

    def converse(self, steps, *flags):
        """One headless turn in which the model takes these steps."""
        prompt = f"task {uuid.uuid4()}"
        self.model.script(prompt, steps)
        self.model.results.clear()
        output = self.run(*flags, "chat", "-Q", "-q", prompt)
        return Session(output, list(self.model.results.values()))


@contextlib.contextmanager
def real_hermes(folder):
    """Its sessions run in `folder`, with the HOME and WARDEN_SYSTEM_ROOT of the test."""
    folder.mkdir(parents=True, exist_ok=True)
    with Sandbox(Path(os.environ["WARDEN_SYSTEM_ROOT"])) as sandbox, MockChat(sandbox.socket()) as model:
        yield RealHermes(sandbox, model, folder)
