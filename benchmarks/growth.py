"""Ten times the input costs at most ten times as much, and past a limit the refusal is quick."""

import json
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

from benchmarks.figures import figure, percentile
from standing_orders import JsonDocument
from warden.demo.sandbox import sandbox
from warden.harnesses.claude import entries
from warden.harnesses.claude.dialect import dialect
from warden.hook.answer import answer
from warden.hook.payload import MAX_PAYLOAD_BYTES
from warden.state.situation import CurrentSituation

ROUNDS = 31

Work = Callable[[], object]


def main() -> None:
    print(f"Growth: CPU time at ten times a usual size, median of {ROUNDS}")
    with sandbox() as box:
        box.warden("install", "--harness", "claude", "--no-service", "--yes")
        situation, home = CurrentSituation(box.paths)(), str(box.paths.home)

        def call(moment: str, **fields: object) -> Work:
            payload = json.dumps(dialect.shell_call("", "growth", home) | fields).encode()
            return partial(answer, situation, "claude", moment, payload)

        def heal(scale: int) -> Work:
            hook = {"hooks": [{"type": "command", "command": "guard.sh"}]}
            data = json.dumps({"hooks": {"Stop": [hook] * 30 * scale}}, indent=2).encode()
            return lambda: entries.OwnEntries().mend(JsonDocument.parse(data))

        def write(size: int) -> Work:
            return call(
                "before-tool", tool_name="Write", tool_input={"file_path": "a", "content": "x" * size}
            )

        def shell(text: str) -> Work:
            return call("before-tool", tool_input={"command": text})

        sentence = "Then tidy the notes and check the figures against last month. "
        makers: dict[str, Callable[[int, int], Work]] = {
            "a Write of 20 kB": lambda scale, turn: write(20_000 * scale),
            "a prompt of 500 characters": lambda scale, turn: call(
                "prompt", prompt=f"{sentence * 8 * scale}{turn}"
            ),
            "a shell command of 5 parts": lambda scale, turn: shell(
                " && ".join([f"grep -r x{turn} src"] * 5 * scale)
            ),
            "settings of 4 kB": lambda scale, turn: heal(scale),
        }
        for name, make in makers.items():
            pairs = [(_cpu(make(1, turn)), _cpu(make(10, turn))) for turn in range(ROUNDS)]
            usual, tenfold = (percentile(samples, 50) for samples in zip(*pairs, strict=True))
            figure(name, tenfold / usual, "x", at_most=10)

        print("Past the limits: time and peak memory of the refusal")
        beyond: dict[str, Work] = {
            "a payload over 64 MiB": write(MAX_PAYLOAD_BYTES),
            "a payload a million levels deep": partial(
                answer, situation, "claude", "before-tool", b"[" * 10**6
            ),
            "a shell command of 10 MB": shell("echo x; " * 1_250_000),
            "a shell command 10,000 levels deep": shell("$(" * 10**4 + "x" + ")" * 10**4),
        }
        for name, work in beyond.items():
            seconds = _cpu(work)
            tracemalloc.start()
            refused = "limit" in str(work())
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            verdict = "refused" if refused else "NOT REFUSED"
            print(f"  {name:52} {seconds * 1000:8.1f} ms {peak / 2**20:6.1f} MiB  {verdict}")


def _cpu(work: Work) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
