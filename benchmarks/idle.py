"""What the supervisor costs while nothing happens."""

import time

import psutil

from benchmarks.figures import figure
from warden import harnesses
from warden.demo.sandbox import sandbox
from warden.gate.probe import CANARY_COMMAND

SECONDS = 60


def main() -> None:
    for names in (["claude"], list(harnesses.TITLES)):
        _measure(names)


def _measure(names: list[str]) -> None:
    print(f"Idle: {SECONDS} s, {len(names)} wired, after a heal and a hook call")
    with sandbox() as box:
        box.warden("install", *(f"--harness={name}" for name in names), "--no-service", "--yes")
        with box.supervised() as supervisor:
            process = psutil.Process(supervisor.pid)
            if box.denial(CANARY_COMMAND) is None:
                raise SystemExit("The hook did not reach warden.")
            box.denial("git status")
            box.replace_settings("{}")
            time.sleep(6)
            if not box.is_wired():
                raise SystemExit("The supervisor did not heal, so it may not be watching.")
            before = sum(process.cpu_times()[:4])
            time.sleep(SECONDS)
            figure(
                "CPU, children included",
                (sum(process.cpu_times()[:4]) - before) / SECONDS * 100,
                "%",
                at_most=0.3,
            )
            figure("resident memory", process.memory_info().rss / 2**20, "MiB", at_most=60)
