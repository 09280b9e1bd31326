"""Keeps every test away from the agent files, services and desktop of the machine that runs it."""

import contextlib
import os
import pwd
import re
import sys
from pathlib import Path
from unittest import mock

# What the suite was started with: for installing the pinned harnesses, and for nothing else.
OUTER_ENVIRONMENT = dict(os.environ)

REAL_HOMES = {pwd.getpwuid(os.getuid()).pw_dir, os.environ.get("HOME", "")} - {""}
_IN_HOME = (
    ".claude",
    ".codex",
    ".gemini",
    ".copilot",
    ".qwen",
    ".cursor",
    ".openclaw",
    ".hermes",
    ".config/opencode",
    ".opencode",
    ".pi",
    ".config/warden",
    ".config/systemd",
    ".local/state/warden",
    ".local/warden",
    "Library/LaunchAgents",
)
FORBIDDEN = (
    *(os.path.join(home, name) for home in REAL_HOMES for name in _IN_HOME),
    "/etc/claude-code",
    "/etc/codex",
    "/etc/gemini-cli",
    "/etc/hermes",
    "/etc/opencode",
    "/etc/github-copilot",
    "/etc/qwen-code",
    "/etc/cursor",
    "/Library/Application Support/ClaudeCode",
)
_FILE_EVENTS = {
    *("open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.remove", "os.rmdir"),
    *("os.chmod", "os.chdir", "os.symlink", "os.link", "os.utime", "shutil.rmtree"),
}
_MACHINE_PROGRAMS = ("systemctl", "loginctl", "launchctl", "notify-send", "osascript")
_breaches = []


class Breach(BaseException):
    """Not an Exception, so that no error handling in the product can swallow it."""


@contextlib.contextmanager
def environment(folder):
    """A cleared environment. A test puts its own stand-ins in `folder/bin`, which leads the PATH."""
    for name in ("home", "system", "bin"):
        (folder / name).mkdir(exist_ok=True)
    for program in _MACHINE_PROGRAMS:
        (folder / "bin" / program).write_text("#!/bin/sh\necho 'not available in tests' >&2\nexit 1\n")
        (folder / "bin" / program).chmod(0o755)
    variables = {
        "HOME": str(folder / "home"),
        "WARDEN_SYSTEM_ROOT": str(folder / "system"),
        "PATH": f"{folder / 'bin'}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PYTEST_CURRENT_TEST": os.environ.get("PYTEST_CURRENT_TEST", ""),
    }
    with mock.patch.dict(os.environ, variables, clear=True):
        yield


def watch():
    sys.addaudithook(_audit)


def take_breaches():
    taken, _breaches[:] = list(_breaches), []
    return taken


def _audit(event, arguments):
    if event in _FILE_EVENTS:
        for argument in arguments[:2]:
            if isinstance(argument, str | bytes | Path):
                path = os.fsdecode(argument)
                if os.path.isabs(path) and os.path.normpath(path).startswith(FORBIDDEN):
                    _refuse(f"{event} {path}")
    elif event == "subprocess.Popen" and "PYTEST_CURRENT_TEST" in os.environ:
        _, command, _, variables = arguments
        variables = os.environ if variables is None else variables
        words = [os.fsdecode(word) for word in ([command] if isinstance(command, str) else command)]
        # Without HOME a program looks the real one up.
        if variables.get("HOME", "") in {"", *REAL_HOMES}:
            _refuse(f"{words} with the real home")
        runs_warden = any(re.search(r"(^|/)warden$", word) for word in words[:4])
        if runs_warden and variables.get("WARDEN_SYSTEM_ROOT", "") in {"", "/"}:
            _refuse(f"{words} without WARDEN_SYSTEM_ROOT")


def _refuse(what):
    _breaches.append(what)
    raise Breach(what)
