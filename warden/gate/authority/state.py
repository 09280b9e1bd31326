"""What the owner has last allowed in a conversation."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from warden.base.records import DamagedRecord
from warden.coordination.state import RecordKind

AUTHORITY = RecordKind("authority", marker=".banned")


class Standing(NamedTuple):
    authority: Literal["forbid", "inform", "execute"] = "execute"
    words: str = ""  # the owner's, that decided
    set_by: str = ""  # the run of the hook that made the change, and that has to tell the agent
    turn: str = ""  # under a ban, the latest prompt
    # The owner's last prompt about the agent's own behaviour, and the few since.
    self_prompts: tuple[str, ...] = ()
    damaged: bool = False

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Standing":
        known = {name: value for name, value in fields.items() if name in cls._fields}
        return cls(**known)._replace(self_prompts=tuple(fields.get("self_prompts", ())))

    def fields(self) -> dict[str, Any]:
        given = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return given | ({"self_prompts": list(self.self_prompts)} if self.self_prompts else {})


def present_authority(coordination_dir: Path, conversation_key: str) -> Standing:
    """Writes nothing. A damaged record counts as a ban, since it may have held one."""
    record = AUTHORITY.of(coordination_dir, conversation_key)
    try:
        fields = record.read()
    except DamagedRecord:
        return Standing("forbid", damaged=True)
    standing = Standing.of(fields) if fields else Standing()
    if standing.authority != "forbid" and record.is_marked:
        return Standing("forbid", self_prompts=standing.self_prompts)
    return standing
