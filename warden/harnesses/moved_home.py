"""A setting that moves HOME is an off switch: a harness finds its hooks by HOME, and they find warden."""

import os
import re
from pathlib import Path

import standing_orders  # its Finding is slow to load, and a tool call needs none

HOME = "HOME"

_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?HOME[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))""", re.MULTILINE
)


def is_elsewhere(value: object, home: Path) -> bool:
    return value is not None and os.path.normpath(str(value)) != str(home)


def moved_by_env_file(text: str, home: Path) -> bool:
    """Only this one variable is read. The file's other lines hold keys."""
    values = ["".join(groups) for groups in _ASSIGNMENT.findall(text.removeprefix("\ufeff"))]
    return bool(values) and values[-1] not in ("$HOME", "${HOME}") and is_elsewhere(values[-1], home)


def env_file_objection(home: Path, before: str | None, after: str) -> str | None:
    moves = moved_by_env_file(after, home) and not moved_by_env_file(before or "", home)
    return "it moves HOME, which turns the hooks off" if moves else None


def env_file_finding(file: Path, title: str) -> "standing_orders.Finding":
    detail = f"{file} moves HOME, which leads {title} away from warden's hooks."
    return standing_orders.Finding("home-moved", detail, f"Remove that line, then restart {title}.")
