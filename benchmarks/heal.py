"""From unwiring to rewired, beside a bare watcher, in alternate turns."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.figures import figure, percentile, times
from warden.demo.sandbox import Sandbox, sandbox, seconds_until

WIPES = 100
_REST_SECONDS = 0.05
_USER_SETTINGS = json.dumps(
    {"model": "opus", "permissions": {"allow": [f"Bash(tool{n} *)" for n in range(40)]}}, indent=2
)


def main() -> None:
    for watched in (5, 200):
        print(f"Heal: {WIPES} wipes, {watched} watched files")
        with sandbox() as box:
            ours, bare = _measure(box, watched)
        times("warden", ours)
        times("bare watcher with one durable write", bare)
        figure("warden, p50", percentile(ours, 50) * 1000, "ms", at_most=25)
        figure("warden, p99", percentile(ours, 99) * 1000, "ms", at_most=100)
        figure("warden / bare watcher, p50", percentile(ours, 50) / percentile(bare, 50), "x", at_most=2.5)


def _measure(box: Sandbox, watched: int) -> tuple[list[float], list[float]]:
    kept, copies = box.paths.home / "kept", box.paths.home / "bare"
    kept.mkdir()
    copies.mkdir()
    with box.paths.config_file.open("a") as config:
        for number in range(watched - 1):
            for folder in (kept, copies):
                (folder / f"{number}.json").write_text('{"on": true}')
            config.write(f'[orders.o{number}]\nfile = "~/kept/{number}.json"\npath = "on"\nequals = true\n')
    box.settings.write_text(_USER_SETTINGS)
    box.warden("install", "--harness", "claude", "--no-service", "--yes")
    (copies / "settings.json").write_bytes(box.settings.read_bytes())
    command = [sys.executable, "-m", "benchmarks.bare_watcher", str(copies)]
    with box.supervised(), subprocess.Popen(command, stdout=subprocess.PIPE, env=box.environment) as bare:
        try:
            assert bare.stdout and bare.stdout.readline()
            time.sleep(2)
            pairs = [(_wipe(box.settings), _wipe(copies / "settings.json")) for _ in range(WIPES)]
        finally:
            bare.terminate()
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _wipe(file: Path) -> float:
    time.sleep(_REST_SECONDS)
    temporary = file.with_suffix(".tmp")
    temporary.write_text(_USER_SETTINGS)
    start = time.perf_counter()
    os.replace(temporary, file)
    if seconds_until(lambda: b"before-tool" in file.read_bytes(), step=0.0002) is None:
        raise SystemExit(f"{file} was not healed")
    return time.perf_counter() - start
