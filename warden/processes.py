"""Running the wired command as a harness would."""

from pathlib import Path

from rollback.process_runner import run

__all__ = ["bare_environment", "run"]


def bare_environment(home: Path) -> dict[str, str]:
    """The least that a harness could give a hook."""
    return {"PATH": "/usr/bin:/bin", "HOME": str(home)}
