"""What is peculiar in Qwen Code's payloads."""

import re
from typing import Any

from warden.harnesses.base_dialect import Dialect, Json, object_in
from warden.harnesses.base_replay import Step
from warden.harnesses.qwen.descriptor import HARNESS
from warden.model.event import Event, Moment, ToolCall

# What Qwen Code puts around the user's words: reminders before, and the files that they name after.
_REMINDERS = re.compile(r"\A(?>\s*<system-reminder>.*?</system-reminder>)*+\s*", re.DOTALL)
_REFERENCED_FILES = "--- Content from referenced files ---"


class QwenDialect(Dialect):
    def is_no_event(self, moment: Moment, payload: Json) -> bool:
        """The prompt hook fires again after every tool result, with no words."""
        return moment is Moment.PROMPT and not self.prompt(payload) and "submitted_prompt" not in payload

    def parse(self, moment: Moment, payload: Json) -> Event:
        """Only the user's words have `submitted_prompt`, but in Vim mode they lack it too."""
        return super().parse(moment, payload)._replace(may_be_echo="submitted_prompt" not in payload)

    def prompt(self, payload: Json) -> str | None:
        prompt = super().prompt(payload)
        return prompt and _REMINDERS.sub("", prompt).partition(_REFERENCED_FILES)[0]

    def tool_call(self, payload: Json) -> ToolCall:
        call, response = super().tool_call(payload), object_in(payload, "tool_response")
        answers = object_in(response, "returnDisplay").get("answers")
        if call.name == HARNESS.question_tool and isinstance(answers, list):
            given = {str(e.get("question")): e.get("answer") for e in answers if isinstance(e, dict)}
            return call._replace(result={"answers": given})
        return call._replace(result=response.get("llmContent", call.result))

    def result_for(self, step: Step) -> dict[str, Any]:
        return super().result_for(step) if step.failed else {"tool_response": {"llmContent": step.output}}


dialect = QwenDialect(HARNESS)
