"""Counts what was played, and gives each turn that would have been interrupted."""

import dataclasses
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from warden.health.replay.finding import Conversation
from warden.health.replay.playing import Json, Played, Turn


@dataclasses.dataclass
class Totals:
    conversations: int = 0
    prompts: int = 0
    calls: int = 0
    interrupted: int = 0  # turns
    observed: int = 0  # turns in which only a gate that observes objected
    by_gate: Counter[str] = dataclasses.field(default_factory=Counter)  # interrupted turns
    skipped_lines: int = 0
    skipped_calls: int = 0
    failures: int = 0  # of a gate, at a moment when that interrupts nothing


class Count:
    """A resumed conversation begins with a copy of the old one. That is played, but counted only once."""

    def __init__(self) -> None:
        self.totals, self.unread = Totals(), dict[Path, str]()
        self._steps_counted: dict[int, int] = {}
        self._told: set[int] = set()

    def add(self, conversation: Conversation, played: Played) -> Iterator[Json]:
        totals, main = self.totals, conversation.main
        before = totals.prompts + totals.calls
        totals.skipped_lines += played.skipped_lines
        totals.skipped_calls += played.skipped_calls
        self.unread |= played.unread
        for turn in played.turns:
            if (objections := self._new_in(turn)) and turn.key not in self._told:
                self._told.add(turn.key)
                gates = {each["gate"] for each in objections if not each["decision"].startswith("would")}
                totals.by_gate.update(gates)
                totals.interrupted += bool(gates)
                totals.observed += not gates
                yield {
                    "transcript": str(main.file),
                    "harness": main.reader.harness,
                    "conversation": main.conversation,
                    **turn.heading,
                    "interrupted": bool(gates),
                    "objections": objections,
                }
        totals.conversations += totals.prompts + totals.calls > before

    def _new_in(self, turn: Turn) -> list[Json]:
        """The first objection of each kind, since the real agent never heard it and went on."""
        counted = self._steps_counted.get(turn.key, 0)
        self._steps_counted[turn.key] = max(turn.steps, counted)
        self.totals.prompts += sum(step > counted for step in turn.prompts)
        self.totals.calls += sum(step > counted for step in turn.calls)
        self.totals.failures += sum(step > counted for step in turn.failures)
        first: dict[tuple[str, ...], Json] = {}
        for each in (each for step, each in turn.objections if step > counted):
            told = first.setdefault((each["gate"], each["rule"], each["decision"]), each | {"count": 0})
            told["count"] += 1
        return list(first.values())
