"""What all who act in the soak share: the home, the weather, the signal to stop, and the tally."""

import json
import os
import random
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.soak.weather import Weather
from standing_orders import ParseError
from warden import harnesses
from warden.demo.sandbox import Sandbox
from warden.harnesses.base_replay import answer_in
from warden.harnesses.base_wiring import WiredFile
from warden.model.event import Moment
from warden.model.verdict import Decision

NEVER_SECONDS = 30.0  # no load excuses a wait as long as this
_DEADLINE_SECONDS = 5.0  # warden's shortest, that of the guards
_TURNS_AFTER_THE_END = 10

Spell = tuple[float, str]  # how long something was wrong in fair weather, and what that was


@dataclass
class Tally:
    done: list[str] = field(default_factory=list)
    let_through: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    timed_out: list[str] = field(default_factory=list)  # refused, too, but for want of CPU
    lost: list[str] = field(default_factory=list)
    never: list[str] = field(default_factory=list)
    unwired: list[Spell] = field(default_factory=list)
    unreported: list[Spell] = field(default_factory=list)

    def summary(self) -> str:
        return ", ".join(f"{count} {what}" for what, count in sorted(Counter(self.done).items()))


@dataclass
class Answer:
    decision: Decision
    text: str
    is_late: bool


@dataclass
class Stage:
    box: Sandbox
    weather: Weather
    commands: dict[str, list[str]]  # what each harness runs before a tool call
    stop: threading.Event = field(default_factory=threading.Event)
    tally: Tally = field(default_factory=Tally)
    owed: set[str] = field(default_factory=set)  # the run proves nothing unless each of these was done

    def turns(self, chance: random.Random, rest: float, *acts: str) -> Iterator[str]:
        """The acts in shuffled rounds. Those that a slow machine did not get done come after the end."""
        self.owed.update(acts)
        waiting: list[str] = []
        while not self.stop.wait(chance.uniform(0, rest)):
            waiting = waiting or chance.sample(acts, len(acts))
            yield waiting.pop()
        for _ in range(_TURNS_AFTER_THE_END):
            yield from (act for act in acts if act not in self.tally.done)

    def wait(self, what: str, condition: Callable[[], object]) -> Spell:
        """Only the time counts in which the supervisor was up and the disk had room."""
        start, longest = time.monotonic(), 0.0
        while not (condition() or self.weather.is_broken):
            longest = max(longest, time.monotonic() - max(start, self.weather.fair_since()))
            if longest > NEVER_SECONDS or time.monotonic() - start > 4 * NEVER_SECONDS:
                self.tally.never.append(f"Waited in vain: {what}")
                break
            time.sleep(0.02)
        return longest, what

    def time_the_heal(self, target: WiredFile, way: str) -> None:
        name = target.file.path.relative_to(self.box.paths.home)
        self.tally.unwired.append(self.wait(f"{way} of {name}", lambda: _is_wired(target)))

    def call(self, harness: str, command: str, conversation: str, folder: Path) -> Answer:
        """Shows the shell command to the harness's wired hook. It is not run."""
        dialect, start = harnesses.dialect(harness), time.monotonic()
        payload = json.dumps(dialect.shell_call(command, conversation, str(folder)))
        done = subprocess.run(
            self.commands[harness], input=payload, env=self.box.environment, capture_output=True, text=True
        )
        self.tally.done.append("calls")
        is_late = time.monotonic() - start > _DEADLINE_SECONDS
        if done.returncode == 2:
            return Answer(Decision.DENY, done.stderr, is_late)
        heard = dialect.heard(Moment.BEFORE_TOOL, answer_in(done.stdout.encode()))
        return Answer(heard.decision, done.stdout, is_late)

    def note_refusal(self, call: str, answer: Answer) -> None:
        (self.tally.timed_out if answer.is_late else self.tally.refused).append(f"{call}: {answer.text}")


def replace(path: Path, data: bytes) -> None:
    temporary = path.with_name(f"{path.name}.writer")
    temporary.write_bytes(data)
    os.replace(temporary, path)


def new_token(chance: random.Random) -> str:
    return f"written-{chance.getrandbits(64):x}"


def _is_wired(target: WiredFile) -> bool:
    try:
        document = target.file.read()
    except (ParseError, OSError):
        return False
    return all(finding.warning for rule in target.rules for finding in rule.check(document))
