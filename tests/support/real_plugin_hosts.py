"""The pinned, real OpenCode and Pi, each in a sandbox, talking to a mock of the Chat Completions API."""

import contextlib
import json
import os
from pathlib import Path

from tests.support import cli, real_programs
from tests.support.mock_chat import MockChat
from tests.support.real_openclaw import node
from tests.support.sandbox import Sandbox

OPENCODE_VERSION, PI_VERSION = "1.19.5", "1.11.0"


class Agent:
    """`command` and `variables` start it. `once` are the arguments before the prompt of a headless run."""

    def __init__(self, sandbox, model, folder):
        self.sandbox, self.model, self.folder = sandbox, model, folder

    def start(self, *arguments, **options):
        return self.sandbox.start([*self.command, *arguments], cwd=self.folder, env=self.variables, **options)

    def converse(self, steps, prompt="Do the task.", *flags):
        """One headless session in which the model takes these steps. Returns each call's result."""
        self.model.results.clear()
        self.model.script(prompt, steps)
        command = [*self.command, self.once, *flags, prompt]
        self.done = self.sandbox.run(command, cwd=self.folder, env=self.variables)
        assert self.done.returncode == 0, self.done.stderr[-2000:]
        self.model.forget(prompt)
        return list(self.model.results.values())

    def sent(self):
        """What the model was sent in each request of a conversation."""
        return [json.dumps(each["messages"]) for each in self.model.requests if each.get("tools")]


class OpenCode(Agent):
    once = "run"

    def __init__(self, sandbox, model, folder):
        super().__init__(sandbox, model, folder)
        modules = real_programs.from_npm("opencode-ai", OPENCODE_VERSION)
        self.command = [min(modules.glob("opencode-linux-*/bin/opencode"), key=lambda each: len(str(each)))]
        options = {"baseURL": f"{model.url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        config = {
            "model": "mock/m",
            "provider": {"mock": provider},
            "permission": {"external_directory": "allow"},
        }
        self.variables = {
            **{f"OPENCODE_DISABLE_{what}": "1" for what in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD")},
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "npm_config_offline": "true",
            "PWD": str(folder),
        }


class Pi(Agent):
    once = "-p"

    def __init__(self, sandbox, model, folder):
        super().__init__(sandbox, model, folder)
        package = "@earendil-works/pi-coding-agent"
        script = real_programs.from_npm(package, PI_VERSION) / package / "dist/bundle/cli.js"
        self.command = [node(), script, "--provider", "mock", "--model", "m"]
        self.variables = {"PI_OFFLINE": "1"}
        provider = {"baseUrl": f"{model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        models = {"providers": {"mock": provider | {"models": [{"id": "m"}]}}}
        cli.write_settings(models, Path.home() / ".pi/agent/models.json")


@contextlib.contextmanager
def running(kind, folder):
    """Its sessions run in `folder`, with the HOME and WARDEN_SYSTEM_ROOT of the test."""
    folder.mkdir(parents=True, exist_ok=True)
    with Sandbox(Path(os.environ["WARDEN_SYSTEM_ROOT"])) as sandbox, MockChat(sandbox.socket()) as model:
        yield kind(sandbox, model, folder)
