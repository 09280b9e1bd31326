"""The prompts that agents have written, by which they are known when they come back. No text is kept."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from warden.base import clock
from warden.base.errors import WardenError
from warden.base.records import DamagedRecord, short_hash
from warden.coordination.state import SPEAKERS, StateRecord
from warden.model.event import Event, Moment, Speaker

MOST_KEPT = 500

_DAY = 86400
_FRESH_SECONDS = 600
# A person types "continue" too. Words as few as these are the agent's only where it wrote them, or for a day.
_FEW_WORDS = 3
_MOST_LABELS = 4


class Fingerprint(NamedTuple):
    """Of a text's lines, whatever their spacing."""

    first: str
    whole: str
    lines: int
    words: int

    @classmethod
    def of(cls, text: str) -> "Fingerprint":
        lines = _lines(text)
        return cls(_hash(lines[:1]), _hash(lines), len(lines), len(text.split()))


class Written(NamedTuple):
    text: Fingerprint
    conversation: str  # in which the agent wrote it
    channel: str
    time: float
    invocation: str
    is_job: bool  # and not a message, which arrives once and soon
    job: str = ""  # the harness's id for it
    contract: str = ""  # the id of the one that was open
    terms: Sequence[dict[str, Any]] = ()  # the owner's pins for this job, which bind each run
    also: Sequence[str] = ()  # as in a contract: the kinds of other deliveries that the owner asked for
    turn: str = ""  # in which it was written, or removed
    is_removed: bool = False  # it is kept for a day, for a job that takes its place

    @property
    def is_fresh(self) -> bool:
        return clock.now() - self.time < _FRESH_SECONDS

    def pinned_as(self, other: "Written") -> "Written":
        channel = self.channel or other.channel  # where `UNPIN` is heard
        return self._replace(terms=other.terms, also=other.also, contract=other.contract, channel=channel)

    @property
    def is_recent(self) -> bool:
        return clock.now() - self.time < _DAY


def record_in(root: Path) -> StateRecord:
    return StateRecord(root, SPEAKERS, "written")


def all_written(root: Path) -> list[Written]:
    """Oldest first. Raises DamagedRecord."""
    return _decoded(record_in(root).read(), root)


@contextlib.contextmanager
def changing(root: Path) -> Iterator[list[Written]]:
    with record_in(root).changing() as fields:
        entries = _decoded(fields, root)
        yield entries
        kept = [each for each in entries if (each.is_job and not each.is_removed) or each.is_recent]
        # Messages give way first, and jobs with a pin last.
        surplus = sorted(kept, key=lambda each: (bool(each.terms), each.is_job, each.time))[:-MOST_KEPT]
        fields.clear()
        if kept:
            fields["prompts"] = [_encoded(each) for each in kept if each not in surplus]


def authored(event: Event, root: Path) -> Event:
    """A harness submits an agent's prompt just as it does the owner's. This tells the two apart."""
    if not (event.moment is Moment.PROMPT and event.speaker is Speaker.OWNER):
        return event
    if event.sender and event.chat:  # a chat service vouches for its sender
        return event
    try:
        entries = all_written(root)
    except (OSError, WardenError):
        return event  # the gate reports it
    found, rest = _split(event, entries)
    if not found:
        return event
    if any(map(str.isalnum, rest)):  # the harness has joined it to something that the owner typed
        return event._replace(prompt=rest)
    return event._replace(speaker=Speaker.SCHEDULE if found[0].is_job else Speaker.SUBAGENT, recognised=True)


def earlier_conversations(event: Event, root: Path) -> set[str]:
    """Those of this chat whose limits may still bind a job. The owner can end these only from here."""
    jobs = (each for each in all_written(root) if each.is_job and each.channel == event.channel)
    return {each.conversation for each in jobs} - {event.conversation_key}


def origin_of(event: Event, entries: list[Written]) -> Written | None:
    """The entry that this prompt came from. A job's own conversation has the job's id in its name."""
    by_id = [each for each in reversed(entries) if each.job and each.job in event.conversation]
    return next(iter(by_id or _split(event, entries)[0]), None)


def _split(event: Event, entries: list[Written]) -> tuple[list[Written], str]:
    """Those that the prompt holds as whole lines, the newest first, and the rest of the prompt."""
    by_first: dict[str, list[Written]] = {}
    for each in (each for each in reversed(entries) if not each.is_removed):
        is_lasting = each.text.words > _FEW_WORDS or each.conversation == event.conversation_key
        if each.is_recent or (each.is_job and (is_lasting or event.speaker is not Speaker.OWNER)):
            by_first.setdefault(each.text.first, []).append(each)
    if not by_first:
        return [], event.prompt or ""
    given = (event.prompt or "").splitlines()
    numbers, lines = [number for number, line in enumerate(given) if line.strip()], _lines(event.prompt or "")
    found, taken = [], set[int]()
    for at, line in enumerate(lines):
        for first in _without_labels(line):
            for each in by_first.get(_hash([first]), ()):
                if _hash([first, *lines[at + 1 : at + each.text.lines]]) == each.text.whole:
                    found.append(each)
                    taken.update(numbers[at : at + each.text.lines])
    return found, "\n".join(line for number, line in enumerate(given) if number not in taken)


def _without_labels(line: str) -> Iterator[str]:
    """A harness may put the time or the job's name first, in square brackets."""
    yield line
    for _ in range(_MOST_LABELS):
        if not (line := line.partition("] ")[2]):
            return
        yield line


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def _hash(lines: list[str]) -> str:
    return short_hash("\n".join(lines))


def _encoded(written: Written) -> dict[str, Any]:
    return written._asdict() | {
        "text": written.text._asdict(),
        "terms": list(written.terms),
        "also": list(written.also),
    }


def _decoded(fields: dict[str, Any], root: Path) -> list[Written]:
    try:
        return [Written(**each | {"text": Fingerprint(**each["text"])}) for each in fields.get("prompts", ())]
    except (KeyError, TypeError) as error:
        raise DamagedRecord(record_in(root).file) from error
