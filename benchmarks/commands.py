"""How long the commands that people run most take to answer."""

import json
import time

from benchmarks.figures import figure, percentile
from warden import harnesses
from warden.demo.sandbox import sandbox

ROUNDS = 9
TARGET_SECONDS = {"--version": 0.2, "--help": 0.2, "status": 0.5}


def main() -> None:
    print(f"Commands: {ROUNDS} rounds, with the supervisor up")
    for names in (["claude"], list(harnesses.TITLES)):
        with sandbox() as box:
            box.warden("install", *(f"--harness={name}" for name in names), "--no-service", "--yes")
            samples: dict[str, list[float]] = {command: [] for command in TARGET_SECONDS}
            with box.supervised():
                if not json.loads(box.warden("status", "--json"))["supervisor"]["running"]:
                    raise SystemExit("`warden status` does not reach the supervisor.")
                for _ in range(ROUNDS):
                    for command, seconds in samples.items():
                        start = time.perf_counter()
                        box.warden(command)
                        seconds.append(time.perf_counter() - start)
        for command, seconds in samples.items():
            name = f"warden {command}, {len(names)} wired, p50"
            figure(name, percentile(seconds, 50), "s", at_most=TARGET_SECONDS[command])
