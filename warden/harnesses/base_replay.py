"""A harness's own side of a hook call, for probes and the selftest: what it sends, and what it hears."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from standing_orders.document import lookup
from warden.model.event import Moment, Speaker
from warden.model.harness import EVENT, TEXT, Harness
from warden.model.verdict import Decision


class Step(NamedTuple):
    """One thing that happens in a conversation, in no harness's words."""

    moment: Moment
    conversation: str
    folder: str
    id: str  # of the call or the turn
    speaker: Speaker = Speaker.OWNER
    text: str = ""  # the prompt, the reply at a stop, or the reason for a start
    tool: str = ""  # shell, read, write or mcp
    subject: str = ""  # the command, the path, or `server/tool`
    arguments: Mapping[str, Any] = {}  # of an MCP tool
    output: str = ""
    failed: bool = False

    @property
    def mcp(self) -> tuple[str, str]:
        server, _, tool = self.subject.partition("/")
        return server, tool


class Heard(NamedTuple):
    """What the harness would make of an answer."""

    decision: Decision
    reason: str = ""
    context: str = ""
    notice: str = ""


def answer_in(output: bytes) -> dict[str, Any]:
    """What a hook printed last. A line for the user may come before it."""
    return dict(json.loads(output.strip().rpartition(b"\n")[2] or b"{}").items())


class Replay:
    mcp_name = "mcp__{}__{}"

    def __init__(self, harness: Harness) -> None:
        self.harness, self.fields, self.answers = harness, harness.fields, harness.answers
        self.twins = harness.tools.twins

    def event_name(self, moment: Moment, failed: bool) -> str:
        return (failed and self.harness.failed_event) or self.harness.events.get(moment, "")

    def payload(self, step: Step) -> dict[str, Any] | None:
        """What the harness would send. None if this cannot happen there, or would not be reported."""
        if step.speaker not in self.harness.speakers:
            return None
        keys, name = self.fields, self.event_name(step.moment, step.failed)
        sent: dict[str, Any] = {
            keys.conversation: step.conversation,
            keys.folder: step.folder,
            keys.event: name,
        }
        sent |= self.harness.speakers[step.speaker]
        if step.tool:
            sent[keys.tool], sent[keys.arguments] = self.call_for(step)
            sent |= {keys.call: step.id} if step.id else {}
            sent |= self.result_for(step) if step.moment is Moment.AFTER_TOOL else {}
        else:
            key = {Moment.PROMPT: keys.prompt, Moment.STOP: keys.reply}.get(step.moment, keys.start_reason)
            sent[key] = step.text
        return {key: value for key, value in sent.items() if key}

    def call_for(self, step: Step) -> tuple[str, dict[str, Any]]:
        """The tool's name, and its arguments."""
        if step.tool == "mcp":
            return self.mcp_name.format(*step.mcp), dict(step.arguments)
        path = {self.harness.arguments.paths[0]: step.subject}
        twin, arguments = {
            "shell": ("Bash", {"command": step.subject}),
            "read": ("Read", path),
            "write": ("Write", path | {self.harness.arguments.content[0]: ""}),
        }[step.tool]
        return next((name for name, each in self.twins.items() if each == twin), twin), arguments

    def result_for(self, step: Step) -> dict[str, Any]:
        return {"error" if step.failed else self.fields.result: step.output}

    def shell_call(self, command: str, conversation: str, folder: str) -> dict[str, Any]:
        """The payload that the harness would send before running a shell command."""
        return (
            self.payload(Step(Moment.BEFORE_TOOL, conversation, folder, "", tool="shell", subject=command))
            or {}
        )

    def heard(self, moment: Moment, answer: dict[str, Any]) -> Heard:
        def text_in(shape: Mapping[str, Any]) -> str | None:
            """None unless the answer has that shape."""
            text, names = None, (self.event_name(moment, False), self.event_name(moment, True))
            for key, wanted in shape.items():
                given = lookup(answer, key.split("."))
                if wanted == TEXT:
                    text = given
                elif given not in (names if wanted == EVENT else [wanted]):
                    return None
            return text

        shapes, at_a_call = self.answers, moment is Moment.BEFORE_TOOL
        said = text_in(shapes.context) or "", text_in(shapes.notice) or ""
        if (reason := text_in(shapes.denial_at(moment))) is not None:
            return Heard(Decision.DENY, reason, *said)
        question = text_in(shapes.ask) if at_a_call else None
        return Heard(Decision.ABSTAIN if question is None else Decision.ASK, question or "", *said)

    def denial(self, answer: dict[str, Any]) -> str | None:
        """The reason, if the harness would take this answer as a denial of a tool call."""
        heard = self.heard(Moment.BEFORE_TOOL, answer)
        return heard.reason if heard.decision is Decision.DENY else None
