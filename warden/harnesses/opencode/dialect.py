"""What is peculiar in the payloads of warden's OpenCode plugin."""

import re
from typing import Any

from warden.harnesses.base_dialect import Json
from warden.harnesses.base_replay import Step
from warden.harnesses.javascript.dialect import SessionDialect
from warden.harnesses.opencode.descriptor import HARNESS
from warden.model.event import ToolCall, texts_in

_BUILT_IN = frozenset(word.partition("=")[0] for word in " ".join(HARNESS.tools).split())
# `opencode run` puts quotes around its argument, and adds what is piped to it on a new line.
_ARGUMENT = re.compile(r'"((?>\\"|[^"])*+)"(\n.*)?', re.DOTALL)


class OpenCodeDialect(SessionDialect):
    mcp_name = "{}_{}"

    def prompt(self, payload: Json) -> str | None:
        prompt = super().prompt(payload)
        found = _ARGUMENT.fullmatch(prompt or "")
        if found and (payload.get("headless") or not found[2]):
            return found[1].replace('\\"', '"') + (found[2] or "")
        return prompt

    def mcp_names(self, name: str, payload: Json) -> tuple[str | None, str | None]:
        """Only the list of servers tells where in `server_tool` the server's name ends."""
        servers = (re.sub(r"[^A-Za-z0-9_-]", "_", each) for each in texts_in(payload.get("mcp_servers")))
        server = max((each for each in servers if name.startswith(f"{each}_")), key=len, default="")
        return (server, name[len(server) + 1 :]) if server and name not in _BUILT_IN else (None, None)

    def tool_call(self, payload: Json) -> ToolCall:
        call, answers = super().tool_call(payload), payload.get("answers")
        if call.name == HARNESS.question_tool and isinstance(answers, list):
            return call._replace(result={"answers": {str(at): each for at, each in enumerate(answers)}})
        if call.name == HARNESS.plan_tool and call.result and not call.failed:  # a no makes the call fail
            return call._replace(result={"plan": ""})
        return call

    def payload(self, step: Step) -> dict[str, Any] | None:
        sent = super().payload(step)
        return sent and sent | ({"mcp_servers": [step.mcp[0]]} if step.tool == "mcp" else {})


dialect = OpenCodeDialect(HARNESS)
