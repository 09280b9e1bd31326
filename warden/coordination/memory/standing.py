"""How each item stands now. It is worked out from the logs every time: no file can vouch for itself."""

import dataclasses
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from warden.coordination.log import Entry
from warden.coordination.memory import items
from warden.coordination.memory.items import Item, Receipt
from warden.coordination.memory.receipts import Sources, objection
from warden.coordination.runs import seconds_of


@dataclass(frozen=True)
class Standing:
    item: Item
    support: tuple[tuple[Receipt, Entry], ...]  # the receipts that hold
    doubts: tuple[str, ...]  # why the others do not
    stale: bool
    superseded_by: str = ""

    @property
    def status(self) -> str:
        if self.item.retired:
            return "retired"
        if self.superseded_by:
            return "superseded"
        return "unverified" if not self.support else "stale" if self.stale else "verified"

    @property
    def current(self) -> bool:
        return not (self.item.retired or self.superseded_by)

    @property
    def caution(self) -> str:
        return {
            "retired": f"Retired on {self.item.retired[:10]}.",
            "superseded": f"Superseded by {self.superseded_by}.",
            "unverified": f"Ask about this, and do not act on it: {'; '.join(self.doubts).rstrip('.')}.",
            "stale": f"Last verified on {self.item.verified[:10]}. Check that it still holds.",
        }.get(self.status, "")

    def as_json(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self.item)
        valid = {receipt for receipt, _ in self.support}
        receipts = [dataclasses.asdict(each) | {"valid": each in valid} for each in self.item.receipts]
        del fields["problem"]
        return fields | {
            "receipts": receipts,
            "status": self.status,
            "doubts": self.doubts,
            "superseded_by": self.superseded_by,
        }


def standings(root: Path, stale_seconds: float, workstream: str | None = None) -> list[Standing]:
    """By workstream and kind, and then oldest first."""
    sources = Sources(root)
    wanted = (item for item in items.load_all(root) if workstream in (None, item.workstream))
    found = [_standing(item, sources, stale_seconds) for item in wanted]
    found.sort(key=lambda each: (each.item.workstream, each.item.kind, _recency(each)))
    # To retire a decision does not bring back the one before it. Nor does a claim without a receipt end one.
    newest = {_topic(each.item): each for each in found if each.support}

    def with_successor(each: Standing) -> Standing:
        last = newest.get(_topic(each.item), each)
        return (
            dataclasses.replace(each, superseded_by=last.item.id) if _recency(last) > _recency(each) else each
        )

    return [with_successor(each) for each in found]


def _standing(item: Item, sources: Sources, stale_seconds: float) -> Standing:
    support, doubts = [], []
    for receipt in item.receipts:
        entry = sources.entry(receipt)
        wrong = objection(receipt.quote, entry, item.workstream) if entry else sources.absence(receipt.entry)
        if wrong:
            doubts.append(wrong.reason)
        elif entry:
            support.append((receipt, entry))
    if not item.receipts:
        doubts.append(item.problem or "it has no receipt")
    stale = time.time() - _seconds(item.verified) > stale_seconds
    return Standing(item, tuple(support), tuple(doubts), stale)


def _topic(item: Item) -> tuple[str, str, str]:
    return item.workstream, item.kind, item.name or item.id


def _recency(standing: Standing) -> tuple[float, str, str]:
    """When it was said counts, not when it was filed."""
    item = standing.item
    said = max((seconds_of(entry) for _, entry in standing.support), default=_seconds(item.created))
    return said, item.created, item.id


def _seconds(iso: str) -> float:
    try:
        return datetime.fromisoformat(iso).timestamp()
    except ValueError:
        return 0.0
