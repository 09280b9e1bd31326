"""Contracts in the coordination directory: `contracts/<conversation>.json`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rollback import durable
from warden.base.records import DamagedRecord, read_record
from warden.coordination import directory
from warden.coordination.state import RecordKind

if TYPE_CHECKING:
    from warden.gate.contract.model import Contract

CONTRACTS = RecordKind("contracts", marker=".open")
VIEW_NAME = "active.json"


class Held:
    """A conversation's contract while it is locked. Change it in place, or put another here."""

    def __init__(self, contract: "Contract | None") -> None:
        self.contract = contract


def contract_of(root: Path, conversation: str) -> "Contract | None":
    """The conversation's latest contract, open or not. Raises DamagedRecord or NewerRecord."""
    record = CONTRACTS.of(root, conversation)
    fields = record.read()
    if not fields and record.is_marked:
        fields = record.read()  # it may have been opened meanwhile
        if not fields:
            raise DamagedRecord(record.file)
    return _contract(fields, record.file) if fields else None


def may_be_open(root: Path, conversation: str) -> bool:
    """True also of a contract that has expired since it was stored, and of a damaged record."""
    record = CONTRACTS.of(root, conversation)
    try:
        fields = record.read()
    except DamagedRecord:
        return True
    return fields.get("status", "open") == "open" if fields else record.is_marked


def discard(root: Path, conversation: str) -> None:
    """For a record that is damaged or lost."""
    record = CONTRACTS.of(root, conversation)
    record.mark(False)
    durable.remove(record.file)


def all_contracts(root: Path) -> list["Contract"]:
    """Oldest first. A damaged record is left out: its own conversation is told of it."""
    found = []
    for file in directory.listing(root, CONTRACTS.folder):
        with contextlib.suppress(DamagedRecord):
            if file.name.endswith(".json") and file.name != VIEW_NAME and (fields := read_record(Path(file))):
                found.append(_contract(fields, Path(file)))
    return sorted(found, key=lambda contract: contract.opened)


def open_contracts(root: Path) -> list["Contract"]:
    return [contract for contract in all_contracts(root) if contract.is_open]


@contextlib.contextmanager
def changing(root: Path, conversation: str) -> Iterator[Held]:
    """Durable when the block ends, and written only if it has changed."""
    record = CONTRACTS.of(root, conversation)
    with record.changing() as fields:
        held = Held(_contract(fields, record.file) if fields else None)
        yield held
        if held.contract:
            fields.update(held.contract.as_json())
    if held.contract:
        record.mark(held.contract.is_open)


def _contract(fields: dict[str, Any], file: Path) -> "Contract":
    from warden.gate.contract.model import Contract  # dataclasses, which most tool calls do not need

    try:
        return Contract.of(fields)
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedRecord(file) from error
