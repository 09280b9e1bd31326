"""The pinned, real Claude Code, in a sandbox, talking to the mock model."""

import contextlib
import json
import os
import platform
import uuid
from dataclasses import dataclass
from pathlib import Path

from tests.support import real_programs
from tests.support.mock_messages import MockMessages
from tests.support.mock_model import Call
from tests.support.sandbox import Sandbox

VERSION = "2.1.358"


def program():
    """The native binary that the npm package brings along; it needs no Node."""
    machine = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    modules = real_programs.from_npm("@anthropic-ai/claude-code", VERSION)
    return modules / f"@anthropic-ai/claude-code-linux-{machine}/claude"


def shell(command):
    return Call("Bash", {"command": command})


@dataclass(frozen=True)
class Session:
    output: list[dict]  # The CLI's stream of JSON messages: what the user is shown.
    results: list[str]  # What the model was told of each call.

    @property
    def outcome(self):
        return self.output[-1]

    @property
    def notices(self):
        """What hooks said to the user. At the start of a session that is only in the hook's raw output."""
        said = {"informational": "content", "hook_response": "output"}
        return [each[said[each["subtype"]]] for each in self.output if each.get("subtype") in said]


class RealClaude:
    def __init__(self, sandbox, model, folder):
        self.sandbox, self.model, self.folder = sandbox, model, folder
        self._program = program()
        self._variables = {
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_TMPDIR": str(Path(os.environ["HOME"]).parent),
            "IS_SANDBOX": "1",  # Or else it refuses bypass mode to root.
        }

    def run(self, *arguments, cwd=None, env=None):
        variables = {**self._variables, **(env or {})}
        return self.sandbox.run([self._program, *arguments], cwd=cwd or self.folder, env=variables)

    def start(self, *arguments, **options):
        return self.sandbox.start(
            [self._program, *arguments], cwd=self.folder, env=self._variables, **options
        )

    def converse(self, steps, flags=("--permission-mode", "default", "--allowedTools", "Bash"), **options):
        """One headless session in which the model takes these steps."""
        prompt = f"task {uuid.uuid4()}"
        self.model.script(prompt, steps)
        self.model.results.clear()
        done = self.run("-p", prompt, "--output-format", "stream-json", "--verbose", *flags, **options)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        output = [json.loads(line) for line in done.stdout.split("\n") if line]
        return Session(output, list(self.model.results.values()))


@contextlib.contextmanager
def real_claude(folder):
    """Its sessions run in `folder`, with the HOME and WARDEN_SYSTEM_ROOT of the test."""
    folder.mkdir(parents=True, exist_ok=True)
    with Sandbox(Path(os.environ["WARDEN_SYSTEM_ROOT"])) as sandbox, MockMessages(sandbox.socket()) as model:
        yield RealClaude(sandbox, model, folder)
