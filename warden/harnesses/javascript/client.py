"""The client, ask.js, and what it has to be told."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from warden.base.paths import Paths
from warden.launcher.script import wired_command
from warden.model.event import Moment

NAME = "ask.js"


@functools.cache
def source(name: str) -> str:
    """By its path from this folder. Kept in memory, so that a heal works while the package is replaced."""
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def settings(harness: str, paths: Paths, spelt: Callable[[Path], str]) -> dict[str, Any]:
    """What the client imports as `installed`. `spelt` names a file in the state folder."""
    return {
        "harness": harness,
        "link": spelt(paths.state_dir),
        "socket": spelt(paths.socket),
        "launcher": spelt(paths.launcher),
        "failOpenMarker": spelt(paths.fail_open_marker),
        "commands": {moment: wired_command(harness, moment) for moment in Moment},
        "environment": {"PATH": os.defpath},
    }
