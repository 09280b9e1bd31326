"""Plays one conversation, and notes for each turn what warden would have said."""

import dataclasses
import functools
import json
import math
import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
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
class Turn:
    """Each thing has the number of its step, so that what a copy of the turn repeats can be left out."""

    key: int  # the same in each transcript that has a copy of the turn
    steps: int = 0
    prompts: list[float] = dataclasses.field(default_factory=list)
    calls: list[float] = dataclasses.field(default_factory=list)
    failures: list[float] = dataclasses.field(default_factory=list)
    objections: list[tuple[float, Json]] = dataclasses.field(default_factory=list)
    heading: Json = dataclasses.field(default_factory=dict)  # only if there is an objection


@dataclasses.dataclass
class Played:
    turns: list[Turn] = dataclasses.field(default_factory=list)
    skipped_lines: int = 0
    skipped_calls: int = 0
    unread: dict[Path, str] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class _Prompt:
    text: str
    time: float

    def as_json(self) -> Json:
        return {"time": timestamp(self.time), "prompt": redact(self.text, LONGEST_TEXT)}


class Player:
    """What the gates store goes below `folder`."""

    def __init__(self, situation: Situation, since: float, folder: Path) -> None:
        self._situation, self._since, self._folder = situation, since, folder
        self._judge_for = functools.lru_cache(8)(lambda home: Judge(situation, home, self._scratch))
        self._played = Played()

    @property
    def _scratch(self) -> Path:
        return self._folder / str(os.getpid())

    def play(self, conversation: Conversation, on_progress: Callable[[int], None]) -> Played:
        """`on_progress` is given the size of each line."""

        def on_line(size: int, is_sound: bool) -> None:
            self._played.skipped_lines += not is_sound
            on_progress(size)

        self._played = Played()
        try:
            self._play(conversation, on_line)
        except OSError as error:
            self._played.unread[Path(error.filename or conversation.main.file)] = error.strerror or str(error)
        durable.remove_tree(self._scratch)
        return self._played

    def _play(self, conversation: Conversation, on_line: Callable[[int, bool], None]) -> None:
        main, began_in, judge = conversation.main, "", None
        prompt = _Prompt("", main.began)
        turn = Turn(hash((main.began, main.conversation, *main.agent.values())))
        self._played.turns.append(turn)
        # By gate: the last prompts at which it had something to say.
        causes: dict[str, deque[_Prompt]] = defaultdict(lambda: deque(maxlen=_MOST_CAUSES))
        denied: set[str | None] = set()
        for past in conversation.calls(on_line):
            if not (event := self._event(past, conversation, began_in)):
                continue
            if event.moment is Moment.AFTER_TOOL and event.tool and event.tool.id in denied:
                denied.remove(event.tool.id)  # it would not have run
                continue
            if not judge or (event.folder and not began_in):
                began_in = event.folder
                judge = self._judge_for(home_around(began_in, self._situation.paths.home))
                context = judge.context_in(began_in, event.harness)
            with clock.set_to(past.time), durable.scratch():
                event = authored(event, context.coordination_dir)
                opinions = judge.opinions(event, context, began_in)
            is_typed = event.moment is Moment.PROMPT and event.speaker is Speaker.OWNER
            if is_typed:
                prompt = _Prompt(event.prompt or "", past.time)
                turn = Turn(hash((event.turn or past.time, event.prompt)))
                self._played.turns.append(turn)
            turn.steps += not event.agent_id
            # A sub-agent's file is never copied, and what came before `since` never counts.
            step = 0 if past.time < self._since else math.inf if event.agent_id else turn.steps
            if is_typed:
                turn.prompts.append(step)
            elif event.moment is Moment.BEFORE_TOOL:
                turn.calls.append(step)
            for opinion in opinions:
                if is_typed and (opinion.verdict.notice or opinion.verdict.context):
                    causes[opinion.by].append(prompt)
                if event.moment is Moment.BEFORE_TOOL and opinion.verdict.decision is Decision.DENY:
                    denied.add(event.tool and event.tool.id)
                if _has_failed(opinion):
                    turn.failures.append(step)
                said = _objections(opinion, event, past.time, prompt, causes[opinion.by]) if step else ()
                turn.objections += [(step, each) for each in said]
            if turn.objections and not turn.heading:
                turn.heading = {"folder": began_in, **prompt.as_json()}

    def _event(self, past: Past, conversation: Conversation, began_in: str) -> Event | None:
        try:
            event = harnesses.dialect(conversation.main.reader.harness).parse(past.moment, past.payload)
        except InvalidPayload:  # the harness refuses such a call itself
            self._played.skipped_calls += past.moment is Moment.BEFORE_TOOL
            return None
        id = os.urandom(8).hex()
        return event._replace(
            conversation=conversation.main.conversation,
            own_folder=began_in if event.own_folder == "" else event.own_folder,
            tool=event.tool and event.tool._replace(failed=event.tool.failed or past.failed),
            id=id,
            invocation=id,
        )


def _has_failed(opinion: Opinion) -> bool:
    signs = ("warden is broken", f"{opinion.by} failed")
    return any(note.startswith(signs) for note in opinion.verdict.observed)


def _objections(
    opinion: Opinion, event: Event, time: float, prompt: _Prompt, causes: deque[_Prompt]
) -> Iterator[Json]:
    verdict = opinion.verdict
    said = [found.groups() for found in map(_OBSERVED.match, verdict.observed) if found]
    if verdict.decision is not Decision.ABSTAIN:
        said.append((verdict.gate, verdict.decision.value, verdict.reason))
    for gate, decision, reason in said:
        subject, cause = _subject(event), _cause_of(reason, causes) or prompt
        yield {
            "time": timestamp(time),
            "moment": event.moment.value,
            "agent": event.agent_id,
            "tool": event.tool and event.tool.name,
            "subject": redact(subject, LONGEST_TEXT),
            "decision": decision,
            "gate": gate,
            "rule": opinion.rule or None,
            "reason": redact(reason, LONGEST_TEXT, f"{subject[:LONGEST_TEXT]}\n{cause.text}"),
            "cause": None if cause is prompt else cause.as_json(),
        }


def _cause_of(reason: str, causes: deque[_Prompt]) -> _Prompt | None:
    """A gate quotes the words that bind it. Its later remarks may be only reminders."""
    words = quoted[1].rstrip("…") if (quoted := _QUOTED.search(reason)) else ""
    having = (each for each in reversed(causes) if words in " ".join(each.text.split()))
    return next(having, causes[-1] if causes else None)


def _subject(event: Event) -> str:
    if not (call := event.tool):
        return event.reply or event.prompt or ""
    paths = " ".join([*call.reads, *(write.path for write in call.writes)])
    return call.command or paths or json.dumps(call.arguments, ensure_ascii=False)
