"""Plays conversations, and gives each turn that would have been interrupted."""

import dataclasses
import functools
import json
import os
import re
import tempfile
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

from rollback import durable
from warden import harnesses
from warden.base import clock
from warden.coordination.entries import LONGEST_TEXT, timestamp
from warden.coordination.redaction import redact
from warden.gate.speakers.written import authored
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.history import Past
from warden.health.replay.finding import Conversation
from warden.health.replay.judging import Judge, Opinion, home_around
from warden.model.event import Event, Moment, Speaker
from warden.model.verdict import Decision
from warden.state.situation import Situation

Json = dict[str, Any]

_OBSERVED = re.compile(r"([\w-]+) (would (?:deny|ask)): (.*)", re.DOTALL)
_QUOTED = re.compile(r'"([^"]+)"')
_MOST_CAUSES = 32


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


@dataclasses.dataclass
class _Turn:
    prompt: str = ""
    time: float = 0
    key: int = 0  # the same in each transcript that has a copy of the turn
    steps: int = 0
    # By gate, rule and decision. Only the first is told, since the real agent never heard it and went on.
    objections: dict[tuple[str, str, str], Json] = dataclasses.field(default_factory=dict)


class Replay:
    def __init__(self, situation: Situation, since: float, on_progress: Callable[[int], None]) -> None:
        self.totals, self.unread = Totals(), dict[Path, str]()
        self._situation, self._since, self._on_progress = situation, since, on_progress
        # A resumed conversation begins with a copy of the old one. That is played, but counted only once.
        self._steps_played: dict[int, int] = {}
        self._told: set[int] = set()

    def turns(self, conversations: Iterable[Conversation]) -> Generator[Json, None, None]:
        with tempfile.TemporaryDirectory(prefix="warden-replay-") as folder:
            scratch = Path(folder, "coord")
            judge_for = functools.lru_cache(8)(lambda home: Judge(self._situation, home, scratch))
            for conversation in conversations:
                before = self.totals.prompts + self.totals.calls
                try:
                    yield from self._play(conversation, judge_for)
                except OSError as error:
                    self.unread[Path(error.filename or conversation.main.file)] = error.strerror or str(error)
                self.totals.conversations += self.totals.prompts + self.totals.calls > before
                durable.remove_tree(scratch)

    def _on_line(self, size: int, is_sound: bool) -> None:
        self.totals.skipped_lines += not is_sound
        self._on_progress(size)

    def _play(self, conversation: Conversation, judge_for: Callable[[Path], Judge]) -> Iterator[Json]:
        main, began_in, judge = conversation.main, "", None
        turn = _Turn(time=main.began, key=hash((main.began, main.conversation, *main.agent.values())))
        # By gate: the last prompts at which it had something to say.
        causes: dict[str, deque[_Turn]] = defaultdict(lambda: deque(maxlen=_MOST_CAUSES))
        denied: set[str | None] = set()
        for past in conversation.calls(self._on_line):
            if not (event := self._event(past, conversation, began_in)):
                continue
            if event.moment is Moment.AFTER_TOOL and event.tool and event.tool.id in denied:
                denied.remove(event.tool.id)  # it would not have run
                continue
            if not judge or (event.folder and not began_in):
                began_in = event.folder
                judge = judge_for(home_around(began_in, self._situation.paths.home))
                context = judge.context_in(began_in, event.harness)
            with clock.set_to(past.time), durable.scratch():
                event = authored(event, context.coordination_dir)
                opinions = judge.opinions(event, context, began_in)
            is_typed = event.moment is Moment.PROMPT and event.speaker is Speaker.OWNER
            if is_typed:
                yield from self._finish(turn, conversation, began_in)
                turn = _Turn(event.prompt or "", past.time, hash((event.turn or past.time, event.prompt)))
            turn.steps += not event.agent_id
            is_new = turn.steps > self._steps_played.get(turn.key, 0) or bool(event.agent_id)
            counts = is_new and past.time >= self._since
            self.totals.prompts += counts and is_typed
            self.totals.calls += counts and event.moment is Moment.BEFORE_TOOL
            for opinion in opinions:
                if is_typed and (opinion.verdict.notice or opinion.verdict.context):
                    causes[opinion.by].append(turn)
                if event.moment is Moment.BEFORE_TOOL and opinion.verdict.decision is Decision.DENY:
                    denied.add(event.tool and event.tool.id)
                if counts:
                    self._note(opinion, event, past.time, turn, causes[opinion.by])
        yield from self._finish(turn, conversation, began_in)

    def _event(self, past: Past, conversation: Conversation, began_in: str) -> Event | None:
        try:
            event = harnesses.dialect(conversation.main.reader.harness).parse(past.moment, past.payload)
        except InvalidPayload:  # the harness refuses such a call itself
            self.totals.skipped_calls += past.moment is Moment.BEFORE_TOOL
            return None
        id = os.urandom(8).hex()
        return event._replace(
            conversation=conversation.main.conversation,
            own_folder=began_in if event.own_folder == "" else event.own_folder,
            tool=event.tool and event.tool._replace(failed=event.tool.failed or past.failed),
            id=id,
            invocation=id,
        )

    def _note(self, opinion: Opinion, event: Event, time: float, turn: _Turn, causes: deque[_Turn]) -> None:
        verdict = opinion.verdict
        said = [found.groups() for found in map(_OBSERVED.match, verdict.observed) if found]
        if verdict.decision is not Decision.ABSTAIN:
            said.append((verdict.gate, verdict.decision.value, verdict.reason))
        self.totals.failures += any(
            note.startswith(("warden is broken", f"{opinion.by} failed")) for note in verdict.observed
        )
        for gate, decision, reason in said:
            if (key := (gate, opinion.rule, decision)) not in turn.objections:
                subject, cause = _subject(event), _cause_of(reason, causes) or turn
                turn.objections[key] = {
                    "time": timestamp(time),
                    "moment": event.moment.value,
                    "agent": event.agent_id,
                    "tool": event.tool and event.tool.name,
                    "subject": redact(subject, LONGEST_TEXT),
                    "decision": decision,
                    "gate": gate,
                    "rule": opinion.rule or None,
                    "reason": redact(reason, LONGEST_TEXT, f"{subject[:LONGEST_TEXT]}\n{cause.prompt}"),
                    "cause": None if cause is turn else _prompt_of(cause),
                    "count": 0,
                }
            turn.objections[key]["count"] += 1

    def _finish(self, turn: _Turn, conversation: Conversation, folder: str) -> Iterator[Json]:
        self._steps_played[turn.key] = max(turn.steps, self._steps_played.get(turn.key, 0))
        if not turn.objections or turn.key in self._told:
            return
        self._told.add(turn.key)
        gates = {gate for gate, _, decision in turn.objections if not decision.startswith("would")}
        self.totals.by_gate.update(gates)
        self.totals.interrupted += bool(gates)
        self.totals.observed += not gates
        main = conversation.main
        yield {
            "transcript": str(main.file),
            "harness": main.reader.harness,
            "conversation": main.conversation,
            "folder": folder,
            **_prompt_of(turn),
            "interrupted": bool(gates),
            "objections": list(turn.objections.values()),
        }
        turn.objections.clear()


def _cause_of(reason: str, causes: deque[_Turn]) -> _Turn | None:
    """A gate quotes the words that bind it. Its later remarks may be only reminders."""
    words = quoted[1].rstrip("…") if (quoted := _QUOTED.search(reason)) else ""
    having = (turn for turn in reversed(causes) if words in " ".join(turn.prompt.split()))
    return next(having, causes[-1] if causes else None)


def _prompt_of(turn: _Turn) -> Json:
    return {"time": timestamp(turn.time), "prompt": redact(turn.prompt, LONGEST_TEXT)}


def _subject(event: Event) -> str:
    if not (call := event.tool):
        return event.reply or event.prompt or ""
    paths = " ".join([*call.reads, *(write.path for write in call.writes)])
    return call.command or paths or json.dumps(call.arguments, ensure_ascii=False)
