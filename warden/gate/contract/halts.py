"""A halt leaves a conversation nothing but reads: `halt/<conversation>.json`."""

import contextlib
import os
from pathlib import Path

from rollback import durable
from warden.base.records import DamagedRecord, read_record
from warden.coordination import directory
from warden.coordination.state import RecordKind

HALTS = RecordKind("halt")

_UNREADABLE = "the record of the reason is damaged"


def reason_for(root: Path, conversation: str) -> str | None:
    """Why the conversation is halted, or None if it is not."""
    try:
        fields = HALTS.of(root, conversation).read()
    except DamagedRecord:
        return _UNREADABLE
    return str(fields.get("reason", _UNREADABLE)) if fields else None


def halt(root: Path, conversation: str, contract: str, reason: str, time: str) -> None:
    with contextlib.suppress(DamagedRecord), HALTS.of(root, conversation).changing() as fields:
        fields.update(conversation=conversation, contract=contract, reason=reason, time=time)


def halted(root: Path) -> dict[str, Path]:
    """Each halted conversation's record. A damaged one goes by its file's name."""
    found = {}
    for file in sorted(directory.inside(root, HALTS.folder).glob("*.json")):
        name = file.stem
        with contextlib.suppress(DamagedRecord):
            name = str((read_record(file) or {}).get("conversation", name))
        found[name] = file
    return found


def resume(root: Path, conversation: str) -> bool:
    """False if the conversation was not halted."""
    file = HALTS.of(root, conversation).file
    if not os.path.lexists(file):
        return False
    durable.remove(file)
    return True
