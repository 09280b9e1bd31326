"""What the owner has last allowed in a conversation."""

import contextlib
from pathlib import Path
from typing import Any, Literal, NamedTuple

from warden.base import clock
from warden.base.records import DamagedRecord
from warden.coordination.state import RecordKind, StateRecord

AUTHORITY = RecordKind("authority", marker=".banned")


class Standing(NamedTuple):
    authority: Literal["forbid", "inform", "execute"] = "execute"
    words: str = ""  # the owner's, that decided
    set_by: str = ""  # the run of the hook that made the change, and that has to tell the agent
    turn: str = ""  # under a ban, the latest prompt
    # The owner's last prompt about the agent's own behaviour, and the few since.
    self_prompts: tuple[str, ...] = ()
    damaged: bool = False
    since: float = 0  # when the owner last stated the ban
    may_check: bool = False  # the owner has asked for tests or other checks to be run
    offer: bool | None = None  # under a ban, whether the agent's last message offered work, or only talk
    broke_in: bool = False  # the ban stopped work that was under way
    expired: bool = False  # the record holds a ban that is over

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Standing":
        known = {name: value for name, value in fields.items() if name in cls._fields}
        return cls(**known)._replace(self_prompts=tuple(fields.get("self_prompts", ())))

    def fields(self) -> dict[str, Any]:
        given = {name: value for name, value in self._asdict().items() if value != self._field_defaults[name]}
        return given | ({"self_prompts": list(self.self_prompts)} if self.self_prompts else {})


def present_authority(coordination_dir: Path, conversation_key: str, ban_seconds: float) -> Standing:
    """Writes nothing."""
    record = AUTHORITY.of(coordination_dir, conversation_key)
    standing = _stored(record)
    if standing.authority != "forbid":
        return standing
    since = standing.since or _written(record)
    if clock.now() - since > ban_seconds:
        return Standing(self_prompts=standing.self_prompts, damaged=standing.damaged, expired=True)
    return standing._replace(since=since)


def _written(record: StateRecord) -> float:
    """For a ban with no time: one of 0.1.0, a damaged one, or a marker alone."""
    times = []
    for file in (record.file, record.file.with_suffix(AUTHORITY.marker)):
        with contextlib.suppress(OSError):
            times.append(file.stat().st_ctime)
    return max(times, default=clock.now())


def _stored(record: StateRecord) -> Standing:
    """A damaged record counts as a ban, since it may have held one."""
    try:
        fields = record.read()
    except DamagedRecord:
        return Standing("forbid", damaged=True)
    standing = Standing.of(fields) if fields else Standing()
    if standing.authority != "forbid" and record.is_marked:
        return Standing("forbid", self_prompts=standing.self_prompts)
    return standing
