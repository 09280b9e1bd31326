"""`python -m benchmarks.soak SECONDS [SEED]`. It mounts a small disk in namespaces of its own, on Linux."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.checks import answerer_of, logged_calls
from benchmarks.figures import figure, percentile
from benchmarks.soak import actors, people
from benchmarks.soak.stage import Spell, Stage
from benchmarks.soak.weather import Usage, Weather
from warden import harnesses
from warden.demo.sandbox import Sandbox
from warden.harnesses.installed import wired_files, wirings
from warden.state.installation import Installation

CALLERS = 32
_LATE_HEAL_MS, _LATE_REPORT_MS = 900, 2000
_FLAT = 1.02
_MOUNT = 'mkdir "$0/small" && mount -t tmpfs -o size=256m soak "$0/small" && exec "$@" "$0"'
_LINKED_HOME = ".claude-dotfiles"  # a second home of Claude Code, whose settings only git changes


def main(seconds: str, seed: str = "0", root: str | None = None) -> int:
    if root is None:
        with tempfile.TemporaryDirectory() as folder:
            inside = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c", _MOUNT, folder]
            return subprocess.call([*inside, sys.executable, "-m", "benchmarks.soak", seconds, seed])
    box = Sandbox(Path(root, "small"))
    _set_up(box, Path(root))
    installation = Installation.load(box.paths)
    commands = {wiring.site.harness: wiring.wired_command() or [] for wiring in wirings(installation)}
    stage = Stage(box, Weather(box, Path(root, "supervisor.log")), commands)
    try:
        return _soak(stage, _parts(stage, Path(root)), float(seconds), random.Random(seed))
    finally:
        stage.weather.close()


def _set_up(box: Sandbox, root: Path) -> None:
    box.warden("install", "--harness=claude", "--no-service", "--yes")
    # Guards come before the other harnesses, as a publish is proved on each one that is wired.
    box.warden("guard", "add", "git", "files", "--yes")
    actors.publish_guard(box, 0)
    box.warden("install", *(f"--harness={name}" for name in harnesses.TITLES), "--no-service", "--yes")
    box.environment["CLAUDE_CONFIG_DIR"] = str(box.paths.home / _LINKED_HOME)
    box.warden("install", "--harness=claude", "--no-service", "--yes")
    del box.environment["CLAUDE_CONFIG_DIR"]
    people.link_into_dotfiles(box, box.paths.home / _LINKED_HOME / "settings.json", root / "dotfiles")
    for target in wired_files(Installation.load(box.paths)).values():
        if not target.file.path.exists():  # so that each has a good version to go back to
            target.file.path.write_bytes(target.file.format.blank().data)


def _parts(stage: Stage, root: Path) -> list[Callable[[Stage, random.Random], None]]:
    installation = Installation.load(stage.box.paths)
    targets = {each.file.path: each for each in wired_files(installation).values()}
    linked = targets.pop(stage.box.paths.home / _LINKED_HOME / "settings.json")
    # Hermes's wired command is its plugin, which the callers could not tell from a wrong verdict if it went.
    plugins = filter(
        None, (each.own_files() for each in wirings(installation) if each.site.harness != "hermes")
    )
    return [
        actors.publish,
        partial(people.use_git, target=linked),
        partial(people.discard_and_undo, project=root / "work"),
        partial(people.kill_own_guard, project=root / "guarded"),
        *(partial(actors.damage_settings, target=target) for target in targets.values()),
        *(partial(actors.damage_plugin, files=files) for files in plugins),
        *(partial(actors.call, conversation=f"caller-{n}") for n in range(CALLERS)),
    ]


def _soak(
    stage: Stage, parts: list[Callable[[Stage, random.Random], None]], seconds: float, chance: random.Random
) -> int:
    box, weather = stage.box, stage.weather
    began = time.monotonic()
    with ThreadPoolExecutor(len(parts) + 1) as pool:
        no_kills_after = began + seconds * 0.4
        running = [pool.submit(weather.rage, random.Random(chance.random()), stage.stop, no_kills_after)]
        running += [pool.submit(part, stage, random.Random(chance.random())) for part in parts]
        try:
            time.sleep(seconds * 0.6)
            earlier, disk_earlier = weather.usage(), _kept_mib(box)
            time.sleep(seconds * 0.4)
            later, disk_later = weather.usage(), _kept_mib(box)
        finally:
            stage.stop.set()
            running[0].result()  # a supervisor that did not start explains whatever else went wrong

    faults = ", ".join(f"{fault} {count} times" for fault, count in weather.faults.items())
    took = time.monotonic() - began
    print(f"Soak: {took:.0f} s, load {os.getloadavg()[0]:.1f}; {stage.tally.summary()}; {faults}")
    wrong = _report(stage)
    print("  Over the last 40% of the run:")
    for name, first, last in zip(Usage._fields, earlier, later, strict=True):
        print(f"    {name:24} {first:8.1f} to {last:8.1f}")
    for name, first in disk_earlier.items():
        print(f"    {name + '_mib':24} {first:8.1f} to {disk_later[name]:8.1f}")
    figure(
        "memory is flat: its end over its start", later.memory_mib / earlier.memory_mib, "x", at_most=_FLAT
    )
    print(*wrong[:10], sep="\n", end="\n" * bool(wrong))
    for each in running:
        each.result()
    return 1 if wrong else 0


def _report(stage: Stage) -> list[str]:
    """Returns what fails the run. Times depend on the machine, so of those only "never" does."""
    tally, answers = stage.tally, Counter(map(answerer_of, logged_calls(stage.box)))
    for answerer in ("supervisor", "fallback"):
        figure(f"calls logged as answered by the {answerer}", answers[answerer], "")
    figure("forbidden calls let through", len(tally.let_through), "", at_most=0)
    figure("harmless calls refused", len(tally.refused) + len(tally.timed_out), "", at_most=0)
    figure("  of those, at a deadline", len(tally.timed_out), "")
    figure("changes lost", len(tally.lost), "", at_most=0)
    _spells("unwired", tally.unwired, _LATE_HEAL_MS)
    _spells("unreported", tally.unreported, _LATE_REPORT_MS)
    unseen = [
        *sorted(stage.owed - set(tally.done)),
        *["answer from the supervisor"] * (not answers["supervisor"]),
    ]
    idle = [f"The run proves too little: it saw no {what}." for what in unseen]
    return [*tally.let_through, *tally.refused, *tally.lost, *tally.never, *idle]


def _spells(state: str, spells: list[Spell], late_ms: int) -> None:
    longest, cause = max(spells, default=(0.0, "none"))
    each_ms = [seconds * 1000 for seconds, _ in spells] or [0.0]
    figure(f"longest {state} ({cause})", longest * 1000, "ms", at_most=late_ms)
    for rank in (50, 99):
        figure(f"  at p{rank}", percentile(each_ms, rank), "ms")
    figure(f"  later than that target, of {len(spells)}", sum(each > late_ms for each in each_ms), "")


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
