"""What the supervisor costs while nothing happens."""

import contextlib
import json
import time
from typing import NamedTuple

import psutil

from benchmarks.figures import figure
from warden import harnesses
from warden.alerts.store import Alerts
from warden.demo.sandbox import Sandbox, sandbox, seconds_until
from warden.gate.probe import CANARY_COMMAND
from warden.state import seen

SECONDS = 60  # the supervisor looks at everything once a minute
PROJECTS = 20
_GUARD = "#!/bin/sh\nif cat | grep -q precious; then echo Blocked >&2; exit 2; fi\n"


def main() -> None:
    print(f"Idle: {SECONDS} s, after a heal and a hook call. The four homes rest at the same time.")
    with contextlib.ExitStack() as stack:
        homes = [
            _start(stack, names, projects)
            for projects in (0, PROJECTS)
            for names in (["claude"], list(harnesses.TITLES))
        ]
        time.sleep(6)
        if not all(home.box.is_wired() for home in homes):
            raise SystemExit("A supervisor did not heal, so it may not be watching.")
        before = [home.cpu_seconds() for home in homes]
        time.sleep(SECONDS)
        spent = [home.cpu_seconds() - earlier for home, earlier in zip(homes, before, strict=True)]
        for home, seconds in zip(homes, spent, strict=True):
            _report(home, seconds)


class _Home(NamedTuple):
    box: Sandbox
    supervisor: psutil.Process
    wired: int
    projects: int

    def cpu_seconds(self) -> float:
        return sum(self.supervisor.cpu_times()[:4])


def _start(stack: contextlib.ExitStack, names: list[str], projects: int) -> _Home:
    box = stack.enter_context(sandbox())
    box.warden("install", *(f"--harness={name}" for name in names), "--no-service", "--yes")
    supervisor = psutil.Process(stack.enter_context(box.supervised()).pid)
    if box.denial(CANARY_COMMAND) is None:
        raise SystemExit("The hook did not reach warden.")
    box.denial("git status")
    box.replace_settings("{}")
    for number in range(projects):
        _add_project(box, f"project-{number}", names)
    seen.prune(box.paths, "claude")  # the home was a 21st folder, whose removal is work and not rest
    return _Home(box, supervisor, len(names), projects)


def _report(home: _Home, cpu_seconds: float) -> None:
    paths = home.box.paths
    print(f" {home.wired} wired, {home.projects} projects")
    figure("CPU, children included", cpu_seconds / SECONDS * 100, "%", at_most=0.5 if home.projects else 0.3)
    figure("resident memory", home.supervisor.memory_info().rss / 2**20, "MiB", at_most=60)
    if home.projects:
        alerts = Alerts(paths.alerts_dir)
        if alerts.open_of("hooks"):
            raise SystemExit("A sound guard was reported, so the next alert would prove nothing.")
        (paths.home / f"project-{home.projects - 1}/.claude/hooks/guard.sh").unlink()
        seconds = seconds_until(lambda: bool(alerts.open_of("hooks")), step=0.01)
        if seconds is None:
            raise SystemExit("The supervisor missed a dead guard, so it may not be watching.")
        figure("from a guard's deletion to its alert", seconds, "s", at_most=1)


def _add_project(box: Sandbox, name: str, used_by: list[str]) -> None:
    """One that a call of each harness came from, with a guard and a deny rule."""
    script = box.paths.home / name / ".claude/hooks/guard.sh"
    script.parent.mkdir(parents=True)
    script.write_text(_GUARD)
    script.chmod(0o755)
    handler = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'}
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}
    settings = {"hooks": hooks, "permissions": {"deny": ["Read(.env)"]}}
    (script.parents[1] / "settings.json").write_text(json.dumps(settings))
    for harness in used_by:
        seen.record(box.paths, harness, str(script.parents[2]))
