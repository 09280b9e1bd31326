"""Settings that are kept in git and linked into the home, as people keep their dotfiles."""

import os
import shutil
import subprocess

import pytest

from tests.support.git import git
from tests.support.isolation import OUTER_ENVIRONMENT

# Options for git with which an interactive rebase stops before its first step.
STOP_AT_ONCE = ("-c", r"""sequence.editor=f() { t=$(cat "$1"); printf 'break\n%s\n' "$t" > "$1"; }; f""")


def tool(name, *arguments, folder):
    """Runs the real stow or chezmoi, and skips the test where that is not installed."""
    program = shutil.which(name, path=OUTER_ENVIRONMENT.get("PATH", os.defpath))
    if program is None:
        pytest.skip(f"needs {name}")
    done = subprocess.run(
        [program, *map(str, arguments)], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit(tree, message="change"):
    git(tree, "add", "--all")
    git(tree, "commit", "--allow-empty", "--message", message)


def changed(tree):
    return git(tree, "status", "--porcelain").decode().splitlines()
