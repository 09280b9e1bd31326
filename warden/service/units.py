"""What both managers need: the template, the service's environment, and a way to call the manager."""

import functools
import os
import shlex
from pathlib import Path
from typing import NamedTuple

from rollback import process_runner
from warden.base import root_only
from warden.base.errors import WardenError
from warden.base.paths import Paths

CALL_SECONDS = 60
FOREGROUND = "Or run the supervisor yourself, with `warden run`."
_SYSTEM_PATH = (
    *("/opt/homebrew/bin", "/run/current-system/sw/bin", "/usr/local/bin"),
    *("/usr/bin", "/bin", "/usr/sbin", "/sbin"),
)


class NoManager(WardenError):
    """No service manager can be used here. The message says why, and how to get one."""


class Reply(NamedTuple):
    command: str
    status: int | None  # None if the program did not finish
    output: str

    @property
    def ok(self) -> bool:
        return self.status == 0

    def __str__(self) -> str:
        return f"`{self.command}` failed: {self.output.rstrip('.') or f'exit status {self.status}'}."


def call(*command: str) -> Reply:
    status, output, errors = process_runner.run(command, os.environ, CALL_SECONDS)
    said = " ".join((output + errors).decode(errors="replace").split())
    return Reply(
        shlex.join(command), status, f"no answer within {CALL_SECONDS} s" if status is None else said
    )


@functools.cache
def template(name: str) -> bytes:
    return (Path(__file__).parent / "templates" / name).read_bytes()


def environment(paths: Paths) -> dict[str, str]:
    """The PATH is fixed, so that the unit does not depend on the shell that ran the install."""
    own = [str(paths.home / folder) for folder in (".local/bin", ".nix-profile/bin")]
    folders = [folder for folder in (*own, *_SYSTEM_PATH) if ":" not in folder]
    if paths.is_managed:  # Homebrew's folder, for one, belongs to a user
        folders = [folder for folder in _SYSTEM_PATH if not root_only.fault(Path(folder), Path("/"))]
    return {**paths.environment(), "PATH": ":".join(folders)}


def require_text(*values: str) -> None:
    for value in values:
        if any(c < " " or c == "\x7f" or "\ud800" <= c <= "\udfff" for c in value):
            raise WardenError(
                f"A service file cannot hold {value!a}: it has a control character, or is not UTF-8. "
                "No service was installed. Rename the folder, or use `warden install --no-service`."
            )


def holds(unit_file: Path, content: bytes) -> bool:
    try:
        return unit_file.read_bytes() == content
    except OSError:
        return False
