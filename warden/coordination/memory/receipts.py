"""Checks in code that a quote stands in the entry that it cites."""

import contextlib
import functools
from pathlib import Path
from typing import NamedTuple

from warden.base.errors import WardenError
from warden.base.records import read_record
from warden.coordination import directory
from warden.coordination.entries import TEXT_NOT_KEPT, text_of
from warden.coordination.log import Entry, Log, is_entry
from warden.coordination.memory import items
from warden.coordination.memory.items import Receipt
from warden.coordination.runs import RunLogs
from warden.model.event import Speaker

CITED = "cited"

_FEWEST_CHARACTERS = 10


class Objection(NamedTuple):
    outcome: str  # ambiguous or rejected
    reason: str


def is_citable(entry: Entry) -> bool:
    """A tool call is not: `warden memory add --quote ...` would be its own receipt."""
    return entry["type"] != "verdict" and bool(text_of(entry))


def objection(quote: str, entry: Entry, workstream: str) -> Objection | None:
    text, id = text_of(entry), entry["id"]
    if entry["workstream"] != workstream:
        return Objection("rejected", f"entry {id} belongs to another workstream than {workstream}")
    if not entry.get("text_kept", True):
        return Objection("rejected", f"entry {id} cannot be quoted: its {TEXT_NOT_KEPT}")
    if not is_citable(entry):
        return Objection("rejected", f"entry {id} is not something that was said or noted")
    if not quote.strip() or _loosely(quote) not in _loosely(text):
        return Objection("rejected", f"the quote does not stand in entry {id}")
    if quote not in text:
        return Objection("ambiguous", f"the quote differs from entry {id} in case or spacing")
    if len(quote.strip()) < _FEWEST_CHARACTERS and ("moment" in entry or quote.strip() != text):
        return Objection("ambiguous", "the quote is too short to support a claim")
    if entry.get("speaker", Speaker.OWNER) != Speaker.OWNER:
        return Objection("ambiguous", f"entry {id} is a prompt from a {entry['speaker']}, not from the owner")
    return None


class Sources:
    """Finds cited entries: in their logs, or among those that were kept when their logs were pruned."""

    def __init__(self, root: Path) -> None:
        self._root, self._logs = root, RunLogs(root)

    def entry(self, receipt: Receipt) -> Entry | None:
        for file in self._files(receipt.run):
            with contextlib.suppress(OSError), Log(file) as log:
                hinted = log.entry_at(receipt.at)
                if found := hinted if hinted and hinted["id"] == receipt.entry else log.find(receipt.entry):
                    return found
        with contextlib.suppress(WardenError, OSError):
            kept = read_record(cited_file(self._root, receipt.entry))
            if kept and is_entry(kept) and kept["id"] == receipt.entry:
                return kept
        return None

    def absence(self, id: str) -> Objection:
        if id in self._item_ids:
            return Objection("rejected", f"{id} is a memory, and only a log entry can be a source")
        return Objection("rejected", f"there is no log entry {id}")

    @functools.cached_property
    def _item_ids(self) -> set[str]:
        return {file.stem for file in items.files(self._root)}

    def _files(self, run: str) -> list[Path]:
        if not run:
            return [each.file for each in self._logs.all()]
        with contextlib.suppress(WardenError):
            if file := self._logs.find(run):
                return [file]
        return []


def receipt_for(entry: Entry, quote: str) -> Receipt:
    return Receipt(entry["id"], quote, entry["run"], entry["at"])


def cited_file(root: Path, entry: str) -> Path:
    return directory.inside(root, CITED, f"{directory.escape(entry)}.json")


def _loosely(text: str) -> str:
    return " ".join(text.casefold().split())
