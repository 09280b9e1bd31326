"""What keeping costs before `git reset --hard`, beside `git stash create` in the same repository."""

import functools
import random
import time
from collections.abc import Callable

from benchmarks.figures import figure, percentile, times
from warden.analysis.commands.reader import read_shell
from warden.demo.sandbox import sandbox
from warden.state.situation import Situation
from warden.undo.keeping import keep

FILES, ROUNDS = 10_000, 15


def main() -> None:
    print(f"Keeping: {FILES:,} files of 1 kB, {ROUNDS} shuffled rounds, each with new edits")
    with sandbox() as box:
        root, rng, situation = box.paths.home / "project", random.Random(0), Situation.load(box.paths)
        files = [root / f"folder{number % 100}" / f"file{number}" for number in range(FILES)]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(rng.randbytes(512).hex())

        git = functools.partial(box.git, root)

        def kept() -> None:
            effect = read_shell("git reset --hard", str(root), box.paths, situation.commands)
            assert keep(situation, effect, effect.steps).notice

        time.sleep(1)  # git reads a file again if it is no older than the index
        for arguments in (["init"], ["add", "."], ["commit", "-m", "first"]):
            git(*arguments)
        contenders: dict[str, Callable[[], None]] = {
            "keep": kept,
            "git stash create": lambda: git("stash", "create"),
        }
        for edited in (10, 200):
            samples: dict[str, list[float]] = {name: [] for name in contenders}
            for _ in range(ROUNDS):
                for name in rng.sample(list(contenders), 2):
                    for file in files[:edited]:
                        file.write_text(rng.randbytes(512).hex())
                    git("add", str(files[0]))
                    start = time.perf_counter()
                    contenders[name]()
                    samples[name].append(time.perf_counter() - start)
            for name, seconds in samples.items():
                times(f"{name}, {edited} files edited", seconds)
            ours, theirs = (percentile(seconds, 50) for seconds in samples.values())
            figure("keep over git stash create", ours / theirs, "x", at_most=2)
