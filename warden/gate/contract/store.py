"""Contracts in the coordination directory: `contracts/<conversation>.json`.

Every tool call looks here, so the model is imported only for one that the contract has a say in.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rollback import durable
from warden.base.records import DamagedRecord, read_record
from warden.coordination import directory
from warden.coordination.state import StateRecord

if TYPE_CHECKING:
    from warden.gate.contract.model import Contract

KIND = "contracts"
VIEW_NAME = "active.json"

# An empty file lies beside an open contract, so that a lost record does not pass for none.
_OPEN_SUFFIX = ".open"


class Held:
    """A conversation's contract while it is locked. Change it in place, or put another here."""

    def __init__(self, contract: "Contract | None") -> None:
        self.contract = contract


def contract_of(root: Path, conversation: str) -> "Contract | None":
    """The conversation's latest contract, open or not. Raises DamagedRecord or NewerRecord."""
    record = StateRecord(root, KIND, conversation)
    fields = record.read()
    if not fields and _was_open(root, conversation):
        fields = record.read()  # it may have been opened meanwhile
        if not fields:
            raise DamagedRecord(record.file)
    return _contract(fields, record)


def may_be_open(root: Path, conversation: str) -> bool:
    """True also of a contract that has expired since it was stored, and of a damaged record."""
    try:
        fields = StateRecord(root, KIND, conversation).read()
    except DamagedRecord:
        return True
    return fields.get("status", "open") == "open" if fields else _was_open(root, conversation)


def discard(root: Path, conversation: str) -> None:
    """For a record that is damaged or lost."""
    file = StateRecord(root, KIND, conversation).file
    durable.remove(file.with_suffix(_OPEN_SUFFIX))
    durable.remove(file)


def _was_open(root: Path, conversation: str) -> bool:
    return os.access(directory.path_of(root, KIND, directory.escape(conversation) + _OPEN_SUFFIX), os.F_OK)


def all_contracts(root: Path) -> list["Contract"]:
    """Oldest first. A damaged record is left out: its own conversation is told of it."""
    from warden.gate.contract.model import Contract

    found = []
    for file in directory.listing(root, KIND):
        with contextlib.suppress(DamagedRecord, KeyError, TypeError, ValueError):
            if file.name.endswith(".json") and file.name != VIEW_NAME and (fields := read_record(Path(file))):
                found.append(Contract.of(fields))
    return sorted(found, key=lambda contract: contract.opened)


def open_contracts(root: Path) -> list["Contract"]:
    return [contract for contract in all_contracts(root) if contract.is_open]


@contextlib.contextmanager
def changing(root: Path, conversation: str) -> Iterator[Held]:
    """Durable when the block ends, and written only if it has changed."""
    record = StateRecord(root, KIND, conversation)
    with record.changing() as fields:
        held = Held(_contract(fields, record))
        yield held
        if held.contract:
            fields.update(held.contract.as_json())
    if held.contract and held.contract.is_open:
        directory.create(root, record.file.with_suffix(_OPEN_SUFFIX))
    elif held.contract:
        durable.remove(record.file.with_suffix(_OPEN_SUFFIX))


def new_contract(conversation: str, workstream: str, lifetime: float) -> "Contract":
    from warden.gate.contract.model import Contract, iso_time_in

    return Contract(
        f"wc-{os.urandom(6).hex()}", conversation, workstream, iso_time_in(0), iso_time_in(lifetime)
    )


def _contract(fields: dict[str, Any], record: StateRecord) -> "Contract | None":
    if not fields:
        return None
    from warden.gate.contract.model import Contract

    try:
        return Contract.of(fields)
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedRecord(record.file) from error
