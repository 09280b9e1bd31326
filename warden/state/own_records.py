"""What is wrong with warden's own config and records. The orders and the fallback both report from here."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from warden.base.paths import Paths
from warden.config import validated
from warden.state.situation import Situation

INVALID = "invalid-config"


class Trouble(NamedTuple):
    cause: str
    detail: str
    remedy: str


def config_troubles(situation: Situation) -> Iterator[Trouble]:
    if situation.config_problem:
        yield Trouble(INVALID, situation.config_problem, "warden takes the file up as soon as it is mended.")
    for file in removed_configs(situation.paths):
        yield Trouble(
            f"removed:{file.name}",
            f"{file} is missing or empty, so the settings that it had no longer hold.",
            "Put it back. If it is meant to be gone, `warden install` accepts that.",
        )


def removed_configs(paths: Paths) -> list[Path]:
    return [file for file, record in _configs(paths) if validated.was_removed(file, record)]


def deletion_marker(paths: Paths) -> Path:
    """There from when the supervisor made the state folder anew until the user has taken note."""
    return paths.state_dir / "was-deleted"


def accept_losses(paths: Paths) -> None:
    for file, record in _configs(paths):
        validated.accept_removal(file, record)
    durable.remove(deletion_marker(paths))


def _configs(paths: Paths) -> list[tuple[Path, Path]]:
    return [(paths.config_file, paths.policy_file), (paths.ledger_file, paths.ledger_record)]
