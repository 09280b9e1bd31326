"""Adding, verifying and retiring items by hand."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from warden.base.errors import WardenError
from warden.coordination.entries import timestamp
from warden.coordination.memory import items
from warden.coordination.memory.items import Item, Receipt
from warden.coordination.memory.receipts import Sources, objection, receipt_for
from warden.coordination.memory.standing import standings
from warden.coordination.notes import checked_name, checked_text


def add(root: Path, kind: str, claim: str, workstream: str, citations: Sequence[Receipt], name: str) -> Item:
    """A receipt that does not hold is refused. A claim with none is stored, and is shown as unverified."""
    claim, name, sources, now = checked_text(claim), checked_name(name), Sources(root), timestamp()
    with items.locked(root):
        receipts = tuple(_confirmed(citation, workstream, sources) for citation in citations)
        id = items.id_for(kind, workstream, claim, receipts)
        item = Item(id, kind, workstream, claim, now, receipts, name, verified=now if receipts else "")
        items.save(root, item)
    return item


def verify(root: Path, id: str | None) -> None:
    """Stamp this item, or every current one, as verified now if a receipt of it holds."""
    with items.locked(root):
        for each in standings(root, 0):
            if each.support and (each.item.id == id if id else each.current):
                items.save(root, dataclasses.replace(each.item, verified=timestamp()))


def retire(root: Path, id: str) -> None:
    """The file stays, or a consolidation could bring the item back."""
    with items.locked(root):
        item = items.load(root, id)
        items.save(root, dataclasses.replace(item, retired=item.retired or timestamp()))


def _confirmed(citation: Receipt, workstream: str, sources: Sources) -> Receipt:
    entry = sources.entry(citation)
    wrong = objection(citation.quote, entry, workstream) if entry else sources.absence(citation.entry)
    if entry and not wrong:
        return receipt_for(entry, citation.quote)
    assert wrong
    raise WardenError(f"Nothing was added: {wrong.reason}. `warden log --json` shows entries and their ids.")
