import pytest

from warden.base.paths import Paths
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Hook, Machine, Scope
from warden.inventory.starting import starting_faults

SCRIPTS = {
    "good.sh": (b"#!/bin/sh\nexit 0\n", 0o755),
    "my hooks/good.sh": (b"#!/usr/bin/env sh\nexit 0\n", 0o755),
    "plain.sh": (b"exit 0\n", 0o644),
    "crlf.sh": (b"#!/bin/sh\r\nexit 0\r\n", 0o755),
    "crlf.py": (b"import sys\r\n", 0o644),
    "bom.sh": (b"\xef\xbb\xbf#!/bin/sh\n", 0o755),
    "empty.sh": (b"", 0o755),
    "old-node.js": (b"#!/opt/node-18/bin/node\n", 0o755),
    "env-node.js": (b"#!/usr/bin/env -S no-such-node --flag\n", 0o755),
    "bin/python3": (b"#!/bin/sh\n", 0o755),
}


def causes(home, command, **handler):
    for name, (data, mode) in SCRIPTS.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(data)
        (home / name).chmod(mode)
    machine = Machine(Paths.from_environment({"HOME": str(home)}), {"PATH": f"{home}/bin:/usr/bin:/bin"})
    hook = Hook("hook", "claude", Scope.USER, home / "settings.json", handler={"command": command, **handler})
    return [fault.kind for fault in starting_faults(HookCheck(hook, machine)) if not fault.of_guards]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("~/missing.sh", "missing"),
        ("python3 -u $HOME/missing.py", "missing"),
        ("cat | ~/missing.sh", "missing"),
        ("~/plain.sh", "exec-bit"),
        ("~/crlf.sh", "crlf"),
        ("A=1 sh -e ~/crlf.sh", "crlf"),
        ("~/bom.sh", "bom"),
        ("~/empty.sh", "empty"),
        ("~/old-node.js", "interpreter"),
        ("~/env-node.js", "interpreter"),
        ("no-such-node ~/good.sh", "interpreter"),
        ("~/my hooks/good.sh", "space"),
        ("sh ~/my hooks/good.sh --strict", "space"),
        ("~/good.sh $CLAUDE_PROJECT_DIR", "unquoted-variable"),
        ('"$CLAUDE_PROJECT_DIR"/guard.sh', "project-path"),
        ("./relative.sh", "project-path"),
        ("echo 'unclosed", "syntax"),
    ],
)
def test_a_hook_that_cannot_start_is_explained(home, command, cause):
    assert causes(home, command) == [cause]


@pytest.mark.parametrize(
    "command",
    [
        "~/good.sh 2>/dev/null || exit 2",
        '"$HOME/my hooks/good.sh"',
        "~/my\\ hooks/good.sh",
        "sh ~/plain.sh",
        "python3 ~/crlf.py",
        "python3 -c 'import sys'",
        "[ -x ~/missing.sh ] && ~/missing.sh",
        "command -v no-such-node && no-such-node",
    ],
)
def test_a_sound_or_unknowable_hook_raises_no_alarm(home, command):
    assert causes(home, command) == []


def test_the_exec_form_is_not_split_at_spaces(home):
    assert causes(home, "sh", args=[f"{home}/my hooks/good.sh"]) == []
    assert causes(home, "sh", args=[f"{home}/missing.sh"]) == ["missing"]


def test_an_unquoted_home_with_a_space_is_found(home):
    assert causes(home / "Jo Doe", "$HOME/good.sh") == ["space"]
    assert causes(home / "Jo Doe", "~/good.sh") == []
