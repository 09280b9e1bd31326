"""Runs git, which applies patches and knows a checkout's modified files."""

import os
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

from rollback.errors import Refused

_TIMEOUT = 120


def run(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    seconds: float = _TIMEOUT,
    answers: Container[int] = (0,),
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Raises Refused unless git ends in time, with a status that is among `answers`."""
    # Inside a git hook, the inherited variables would point at another repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        result = subprocess.run(
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
            cwd=folder,
            env={**inherited, **(variables or {})},
            input=given,
            capture_output=True,
            timeout=seconds,
        )
    except FileNotFoundError:
        raise Refused("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise Refused(f"git did not answer within {seconds:.0f} s") from None
    if result.returncode not in answers:
        raise Refused(result.stderr.decode(errors="replace").strip())
    return result.stdout
