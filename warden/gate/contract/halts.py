"""A halt leaves a conversation nothing but reads: `halt/<conversation>.json`."""

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from rollback import durable
from warden.base.records import DamagedRecord, read_record
from warden.coordination import directory
from warden.coordination.state import StateRecord

if TYPE_CHECKING:
    from warden.gate.contract.model import Contract

KIND = "halt"

_UNREADABLE = "the record of the reason is damaged"


def reason_for(root: Path, conversation: str) -> str | None:
    """Why the conversation is halted, or None if it is not."""
    try:
        fields = StateRecord(root, KIND, conversation).read()
    except DamagedRecord:
        return _UNREADABLE
    return str(fields.get("reason", _UNREADABLE)) if fields else None


def halt(root: Path, contract: "Contract", reason: str) -> None:
    from warden.gate.contract.model import iso_time_in

    with (
        contextlib.suppress(DamagedRecord),
        StateRecord(root, KIND, contract.conversation).changing() as fields,
    ):
        fields.update(
            conversation=contract.conversation, contract=contract.id, reason=reason, time=iso_time_in(0)
        )


def halted(root: Path) -> dict[str, Path]:
    """Each halted conversation's record. A damaged one goes by its file's name."""
    found = {}
    for file in sorted(directory.inside(root, KIND).glob("*.json")):
        name = file.stem
        with contextlib.suppress(DamagedRecord):
            name = str((read_record(file) or {}).get("conversation", name))
        found[name] = file
    return found


def resume(root: Path, conversation: str) -> bool:
    """False if the conversation was not halted."""
    file = StateRecord(root, KIND, conversation).file
    if not os.path.lexists(file):
        return False
    durable.remove(file)
    return True
