"""What the subcommands of `warden contract` do: pin, hand-over and close."""

from pathlib import Path

from warden.analysis.ledger import Ledger
from warden.base.errors import UsageError, WardenError
from warden.gate.contract import handover, store, terms
from warden.gate.contract.model import Contract, Status
from warden.gate.contract.pins import Pin, Pins, Slot
from warden.gate.contract.replies import format_named
from warden.state.situation import Situation


def matching(root: Path, which: str) -> list[Contract]:
    if found := [each for each in store.all_contracts(root) if which in (each.id, each.conversation)]:
        return found
    raise WardenError(f"No contract has the id or the conversation {which!r}. `warden contract` lists them.")


def pins_named(tools: list[str], formats: list[str], ledger: Ledger) -> Pins:
    pins = []
    for name in tools:
        if (tool := ledger.named(name)) is None:
            raise UsageError(f"Nothing was pinned: {name!r} is not a tool that `warden ledger` lists.")
        pins.append(Pin(Slot.CHANNEL if tool.is_channel else Slot.TOOL, tool.id, f"pin {name}"))
    for name in formats:
        if (format := format_named(name)) is None:
            raise UsageError(f"Nothing was pinned: {name!r} is not a known format, such as pdf or docx.")
        pins.append(Pin(Slot.FORMAT, format, f"pin {name}"))
    if not pins:
        raise UsageError("Nothing was pinned. Give --tool, --format or --channel.")
    return Pins(tuple({each.value: each for each in pins}.values()))


def pin(situation: Situation, conversation: str | None, workstream: str, pins: Pins) -> Contract:
    lifetime = situation.policy.contract_seconds
    new = Contract.new(conversation or "", workstream, lifetime)
    new.conversation = conversation or f"task-{new.id}"
    with store.changing(situation.coordination_dir, new.conversation) as held:
        contract = held.contract = held.contract if held.contract and held.contract.is_open else new
        terms.amend(contract, pins, "", situation.ledger, "", lifetime)
    return contract


def hand_over(root: Path, which: str, conversation: str) -> Contract:
    source = min(_open(root, which), key=lambda contract: bool(contract.taken_from))
    # The new one first: a crash in between leaves both bound, not neither.
    with store.changing(root, conversation) as held:
        if held.contract and held.contract.is_open:
            raise WardenError(
                f"{conversation} has an open contract, so nothing was changed. "
                f"Run `warden contract close {held.contract.id}` first."
            )
        moved = held.contract = handover.copy_for(source, conversation, source.workstream)
        moved.taken_from = source.taken_from
    _end(root, source, Status.HANDED_OVER)
    return moved


def close(root: Path, which: str) -> list[Contract]:
    contracts = _open(root, which)
    for contract in contracts:
        _end(root, contract, Status.CLOSED)
    return contracts


def _open(root: Path, which: str) -> list[Contract]:
    found = matching(root, which)
    if still_open := [contract for contract in found if contract.is_open]:
        return still_open
    raise WardenError(f"The contract {found[0].id} is already {found[0].status}, so nothing was changed.")


def _end(root: Path, contract: Contract, status: Status) -> None:
    with store.changing(root, contract.conversation) as held:
        if held.contract and held.contract.id == contract.id:
            held.contract.status = status
            held.contract.substitutes.clear()
