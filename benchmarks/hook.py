"""A whole hook call beside an empty interpreter, in shuffled rounds."""

import json
import random
import subprocess
import sys
import time

from benchmarks.figures import figure, percentile, times
from warden.demo.sandbox import Sandbox, sandbox
from warden.harnesses.claude import dialect

ROUNDS = 200
_EMPTY, _HOOK, _FALLBACK = "python -I -S -c ''", "warden", "warden, supervisor down"


def main() -> None:
    print(f"Hook call: {ROUNDS} shuffled rounds, a PreToolUse for `git status`")
    with sandbox() as up, sandbox() as down:
        for box in (up, down):
            box.warden("install", "--harness", "claude", "--no-service", "--yes")
        commands = {
            "cat": ["cat"],
            _EMPTY: [sys.executable, "-I", "-S", "-c", ""],
            _HOOK: up.wired_command(),
            _FALLBACK: down.wired_command(),
        }
        with up.supervised():
            samples = _rounds(up, commands)
    for name, seconds in samples.items():
        times(name, seconds)
    median = {name: percentile(seconds, 50) for name, seconds in samples.items()}
    figure("warden / empty interpreter, p50", median[_HOOK] / median[_EMPTY], "x", at_most=1.4)


def _rounds(box: Sandbox, commands: dict[str, list[str]]) -> dict[str, list[float]]:
    samples: dict[str, list[float]] = {name: [] for name in commands}
    shuffler = random.Random(0)
    for turn in range(-5, ROUNDS):
        call = dialect.shell_call("git status", "benchmark", str(box.paths.home)) | {
            "tool_use_id": f"call{turn}"
        }
        for name in shuffler.sample(list(commands), len(commands)):
            start = time.perf_counter()
            subprocess.run(
                commands[name],
                input=json.dumps(call).encode(),
                env=box.environment,
                capture_output=True,
                check=True,
            )
            if turn >= 0:
                samples[name].append(time.perf_counter() - start)
    return samples
