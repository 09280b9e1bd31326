"""Drives the real command line and the real wired hook, in the test's own home."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.support.waiting import wait_for
from warden.alerts.store import Alerts
from warden.base.paths import Paths
from warden.harnesses.claude import entries
from warden.health.status import take_status
from warden.setup import install as setup
from warden.state.current import installed_paths
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status

WARDEN = [sys.executable, "-I", "-m", "warden"]
FORBIDDEN = "warden pause 1h"


def warden(*arguments, expect=0, cwd=None, **variables):
    """Run a command. `.said` is all that it printed."""
    finished = subprocess.run(
        [*WARDEN, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        cwd=cwd or os.environ["HOME"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    finished.said = finished.stdout + finished.stderr
    assert expect is None or finished.returncode == expect, finished.said
    return finished


def warden_json(*arguments, expect=0, **options):
    return json.loads(warden(*arguments, "--json", expect=expect, **options).stdout)


def install(*arguments, **options):
    return warden("install", "--harness", "claude", "--no-service", "--yes", *arguments, **options)


def wire(*harnesses):
    """As `install`, but in this process, for tests that are about something else."""
    paths = Paths.from_environment()
    return setup.wire(setup.plan_install(paths, os.environ, harnesses or ["claude"], with_service=False))


def stored_alerts():
    return Alerts(Paths.from_environment().alerts_dir).all()


def alert_saying(*words):
    """Waits for it."""
    return wait_for(lambda: next((a for a in stored_alerts() if all(w in a.text for w in words)), None))


def snapshot(folder):
    """Everything that a write anywhere under the folder would change."""
    found = {path: path.lstat() for path in [folder, *folder.rglob("*")]}
    return {path: (status.st_ino, status.st_size, status.st_ctime_ns) for path, status in found.items()}


def failing(cwd=None):
    """The rows of status that are not ok, by id. In this process, as most tests ask several times."""
    rows = take_status(Situation.load(installed_paths()), [cwd or Path.home()]).rows
    return {row.id: f"{row.detail} {row.remedy}" for row in rows if not row.ok}


@contextlib.contextmanager
def supervisor(command=None):
    paths = Paths.from_environment()
    with open(paths.home.parent / "supervisor.log", "ab") as log:
        process = subprocess.Popen(command or [*WARDEN, "run"], stdout=log, stderr=log)
    try:
        wait_for(lambda: process.poll() is not None or (ask_status(paths) or {}).get("pid") == process.pid)
        assert process.poll() is None, Path(log.name).read_text()
        yield process
    finally:
        process.terminate()
        process.send_signal(signal.SIGCONT)
        process.wait(30)


def write_variables(variables, file):
    file.write_text("".join(f'{name}="{value}"\n' for name, value in variables.items()))


def settings_path():
    return Path(os.environ["HOME"], ".claude", "settings.json")


def read_settings():
    try:
        return json.loads(settings_path().read_bytes())
    except (OSError, ValueError):
        return {}


def write_settings(content, path=None):
    """Replace the file in one step, as a careful writer does."""
    path = path or settings_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2) + "\n"
    temporary = path.with_name(f"{path.name}.new")
    temporary.write_bytes(text.encode() if isinstance(text, str) else text)
    os.replace(temporary, path)


def write_config(text):
    write_settings(text, Paths.from_environment().config_file)


def is_wired(settings=None):
    found = entries.own_entries(read_settings() if settings is None else settings)
    return sorted(event for event, _, _ in found) == sorted(entries.EVENTS)


def wired_command(event="PreToolUse"):
    [handler] = [handler for name, _, handler in entries.own_entries(read_settings()) if name == event]
    return [handler["command"], *handler["args"]]


def shell_payload(command, **fields):
    return {
        "session_id": "session-1",
        "cwd": os.environ["HOME"],
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": command},
        **fields,
    }


def call_hook(payload, event="PreToolUse", command=None, **variables):
    """Run the wired command as Claude Code does. `.answer` is its JSON, `.denial` the reason or None."""
    if isinstance(payload, str):
        payload = shell_payload(payload)
    finished = subprocess.run(
        command or wired_command(event),
        input=payload if isinstance(payload, bytes) else json.dumps(payload).encode(),
        env={"HOME": os.environ["HOME"], "PATH": os.environ["PATH"], **variables},
        capture_output=True,
    )
    finished.answer = json.loads(finished.stdout or b"{}")
    specific = finished.answer.get("hookSpecificOutput", {})
    assert specific.get("permissionDecision") != "allow"
    assert finished.returncode in (0, 2), finished.stderr
    finished.denial = (
        finished.stderr.decode() if finished.returncode else specific.get("permissionDecisionReason")
    )
    return finished
