"""What the supervisor costs while nothing happens."""

import json
import time

import psutil

from benchmarks.figures import figure
from warden import harnesses
from warden.alerts.store import Alerts
from warden.demo.sandbox import Sandbox, sandbox, seconds_until
from warden.gate.probe import CANARY_COMMAND
from warden.state import seen

SECONDS = 60
_GUARD = "#!/bin/sh\nif cat | grep -q precious; then echo Blocked >&2; exit 2; fi\n"


def main() -> None:
    for names in (["claude"], list(harnesses.TITLES)):
        _measure(names)
    _measure(["claude"], projects=20)


def _measure(names: list[str], projects: int = 0) -> None:
    print(f"Idle: {SECONDS} s, {len(names)} wired, {projects} projects, after a heal and a hook call")
    with sandbox() as box:
        box.warden("install", *(f"--harness={name}" for name in names), "--no-service", "--yes")
        with box.supervised() as supervisor:
            process = psutil.Process(supervisor.pid)
            if box.denial(CANARY_COMMAND) is None:
                raise SystemExit("The hook did not reach warden.")
            box.denial("git status")
            box.replace_settings("{}")
            for number in range(projects):
                _add_project(box, f"project-{number}")
            time.sleep(6)
            if not box.is_wired():
                raise SystemExit("The supervisor did not heal, so it may not be watching.")
            before = sum(process.cpu_times()[:4])
            time.sleep(SECONDS)
            figure(
                "CPU, children included",
                (sum(process.cpu_times()[:4]) - before) / SECONDS * 100,
                "%",
                at_most=0.5 if projects else 0.3,
            )
            figure("resident memory", process.memory_info().rss / 2**20, "MiB", at_most=60)
            if projects:
                (box.paths.home / "project-0/.claude/hooks/guard.sh").unlink()
                seconds = seconds_until(
                    lambda: bool(Alerts(box.paths.alerts_dir).open_of("hooks")), step=0.01
                )
                if seconds is None:
                    raise SystemExit("The supervisor missed a dead guard, so it may not be watching.")
                figure("from a guard's deletion to its alert", seconds, "s", at_most=1)


def _add_project(box: Sandbox, name: str) -> None:
    """One that a call came from, with a guard and a deny rule."""
    script = box.paths.home / name / ".claude/hooks/guard.sh"
    script.parent.mkdir(parents=True)
    script.write_text(_GUARD)
    script.chmod(0o755)
    handler = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh'}
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [handler]}]}
    settings = {"hooks": hooks, "permissions": {"deny": ["Read(.env)"]}}
    (script.parents[1] / "settings.json").write_text(json.dumps(settings))
    seen.record(box.paths, "claude", str(script.parents[2]))
