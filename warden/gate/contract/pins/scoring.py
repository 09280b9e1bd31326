"""How well the extractor does on labelled prompts: one JSON object a line, with `text` and its pins."""

import json
from pathlib import Path
from typing import NamedTuple

from standing_orders.files import read_bytes
from warden.analysis.ledger import Ledger
from warden.base.errors import UsageError
from warden.gate.contract.pins.extraction import extract_pins
from warden.gate.contract.pins.model import Slot

Values = dict[str, str | None]


class Miss(NamedTuple):
    line: int
    text: str
    expected: Values
    found: Values


class Score(NamedTuple):
    pinned: int  # rows that are labelled with a pin
    right: int  # of those, the rows on which tool, format and channel all agree
    unpinned: int
    false_pins: int  # of the unpinned rows, those on which anything was pinned
    misses: list[Miss]

    @property
    def recall(self) -> float | None:
        return self.right / self.pinned if self.pinned else None

    @property
    def false_pin_rate(self) -> float | None:
        return self.false_pins / self.unpinned if self.unpinned else None


def score_corpus(file: Path, ledger: Ledger) -> Score:
    rows = _read_rows(file)
    found = (Miss(line, text, expected, extract_pins(text, ledger).values()) for line, text, expected in rows)
    misses = [each for each in found if each.found != each.expected]
    pinned = sum(any(expected.values()) for _, _, expected in rows)
    false_pins = sum(not any(miss.expected.values()) for miss in misses)
    return Score(pinned, pinned - (len(misses) - false_pins), len(rows) - pinned, false_pins, misses)


def _read_rows(file: Path) -> list[tuple[int, str, Values]]:
    try:
        if (data := read_bytes(file)) is None:
            raise UsageError(f"{file} does not exist. Name a file of labelled prompts.")
        lines = data.decode("utf-8-sig").split("\n")
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8. Save it again in that encoding.") from None
    rows = [_row(file, number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise UsageError(f"{file} holds no prompts, so there is nothing to score.")
    return rows


def _row(file: Path, number: int, line: str) -> tuple[int, str, Values]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if isinstance(row, dict) and isinstance(row.get("text"), str):
        expected = {slot.value: row.get(slot) for slot in Slot}
        if all(value is None or (isinstance(value, str) and value) for value in expected.values()):
            return number, row["text"], expected
    example = '{"text": "email me a PDF", "tool": null, "format": "pdf", "channel": "gmail"}'
    raise UsageError(f"{file}, line {number}, is not a labelled prompt. Write each line like this: {example}")
