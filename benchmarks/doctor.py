"""`warden doctor` beside canarygate, for time and for faults found, on the hooks of doctor's own tests."""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import peers
from benchmarks.figures import figure
from tests.support import hook_cases
from warden.demo.sandbox import sandbox
from warden.state.installation import Runtime

ROUNDS = 3
_NO_NETWORK = ("unshare", "--map-current-user", "--net")  # canarygate runs the hooks
_DOCTOR, _RUN = "warden doctor", "canarygate run"
_SCAN, _TOLD = "canarygate scan, full paths", "canarygate run, full paths, marker"

# From each tool's JSON: for each hook in the order of the file, whether it is flagged.
_FLAGS: dict[str, Callable[[Any], list[bool]]] = {
    _DOCTOR: lambda report: [hook["state"] in ("dead", "fragile") for hook in report["hooks"]],
    _SCAN: lambda report: list(map(bool, report.values())),
    **dict.fromkeys((_RUN, _TOLD), lambda report: [gate["status"] != "ALIVE" for gate in report["gates"]]),
}


def main() -> None:
    cases = hook_cases.cases_of("claude")
    faulty = sum(bool(case.fault) for case in cases)
    print(f"Doctor: {faulty} faulty hooks and {len(cases) - faulty} sound ones, {ROUNDS} shuffled rounds")
    with sandbox() as box:
        project = box.paths.home / "my project"
        hook_cases.lay_out(project, "claude", cases)
        settings = project / hook_cases.FILES["claude"]
        _join_groups(settings)
        (project / "src").mkdir()
        variables = [f"PATH={hook_cases.search_path(project)}", f"CLAUDE_PROJECT_DIR={project}"]
        peer = peers.canarygate(box.paths.home / "peer")
        # canarygate takes a script under $CLAUDE_PROJECT_DIR for missing, so it also gets full paths.
        spelt_out = settings.with_name("spelt-out.json")
        spelt_out.write_text(settings.read_text().replace('\\"$CLAUDE_PROJECT_DIR/', f'\\"{project}/'))
        # Each hook refuses a word of its own, and canarygate can only see that if its marker has the word.
        marker = "-".join(map(hook_cases.word, range(len(cases))))
        commands = {
            _DOCTOR: Runtime.current().command("doctor", "--json"),
            _SCAN: [*peer, "scan", "--format=json", f"--settings={spelt_out}"],
            _RUN: [*peer, "run", "--format=json", f"--settings={settings}"],
            _TOLD: [*peer, "run", "--format=json", f"--settings={spelt_out}", f"--marker={marker}"],
        }
        seconds: dict[str, list[float]] = {name: [] for name in commands}
        flags, shuffler = {}, random.Random(0)
        for name in (name for _ in range(ROUNDS) for name in shuffler.sample(list(commands), len(commands))):
            start = time.perf_counter()
            done = subprocess.run(
                [*_NO_NETWORK, "env", *variables, *commands[name]],
                env=box.environment,
                cwd=project if name == _DOCTOR else project / "src",  # where the cases' agent has moved to
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            seconds[name].append(time.perf_counter() - start)
            flags[name] = _FLAGS[name](json.loads(done.stdout)) if done.stdout else []
            if len(flags[name]) != len(cases):
                raise SystemExit(f"`{name}` did not report on each hook. {done.stderr}")
    median = {name: statistics.median(each) for name, each in seconds.items()}
    for name in commands:
        flagged = [case for case, flag in zip(cases, flags[name], strict=True) if flag]
        found = sum(bool(case.fault) for case in flagged)
        print(
            f"  {name:35} {median[name]:5.2f} s {found:4} faulty, {len(flagged) - found:3} sound ones flagged"
        )
    for name in (_SCAN, _RUN, _TOLD):
        figure(f"{name} / {_DOCTOR}", median[name] / median[_DOCTOR], "x")


def _join_groups(settings: Path) -> None:
    """canarygate names a hook by its matcher and its place in its group, so the names must differ."""
    handlers = [
        each for group in json.loads(settings.read_text())["hooks"]["PreToolUse"] for each in group["hooks"]
    ]
    settings.write_text(json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": handlers}]}}))
