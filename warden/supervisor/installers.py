"""Finds a running installer, which may be about to put warden's files back."""

import contextlib
import os
import re
from collections.abc import Sequence

import psutil

_PACKAGE_MANAGER = re.compile(r"pip[\d.]*|pipx|uv|brew(?:\.rb|\.sh)?|poetry|pdm|conda|(?:micro)?mamba")
_INSTALLING = re.compile(r"(?:re)?install(?:-all)?|upgrade(?:-all)?|update|sync|venv")
_MAKES_ENVIRONMENTS = {"venv", "virtualenv"}


def installer_is_running() -> bool:
    for process in psutil.process_iter():
        # On macOS psutil can raise SystemError for a process that is ending.
        with contextlib.suppress(psutil.Error, OSError, SystemError):
            if process.uids().real in (0, os.getuid()) and is_installer(process.cmdline()):
                return True
    return False


def is_installer(command: Sequence[str]) -> bool:
    words = [word for word in command if not word.startswith("-")]
    # The program itself, or the script or module that an interpreter was given.
    for index, name in enumerate(map(os.path.basename, words[:2])):
        if _PACKAGE_MANAGER.fullmatch(name):
            return any(map(_INSTALLING.fullmatch, words[index + 1 :]))
        if name in _MAKES_ENVIRONMENTS and (index == 0 or "python" in words[0].lower()):
            return True
    return False
