"""A conversation put straight to the gates, under the test's own warden.toml."""

import itertools

from tests.support import cli
from warden.coordination.workstreams import bound_workstream
from warden.gate.context import Context
from warden.gate.gates import GATES
from warden.harnesses import KNOWN
from warden.model.event import Event, FileWrite, Moment, ToolCall
from warden.state.situation import Situation


def judge_of(name):
    """One gate, in the mode that the config gives it. Its failure does not pass for a verdict."""
    (gate,) = [gate for gate in GATES if gate.name == name]

    def judge(event, context):
        verdict = gate.verdict(event, context)
        assert "warden is broken" not in str(verdict)
        return verdict

    return judge


class Talk:
    """Each method takes further fields of the Event, and returns what `judge` makes of it."""

    _numbers = itertools.count()

    def __init__(self, judge, paths, config=""):
        self.judge, self.paths, self.folder = judge, paths, paths.home / "project"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.configure(config)

    def configure(self, config):
        cli.write_config(config)
        self.situation = Situation.load(self.paths)
        assert not self.situation.policy_problem

    def event(self, moment, **fields):
        number = str(next(self._numbers))
        event = Event("claude", moment, "talk", str(self.folder), id=number, invocation=number)
        event, situation = event._replace(**fields), self.situation
        workstream = bound_workstream(event, situation.policy, self.paths, situation.coordination_dir)
        context = Context(
            self.paths, situation.policy, situation.coordination_dir, workstream=workstream, harnesses=KNOWN
        )
        return self.judge(event, context)

    def say(self, prompt, **fields):
        return self.event(Moment.PROMPT, prompt=prompt, **fields)

    def call(self, tool, **fields):
        return self.event(
            Moment.BEFORE_TOOL, tool=ToolCall(tool) if isinstance(tool, str) else tool, **fields
        )

    def shell(self, command, **fields):
        return self.call(ToolCall("Bash", {"command": command}, kind="Bash", command=command), **fields)

    def write(self, path, **fields):
        return self.call(ToolCall("Write", kind="Write", writes=(FileWrite(str(path), "text"),)), **fields)

    def mcp(self, server, tool, arguments=None, **fields):
        call = ToolCall(f"mcp__{server}__{tool}", arguments or {}, mcp_server=server, mcp_tool=tool)
        return self.call(call, **fields)
