"""Orientation and the hook with a long log beside a short one, in shuffled rounds."""

import contextlib
import functools
import json
import os
import random
import subprocess
import time
from collections.abc import Callable

from benchmarks.checks import require_answers
from benchmarks.figures import figure, percentile, times
from warden.coordination.entries import event_entry
from warden.coordination.log import Log
from warden.coordination.runs import RunLogs
from warden.demo.sandbox import Sandbox, sandbox
from warden.gate.orientation import packet
from warden.harnesses.claude.dialect import dialect
from warden.hook.answer import answer
from warden.model.event import Event, Moment, ToolCall
from warden.model.verdict import ABSTAIN
from warden.state.situation import Situation

ROUNDS = 100
SHORT, LONG = 10_000, 100_000
_RUN = "claude-benchmark"


def main() -> None:
    print(f"Coordination: {ROUNDS} shuffled rounds, one run's log at {SHORT:,} and at {LONG:,} entries")
    with contextlib.ExitStack() as stack:
        cases: dict[tuple[str, int], Callable[[], object]] = {}
        boxes = {size: stack.enter_context(sandbox()) for size in (SHORT, LONG)}
        for size, box in boxes.items():
            box.warden("install", "--harness", "claude", "--no-service", "--yes")
            situation = Situation.load(box.paths)
            _fill(box, situation, size)
            stack.enter_context(box.supervised())
            cases["orientation, CPU time", size] = functools.partial(_orient, situation)
            cases["hook in process, CPU time", size] = functools.partial(_answer, situation)
            cases["whole hook call", size] = functools.partial(_call, box, box.wired_command())
        samples: dict[tuple[str, int], list[float]] = {case: [] for case in cases}
        shuffler = random.Random(0)
        for _ in range(ROUNDS):
            for case in shuffler.sample(list(cases), len(cases)):
                # What takes a millisecond is drowned by the scheduler's noise on a busy machine.
                clock = time.thread_time if "CPU" in case[0] else time.perf_counter
                start = clock()
                cases[case]()
                samples[case].append(clock() - start)
        for box in boxes.values():
            require_answers(box, "supervisor", "whole", ROUNDS)
    for name in dict.fromkeys(name for name, _ in cases):
        for size in (SHORT, LONG):
            times(f"{name}, {size:,}", samples[name, size])
        ratio = percentile(samples[name, LONG], 50) / percentile(samples[name, SHORT], 50)
        figure(f"{name}, long / short, p50", ratio, "x", at_most=1.5)


def _fill(box: Sandbox, situation: Situation, size: int) -> None:
    """The hand-off lies at the far end of the log, where a scan would find it last."""
    _answer(situation)
    box.warden("note", "handoff", "Close the books", "--run", _RUN)
    file = RunLogs(situation.coordination_dir).find(_RUN)
    assert file
    event = Event("claude", Moment.BEFORE_TOOL, "benchmark", "/", tool=ToolCall("Bash", command="git status"))
    entry = event_entry(event, ABSTAIN, "supervisor") | {"run": _RUN, "workstream": "default"}
    with Log(file, writing=True) as log, log.locked(1.0):
        for number in range(size - 2):
            log.append(entry | {"id": f"{number:016x}"}, dict)
        log.sync()


def _payload(prefix: str = "") -> bytes:
    call = dialect.shell_call("git status", "benchmark", "/") | {"tool_use_id": prefix + os.urandom(8).hex()}
    return json.dumps(call).encode()


def _orient(situation: Situation) -> None:
    assert packet.for_run(situation.coordination_dir, situation.policy, _RUN)["handoff"]


def _answer(situation: Situation) -> None:
    answer(situation, "claude", Moment.BEFORE_TOOL, _payload())


def _call(box: Sandbox, command: list[str]) -> None:
    subprocess.run(command, input=_payload("whole"), env=box.environment, capture_output=True, check=True)
