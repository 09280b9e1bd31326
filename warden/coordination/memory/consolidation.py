"""From unread log entries to items: extract, verify, commit.

A batch's confirmed items are saved in the same write that moves the cursor, and only then filed. So a crash
skips nothing, and a command that words things anew each time is never heard twice on one entry.
"""

import dataclasses
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warden.base.errors import WardenError
from warden.coordination.cursors import Cursor
from warden.coordination.entries import LONGEST_TEXT, timestamp
from warden.coordination.log import Entry
from warden.coordination.memory import items
from warden.coordination.memory.extraction import Proposal, Proposer, from_notes
from warden.coordination.memory.items import Item, Kind, Receipt
from warden.coordination.memory.receipts import Objection, Sources, is_citable, objection, receipt_for
from warden.coordination.notes import checked_name, checked_text
from warden.coordination.redaction import redact
from warden.coordination.runs import Run, RunLogs

READER = "memory"

_BATCH_ENTRIES = 100
_MOST_LEFT_OUT = 200


@dataclass
class Report:
    read: int = 0
    added: list[Item] = field(default_factory=list)
    left_out: list[dict[str, str]] = field(default_factory=list)


def consolidate(root: Path, proposer: Proposer | None) -> Report:
    cursor, report = Cursor(root, READER), Report()
    with cursor.held():
        _file_pending(root, cursor, report)
        runs = RunLogs(root).all()
        cursor.forget_all_but(runs)
        for workstream, batch in _batches(cursor, runs):
            proposals = [*from_notes(batch), *(proposer(workstream, batch) if proposer else ())]
            confirmed, left_out = _sorted_out(proposals, workstream, batch, Sources(root))
            cursor.kept["pending"] = [dataclasses.asdict(item) for item in confirmed]
            cursor.kept["left_out"] = [*cursor.kept.get("left_out", []), *left_out][-_MOST_LEFT_OUT:]
            cursor.save()
            _file_pending(root, cursor, report)
            report.read += len(batch)
            report.left_out += left_out
        cursor.kept["finished"] = timestamp()
        cursor.save()
    return report


def last_finished(root: Path) -> str:
    return str(Cursor(root, READER).kept.get("finished", ""))


def recently_left_out(root: Path) -> list[dict[str, str]]:
    return list(Cursor(root, READER).kept.get("left_out", []))


def _batches(cursor: Cursor, runs: list[Run]) -> Iterator[tuple[str, list[Entry]]]:
    """Of one workstream each, so that the command cannot carry words from one into another."""
    for workstream in sorted({run.workstream for run in runs}):
        own = (run for run in reversed(runs) if run.workstream == workstream)
        unread = (entry for run in own for entry in cursor.unread(run) if is_citable(entry))
        while batch := list(itertools.islice(unread, _BATCH_ENTRIES)):
            yield workstream, batch


def _sorted_out(
    proposals: list[Proposal], workstream: str, batch: list[Entry], sources: Sources
) -> tuple[list[Item], list[dict[str, str]]]:
    at_hand = {entry["id"]: entry for entry in batch}
    confirmed, left_out = [], []
    for proposal in proposals:
        result = _verified(proposal, workstream, at_hand, sources)
        if isinstance(result, Item):
            confirmed.append(result)
        else:
            shown = {
                key: redact(str(proposal.get(key, "")), 300) for key in ("kind", "claim", "quote", "entry")
            }
            left_out.append({**result._asdict(), "workstream": workstream, **shown})
    return confirmed, left_out


def _verified(
    proposal: Proposal, workstream: str, at_hand: dict[str, Entry], sources: Sources
) -> Item | Objection:
    kind, claim, quote, id = texts = [proposal.get(key, "") for key in ("kind", "claim", "quote", "entry")]
    if not all(isinstance(text, str) and 0 < len(text) <= 2 * LONGEST_TEXT for text in texts):
        return Objection("rejected", "it needs kind, claim, quote and entry, each a short text")
    if kind not in list(Kind):
        return Objection("rejected", f"its kind is not one of {', '.join(Kind)}")
    if proposal.get("workstream", workstream) != workstream:
        return Objection("rejected", f"it is for another workstream than {workstream}")
    try:
        claim, name = checked_text(claim), checked_name(str(proposal.get("name") or ""))
    except WardenError as error:
        return Objection("rejected", str(error))
    entry = at_hand.get(id) or sources.entry(Receipt(id, quote))
    if entry is None:
        return sources.absence(id)
    receipts, now = (receipt_for(entry, quote),), timestamp()
    return objection(quote, entry, workstream) or Item(
        items.id_for(kind, workstream, claim, receipts), kind, workstream, claim, now, receipts, name, now
    )


def _file_pending(root: Path, cursor: Cursor, report: Report) -> None:
    pending: list[dict[str, Any]] = cursor.kept.pop("pending", [])
    if not pending:
        return
    with items.locked(root):
        for fields in pending:
            fields["receipts"] = tuple(Receipt(**each) for each in fields["receipts"])
            item = Item(**fields)
            if not items.file_of(root, item).exists():
                items.save(root, item)
                report.added.append(item)
    cursor.save()
