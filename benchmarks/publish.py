"""What a publish costs beside `cp -a` with a sync, and how that grows with the tree."""

import multiprocessing
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rollback import Store, publish

FILES = 1000
RUNS = 3
_LINES = 64


def main() -> None:
    print(f"Publishing files of 4 kB, each replacing one that differs in a line (median of {RUNS})")
    print(f"{'files':>8} {'cp -a, sync':>12} {'publish':>9} {'ratio':>6} {'CPU':>8} {'peak memory':>12}")
    figures = []
    for count in (FILES, 10 * FILES):
        copying, seconds, cpu, memory = map(statistics.median, zip(*_measure(count), strict=True))
        figures.append((seconds, cpu, memory))
        print(
            f"{count:8} {copying:10.2f} s {seconds:7.2f} s {seconds / copying:6.1f} "
            f"{cpu:6.2f} s {memory:9.0f} MB"
        )
    growth = [large / small for small, large in zip(*figures, strict=True)]
    print(
        "Ten times the files take {:.1f} times the time, {:.1f} the CPU and {:.1f} the memory.".format(
            *growth
        )
    )


def _measure(count: int) -> list[tuple[float, ...]]:
    runs: list[tuple[float, ...]] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _build(folder / "old", count, "old")
        _build(folder / "new", count, "new")
        for run in range(RUNS):
            live = folder / f"live-{run}"
            os.sync()
            start = time.perf_counter()
            subprocess.run(["cp", "-a", folder / "old", live], check=True)
            os.sync()
            copying = time.perf_counter() - start
            # A new process for each publish, so that its peak memory is its own.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                runs.append((copying, *process.submit(_publish, folder, live).result()))
    return runs


def _publish(folder: Path, live: Path) -> tuple[float, float, float]:
    store = Store(folder / "store")
    with store.lock("warming up"):
        pass
    start, cpu_start = time.perf_counter(), time.process_time()
    report = publish(store, folder / "new", live)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    if report.outcome != "committed":
        raise RuntimeError(str(report))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3)


def _build(root: Path, count: int, version: str) -> None:
    chance = random.Random(0)
    for number in range(count):
        lines = [chance.randbytes(32).hex() for _ in range(_LINES)]
        lines[number % _LINES] = version
        path = root / f"folder-{number // 50}" / f"file-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
