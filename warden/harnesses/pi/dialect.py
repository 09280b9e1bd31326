"""What is peculiar in the payloads of warden's Pi extension."""

from warden.harnesses.base_dialect import Json, optional_text
from warden.harnesses.javascript.dialect import SessionDialect
from warden.harnesses.pi.descriptor import HARNESS
from warden.harnesses.pi.paths import expanded
from warden.model.event import ToolCall


class PiDialect(SessionDialect):
    def tool_call(self, payload: Json) -> ToolCall:
        call, home = super().tool_call(payload), optional_text(payload, "home") or "~"
        return call._replace(
            reads=tuple(expanded(each, home) for each in call.reads),
            writes=tuple(write._replace(path=expanded(write.path, home)) for write in call.writes),
        )


dialect = PiDialect(HARNESS)
