"""The pinned, real Gemini CLI, in a sandbox, talking to a mock of the Gemini API."""

import contextlib
import json
import os
import shutil
from pathlib import Path

from tests.support import real_programs
from tests.support.isolation import OUTER_ENVIRONMENT
from tests.support.mock_model import Call, MockModel
from tests.support.sandbox import Sandbox

VERSION = "0.72.0"
OFFLINE_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
}


def program():
    script = real_programs.from_npm("@google/gemini-cli", VERSION) / "@google/gemini-cli/bundle/gemini.js"
    return [shutil.which("node", path=OUTER_ENVIRONMENT["PATH"]), script]


def shell(command):
    return Call("run_shell_command", {"command": command})


class MockGemini(MockModel):
    """Plays `steps`, one for each streamed request, and then ends the turn."""

    steps = ()
    conversation = ()  # as the last streamed request had it

    def answer(self, path, request):
        if path.endswith(":countTokens"):
            return "application/json", '{"totalTokens": 10}'
        if not path.endswith(":streamGenerateContent"):
            return "application/json", _response({"text": "{}"})
        self.conversation = request["contents"]
        step = self.steps.pop(0) if self.steps else "All done."
        part = (
            {"text": step}
            if isinstance(step, str)
            else {"functionCall": {"name": step.tool, "args": step.input}}
        )
        return "text/event-stream", f"data: {_response(part)}\n\n"


def _response(part):
    return json.dumps(
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    )


class RealGemini:
    def __init__(self, sandbox, model, folder):
        self.sandbox, self.model, self.folder = sandbox, model, folder
        self._program = program()
        self._variables = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_NO_RELAUNCH": "true",  # one start of Node instead of two
        }

    def run(self, *arguments):
        done = self.sandbox.run([*self._program, *arguments], cwd=self.folder, env=self._variables)
        assert done.returncode == 0, done.stderr[-2000:]
        return done

    def converse(self, steps):
        """One headless session in which the model takes these steps. Returns each call's result."""
        self.model.steps = list(steps)
        self.run("-m", "gemini-2.5-flash", "--skip-trust", "--yolo", "-p", "Do the task.")
        parts = [part for content in self.model.conversation for part in content["parts"]]
        return [
            json.dumps(part["functionResponse"]["response"]) for part in parts if "functionResponse" in part
        ]


@contextlib.contextmanager
def real_gemini(folder):
    """Its sessions run in `folder`, with the HOME and WARDEN_SYSTEM_ROOT of the test."""
    folder.mkdir(parents=True, exist_ok=True)
    with Sandbox(Path(os.environ["WARDEN_SYSTEM_ROOT"])) as sandbox, MockGemini(sandbox.socket()) as model:
        yield RealGemini(sandbox, model, folder)
