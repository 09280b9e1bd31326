"""A halt leaves a conversation nothing but reads: `halt/<conversation>.json`."""

import contextlib
from pathlib import Path

from rollback import durable
from warden.base.records import DamagedRecord, read_record
from warden.coordination import directory
from warden.coordination.state import RecordKind

HALTS = RecordKind("halt", marker=".halted")

_UNREADABLE = "the record of the reason is damaged or lost"


def reason_for(root: Path, conversation: str) -> str | None:
    """Why the conversation is halted, or None if it is not."""
    record = HALTS.of(root, conversation)
    try:
        fields = record.read()
    except DamagedRecord:
        return _UNREADABLE
    return str(fields.get("reason", _UNREADABLE)) if fields or record.is_marked else None


def halt(root: Path, conversation: str, contract: str, reason: str, time: str) -> None:
    record = HALTS.of(root, conversation)
    with contextlib.suppress(DamagedRecord), record.changing() as fields:
        fields.update(conversation=conversation, contract=contract, reason=reason, time=time)
    record.mark(True)


def halted(root: Path) -> dict[str, Path]:
    """Each halted conversation's record. A damaged or lost one goes by its file's name."""
    found = {}
    folder = directory.inside(root, HALTS.folder)
    lost = (marker.with_suffix(".json") for marker in folder.glob(f"*{HALTS.marker}"))
    for file in sorted({*folder.glob("*.json"), *lost}):
        name = file.stem
        with contextlib.suppress(DamagedRecord, OSError):
            name = str((read_record(file) or {}).get("conversation", name))
        found[name] = file
    return found


def end(record_file: Path) -> None:
    durable.remove(record_file.with_suffix(HALTS.marker))
    durable.remove(record_file)


def resume(root: Path, conversation: str) -> None:
    end(HALTS.of(root, conversation).file)
