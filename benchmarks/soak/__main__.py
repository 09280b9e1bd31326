"""`python -m benchmarks.soak SECONDS [SEED]`. It mounts a small disk in namespaces of its own, on Linux."""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.checks import answerer_of, logged_calls
from benchmarks.figures import figure, percentile
from benchmarks.soak.actors import Actors, Tally, publish_guard
from benchmarks.soak.weather import Weather
from warden import harnesses
from warden.demo.sandbox import Sandbox
from warden.harnesses.installed import wired_files, wirings
from warden.state.installation import Installation

CALLERS = 32
_LATE_MS = 900
_MOUNT = 'mount -t tmpfs -o size=256m soak "$0" && exec "$@" "$0"'


def main(seconds: str, seed: str = "0", disk: str | None = None) -> int:
    if disk is None:
        with tempfile.TemporaryDirectory() as folder:
            inside = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", _MOUNT, folder]
            return subprocess.call([*inside, sys.executable, "-m", "benchmarks.soak", seconds, seed])
    box = Sandbox(Path(disk))
    box.warden("install", *(f"--harness={name}" for name in harnesses.TITLES), "--no-service", "--yes")
    for target in wired_files(Installation.load(box.paths)).values():
        if not target.file.path.exists():  # so that each has a good version to go back to
            target.file.path.write_bytes(target.file.format.blank().data)
    weather = Weather(box)
    try:
        publish_guard(box, 0)
        return _soak(Actors(box, weather, threading.Event(), Tally()), float(seconds), random.Random(seed))
    finally:
        weather.close()


def _soak(actors: Actors, seconds: float, chance: random.Random) -> int:
    box, weather, tally = actors.box, actors.weather, actors.tally
    installation = Installation.load(box.paths)
    commands = {wiring.site.harness: wiring.wired_command() or [] for wiring in wirings(installation)}
    parts: list[Callable[[random.Random], None]] = [
        partial(weather.rage, stop=actors.stop, no_kills_after=time.monotonic() + seconds * 0.4),
        actors.publish,
        *(partial(actors.write, target=target) for target in wired_files(installation).values()),
        *(partial(actors.call, commands=commands, conversation=f"caller-{n}") for n in range(CALLERS)),
    ]
    with ThreadPoolExecutor(len(parts)) as pool:
        running = [pool.submit(part, random.Random(chance.random())) for part in parts]
        try:
            time.sleep(seconds * 0.6)
            earlier, disk_earlier = weather.usage(), _kept_mib(box)
            time.sleep(seconds * 0.4)
            later, disk_later = weather.usage(), _kept_mib(box)
        finally:
            actors.stop.set()
    for each in running:
        each.result()

    faults = ", ".join(f"{fault} {count} times" for fault, count in weather.faults.items())
    print(f"Soak: {seconds:.0f} s, load {os.getloadavg()[0]:.1f}; {tally.summary()}; {faults}")
    answers = Counter(map(answerer_of, logged_calls(box)))
    for answerer in ("supervisor", "fallback"):
        figure(f"calls logged as answered by the {answerer}", answers[answerer], "")
    longest, cause = max(tally.unwired, default=(0.0, "none"))
    figure("forbidden calls let through", len(tally.let_through), "", at_most=0)
    figure("harmless calls refused", len(tally.refused) + len(tally.timed_out), "", at_most=0)
    figure("  of those, at a deadline", len(tally.timed_out), "")
    figure("other writers' changes overwritten and not kept", len(tally.overwritten), "", at_most=0)
    figure(f"longest unwired ({cause})", longest * 1000, "ms", at_most=_LATE_MS)
    spells = [spell * 1000 for spell, _ in tally.unwired] or [0.0]
    figure("  at p99", percentile(spells, 99), "ms")
    figure(f"  heals later than that target, of {len(spells)}", sum(each > _LATE_MS for each in spells), "")
    print("  Over the last 40% of the run:")
    for name, first, last in zip(earlier._fields, earlier, later, strict=True):
        print(f"    {name:24} {first:8.1f} to {last:8.1f}")
    for name, first in disk_earlier.items():
        print(f"    {name + '_mib':24} {first:8.1f} to {disk_later[name]:8.1f}")
    wrong = [*tally.let_through, *tally.refused, *tally.overwritten]
    tried = {"answer from the supervisor": answers["supervisor"], "heal": len(tally.unwired)}
    wrong += [f"The run proves nothing: it saw no {what}." for what, count in tried.items() if not count]
    print(*wrong[:10], sep="\n", end="\n" * bool(wrong))
    # Times and deadlines depend on the machine, so of those only "never healed" fails the run.
    return 1 if wrong or longest > 30 else 0


def _kept_mib(box: Sandbox) -> dict[str, float]:
    sizes = dict.fromkeys(["coord", "history", "bundles", "other"], 0.0)
    for folder, _, names in os.walk(box.paths.state_dir):
        top = (*Path(folder).relative_to(box.paths.state_dir).parts, "")[0]
        for name in names:
            try:
                sizes[top if top in sizes else "other"] += os.lstat(Path(folder, name)).st_size / 2**20
            except FileNotFoundError:
                continue
    return sizes


sys.exit(main(*sys.argv[1:]))
