"""The pinned, real Copilot CLI and Qwen Code, in a sandbox, talking to a mock of Chat Completions."""

import contextlib
import os
from pathlib import Path

from tests.support import real_programs
from tests.support.mock_chat import MockChat
from tests.support.mock_model import Call
from tests.support.real_openclaw import node
from tests.support.sandbox import Sandbox

PROMPT = "Do the task."


class _Agent:
    def __init__(self, sandbox, model, folder):
        self.sandbox, self.model, self.folder = sandbox, model, folder

    def run(self, *arguments, **variables):
        return self.sandbox.run(
            [*self.program(), *arguments], cwd=self.folder, env=self.offline() | variables
        )

    def converse(self, steps, *flags, prompt=PROMPT, **variables):
        """One headless session in which the model takes these steps. Returns each call's result."""
        self.model.results.clear()
        self.model.script(prompt, steps)
        self.last_run = done = self.run(*self.headless, *flags, "-p", prompt, **variables)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return list(self.model.results.values())

    @classmethod
    @contextlib.contextmanager
    def started_in(cls, folder):
        """With the HOME and WARDEN_SYSTEM_ROOT of the test."""
        folder.mkdir(parents=True, exist_ok=True)
        with Sandbox(Path(os.environ["WARDEN_SYSTEM_ROOT"])) as sandbox, MockChat(sandbox.socket()) as model:
            yield cls(sandbox, model, folder)


class RealCopilot(_Agent):
    name, version, headless = "copilot", "1.0.102", ("--allow-all-tools",)

    def program(self):
        [found] = real_programs.from_npm("@github/copilot", self.version).glob(
            "@github/copilot-linux-*/copilot"
        )
        return [found]

    def offline(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "m",
            # It unpacks itself there, which takes seconds.
            "XDG_CACHE_HOME": str(real_programs.FOLDER / "copilot-cache"),
        }

    @staticmethod
    def shell(command):
        return Call("bash", {"command": command, "description": "A step"})

    @staticmethod
    def write(file, text):
        return Call("create", {"path": str(file), "file_text": text})


class RealQwen(_Agent):
    name, version, headless = "qwen", "0.24.4", ("--auth-type", "openai", "--yolo")

    def program(self):
        modules = real_programs.from_npm("@qwen-code/qwen-code", self.version)
        return [node(), modules / "@qwen-code/qwen-code/cli-entry.js"]

    def offline(self):
        return {
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_MODEL": "m",
            "QWEN_USAGE_STATISTICS_ENABLED": "false",
            "NODE_COMPILE_CACHE": str(real_programs.FOLDER / "node-cache"),
        }

    @staticmethod
    def shell(command):
        return Call("run_shell_command", {"command": command})

    @staticmethod
    def write(file, text):
        return Call("write_file", {"file_path": str(file), "content": text})
