"""One alert: what it says, and how it is stored."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from warden.base.records import DamagedRecord, NewerRecord, read_record, write_record

LONGEST_TEXT = 4000


class Kind(StrEnum):
    UNWIRED = "unwired"  # wrong, and warden was told not to mend it, or may not
    CHANGED = "changed"  # sealed records, which the owner may accept or revert
    HEALED = "healed"
    CANNOT_HEAL = "cannot-heal"
    FOUGHT_OVER = "fought-over"
    SUPERVISOR_DOWN = "supervisor-down"
    NOTICE = "notice"


class Alert(NamedTuple):
    id: str
    kind: Kind
    order: str
    cause: str
    message: str
    remedy: str
    time: str
    last_time: str
    count: int = 1  # type: ignore[assignment]  # hides a tuple's method
    open: bool = False
    later_messages: Sequence[str] = []  # what repeats said that the first did not
    told: bool = False  # shown in an agent's conversation

    @property
    def text(self) -> str:
        sentences = [self.message, *self.later_messages]
        if self.kind is Kind.FOUGHT_OVER:
            sentences.append(f"Something keeps undoing this: warden has healed it {self.count} times")
        elif self.count > 1:
            sentences.append(f"This happened {self.count} times")
        sentences.append(self.remedy)
        return " ".join(s if s.endswith((".", "!", "?")) else f"{s}." for s in sentences if s)

    @property
    def last_timestamp(self) -> float:
        return datetime.fromisoformat(self.last_time).timestamp()

    def as_json(self) -> dict[str, Any]:
        return {**self._asdict(), "kind": self.kind.value, "text": self.text}


def harmless(text: str) -> str:
    """One bounded line that cannot steer a terminal or add a mail header."""
    line = "".join(
        c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text[: LONGEST_TEXT + 1]
    )
    return line if len(line) <= LONGEST_TEXT else line[: LONGEST_TEXT - 3] + "..."


def save(path: Path, alert: Alert) -> None:
    fields = alert._asdict()
    del fields["open"]  # The file's folder says that, so that closing an alert is one rename.
    write_record(path, fields)


def load(path: Path, *, is_open: bool = False) -> Alert | None:
    """The alert in a file, or None if the file is gone or cannot be understood."""
    try:
        fields = read_record(path)
        if fields is None:
            return None
        alert = Alert(**{**fields, "kind": Kind(fields["kind"]), "open": is_open})
        texts = [alert.id, alert.order, alert.cause, alert.message, alert.remedy, alert.time]
        sound = isinstance(alert.later_messages, list) and all(
            isinstance(text, str) for text in [*texts, *alert.later_messages]
        )
        return alert if sound and alert.count > 0 and alert.last_timestamp > 0 else None
    except (DamagedRecord, NewerRecord, OSError, KeyError, TypeError, ValueError):
        return None
