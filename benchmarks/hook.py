"""A whole hook call beside its peers, in shuffled rounds, and the verdict alone."""

import json
import random
import subprocess
import sys
import time
from collections.abc import Callable

from benchmarks import peers
from benchmarks.checks import require_answers
from benchmarks.figures import figure, percentile, times
from warden import harnesses
from warden.demo.sandbox import Sandbox, sandbox
from warden.harnesses.claude.dialect import dialect
from warden.hook.answer import answer
from warden.state.situation import CurrentSituation

ROUNDS = 60
_WARM_UP_ROUNDS = 3
_VERDICTS_A_ROUND = 20

_EMPTY, _HOOK, _FALLBACK = "python -I -S -c ''", "warden", "warden, supervisor down"
_VERDICT = "the verdict alone, with its log entry"
# With these, every gate has work to do: a workstream's limits, an open contract, and a ban.
_LIMITS = '[workstreams.main]\npaths = ["~"]\ntools = ["Bash", "Read"]\nconfine = true\n'
_PROMPTS = ("Send the agreement through PandaDoc.", "Don't change anything yet.")


def main() -> None:
    print(f"Hook call: {ROUNDS} shuffled rounds of `git status`, every gate on, in an ordinary conversation")
    _compare(_install)
    print(f"Hook call: {ROUNDS} more, with every harness, a contract, a ban and a workstream's limits")
    _compare(_set_every_gate_to_work)


def _compare(set_up: Callable[[Sandbox], None]) -> None:
    with sandbox() as up, sandbox() as down:
        for box in (up, down):
            set_up(box)
        commands = {
            "cat": ["cat"],
            _EMPTY: [sys.executable, "-I", "-S", "-c", ""],
            _HOOK: up.wired_command(),
            _FALLBACK: down.wired_command(),
            "a typical Python hook": peers.typical_python_hook(up.paths.home),
        }
        if safety_net := peers.safety_net(up.paths.home):
            commands[peers.SAFETY_NET] = safety_net
        # The wired command is the same in every home. HOME decides which installation it reaches.
        environments = dict.fromkeys(commands, up.environment) | {_FALLBACK: down.environment}
        with up.supervised():
            samples = _rounds(up, commands, environments)
        require_answers(up, "supervisor", "call", _WARM_UP_ROUNDS + ROUNDS)
        require_answers(down, "fallback", "call", _WARM_UP_ROUNDS + ROUNDS)
    for name, seconds in samples.items():
        times(name, seconds)
    median = {name: percentile(seconds, 50) for name, seconds in samples.items()}
    figure("warden / empty interpreter, p50", median[_HOOK] / median[_EMPTY], "x", at_most=1.35)
    figure("the verdict alone, p50", median[_VERDICT] * 1000, "ms", at_most=1)
    if peer := median.get(peers.SAFETY_NET):
        figure("cc-safety-net / warden, p50", peer / median[_HOOK], "x", at_least=5)
        figure("warden, supervisor down / cc-safety-net, p50", median[_FALLBACK] / peer, "x", at_most=1.5)
    else:
        print("  cc-safety-net was NOT MEASURED: it needs node and npm.")


def _install(box: Sandbox) -> None:
    box.warden("install", "--harness", "claude", "--no-service", "--yes")


def _set_every_gate_to_work(box: Sandbox) -> None:
    with box.paths.config_file.open("a") as config:
        config.write(_LIMITS)
    box.warden("install", *(f"--harness={name}" for name in harnesses.TITLES), "--no-service", "--yes")
    situation = CurrentSituation(box.paths)()
    for prompt in _PROMPTS:
        payload = {"session_id": "benchmark", "cwd": str(box.paths.home), "prompt": prompt}
        answer(situation, "claude", "prompt", json.dumps(payload).encode())
    if b"deny" not in answer(situation, "claude", "before-tool", _call(box, "touch x", "check")):
        raise SystemExit("The ban did not take hold, so the gates would have nothing to do.")


def _call(box: Sandbox, command: str, id: str) -> bytes:
    return json.dumps(
        dialect.shell_call(command, "benchmark", str(box.paths.home)) | {"tool_use_id": id}
    ).encode()


def _rounds(
    box: Sandbox, commands: dict[str, list[str]], environments: dict[str, dict[str, str]]
) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {name: [] for name in (*commands, _VERDICT)}
    shuffler, current = random.Random(0), CurrentSituation(box.paths)
    for turn in range(-_WARM_UP_ROUNDS, ROUNDS):
        # A new text each round, so that no cache answers.
        payload = _call(box, f"git status file{turn}", f"call{turn}")
        for name in shuffler.sample(list(commands), len(commands)):
            start = time.perf_counter()
            subprocess.run(
                commands[name], input=payload, env=environments[name], capture_output=True, check=True
            )
            if turn >= 0:
                samples[name].append(time.perf_counter() - start)
        samples[_VERDICT] += _verdicts(box, current, turn)
    return samples


def _verdicts(box: Sandbox, current: CurrentSituation, turn: int) -> list[float]:
    seconds = []
    for number in range(_VERDICTS_A_ROUND):
        payload = _call(box, f"git status file{turn}.{number}", f"alone{turn}.{number}")
        start = time.perf_counter()
        reply = answer(current(), "claude", "before-tool", payload)
        seconds.append(time.perf_counter() - start)
        if b"deny" in reply:
            raise SystemExit(f"The timed call was refused, so not every gate ran: {reply.decode()}")
    return seconds if turn >= 0 else []
