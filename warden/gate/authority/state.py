"""What the owner has last allowed in a conversation."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple

from warden.base.records import DamagedRecord
from warden.coordination import directory
from warden.coordination.state import StateRecord

# During a ban an empty file lies beside the record. It needs no room on the disk, and outlasts a lost record.
BAN_SUFFIX = ".banned"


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


def record_of(coordination_dir: Path, conversation_key: str) -> StateRecord:
    return StateRecord(coordination_dir, "authority", conversation_key)


def present_authority(coordination_dir: Path, conversation_key: str) -> Standing:
    """Writes nothing. A damaged record counts as a ban, since it may have held one."""
    try:
        fields = record_of(coordination_dir, conversation_key).read()
    except DamagedRecord:
        return Standing("forbid", damaged=True)
    standing = Standing.of(fields) if fields else Standing()
    marker = directory.path_of(coordination_dir, "authority", directory.escape(conversation_key) + BAN_SUFFIX)
    if standing.authority != "forbid" and os.access(marker, os.F_OK):
        return Standing("forbid", self_prompts=standing.self_prompts)
    return standing
