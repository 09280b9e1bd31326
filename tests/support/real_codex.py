"""The pinned, real Codex CLI, in a sandbox, talking to a mock of the Responses API."""

import contextlib
import itertools
import json
import os
import subprocess
import uuid
from pathlib import Path

from tests.support import real_programs
from tests.support.mock_model import Call, MockModel
from tests.support.sandbox import Sandbox

VERSION = "0.177.3"


def program():
    """The native binary that the npm package brings along; it needs no Node."""
    return next(real_programs.from_npm("@openai/codex", VERSION).glob("@openai/codex-*/vendor/*/*/codex"))


def shell(command):
    return Call("exec_command", {"cmd": command})


def patch(*lines):
    return Call("apply_patch", "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""]))


class MockResponses(MockModel):
    """Plays `steps`, one for each request, and then ends the turn. A step may be a function of it."""

    steps = ()
    delegated = ()  # the steps of a sub-agent

    def answer(self, path, request):
        sender = request["client_metadata"]
        steps = self.steps if sender["thread_id"] == sender["session_id"] else self.delegated
        step, id = steps.pop(0) if steps else "All done.", f"id_{uuid.uuid4().hex}"
        step = step(request) if callable(step) else step
        if isinstance(step, str):
            content = [{"type": "output_text", "text": step}]
            item = {"type": "message", "role": "assistant", "id": id, "content": content}
        elif isinstance(step.input, str):
            item = {"type": "custom_tool_call", "call_id": id, "name": step.tool, "input": step.input}
        else:
            arguments = json.dumps(step.input)
            namespace, _, name = step.tool.rpartition(".")
            item = {"type": "function_call", "call_id": id, "name": name, "arguments": arguments}
            item |= {"namespace": namespace} if namespace else {}
        events = [
            {"type": "response.created", "response": {"id": id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": id}},
        ]
        return "text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in events)


class RealCodex:
    def __init__(self, sandbox, model, folder):
        self.sandbox, self.model, self.folder = sandbox, model, folder
        # As flags, so that config.toml is the test's own.
        settings = [
            *('model="gpt-5.5"', 'model_provider="mock"', 'approval_policy="never"'),
            *('sandbox_mode="danger-full-access"', "check_for_update_on_startup=false"),
            *("analytics.enabled=false", "features.plugins=false", "features.apps=false"),
            f'model_providers.mock={{name="mock",base_url="{model.url}/v1",env_key="MOCK_KEY"}}',
        ]
        self.command = [program(), *(word for setting in settings for word in ("-c", setting))]

    def converse(self, steps, prompt="Do the task."):
        """One headless thread in which the model takes these steps. Returns what it was told of each call."""
        self.model.steps = list(steps)
        command = [*self.command, "exec", "--skip-git-repo-check", prompt]
        done = self.sandbox.run(command, cwd=self.folder, env={"MOCK_KEY": "dummy"})
        assert done.returncode == 0, done.stderr[-2000:]
        told = self.model.requests[-1]["input"]
        return [str(item["output"]) for item in told if item["type"].endswith("_call_output")]

    def hooks(self, env=None):
        """Codex's own view of the disk: `hooks`, each with its `key` and `trustStatus`, and `warnings`."""
        with self._app_server(env) as (call, _):
            return call("hooks/list", {"cwds": [str(self.folder)]})["data"][0]

    def notices(self):
        """What hooks give the terminal interface to show in a new thread. `codex exec` shows none of it."""
        with self._app_server({"MOCK_KEY": "dummy"}) as (call, messages):
            thread = call("thread/start", {"cwd": str(self.folder)})["thread"]["id"]
            call("turn/start", {"threadId": thread, "input": [{"type": "text", "text": "Hello."}]})
            turn = itertools.takewhile(lambda each: each.get("method") != "turn/completed", messages)
            runs = [each["params"]["run"] for each in turn if each.get("method") == "hook/completed"]
        return [entry["text"] for run in runs for entry in run["entries"]]

    @contextlib.contextmanager
    def _app_server(self, env):
        pipe, command, ids = subprocess.PIPE, [*self.command, "app-server"], itertools.count(1)
        with self.sandbox.start(
            command, cwd=self.folder, env=env, stdin=pipe, stdout=pipe, text=True
        ) as server:
            messages = map(json.loads, server.stdout)

            def call(method, parameters):
                request = {"id": next(ids), "method": method, "params": parameters}
                print(json.dumps(request), file=server.stdin, flush=True)
                return next(reply for reply in messages if reply.get("id") == request["id"])["result"]

            call("initialize", {"clientInfo": {"name": "test", "version": "1"}})
            yield call, messages


@contextlib.contextmanager
def real_codex(folder):
    """Its threads run in `folder`, with the HOME and WARDEN_SYSTEM_ROOT of the test."""
    folder.mkdir(parents=True, exist_ok=True)
    with Sandbox(Path(os.environ["WARDEN_SYSTEM_ROOT"])) as sandbox, MockResponses(sandbox.socket()) as model:
        yield RealCodex(sandbox, model, folder)
