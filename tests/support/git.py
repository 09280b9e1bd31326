"""git, for the few tests that need it. They are skipped on a machine that has only Python."""

import shutil
import subprocess

import pytest

_MISSING = shutil.which("git", path="/usr/bin:/bin") is None

needs_git = pytest.mark.skipif(_MISSING, reason="needs git")


def git(folder, *arguments, given=None, check=True):
    if _MISSING:
        pytest.skip("needs git")
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    return subprocess.run(command, cwd=folder, input=given, check=check, capture_output=True).stdout
