"""A pause: for a time, nothing is healed and only self-protection judges calls."""

import contextlib
import time

from rollback import durable
from warden.errors import WardenError
from warden.paths import Paths
from warden.records import read_record, write_record

LONGEST_SECONDS = 7 * 86400


def begin(paths: Paths, seconds: float) -> float:
    # The wall clock, since a pause must also run out while the machine sleeps or is off.
    until = time.time() + seconds
    write_record(paths.pause_file, {"until": until})
    return until


def end(paths: Paths) -> None:
    durable.remove(paths.pause_file)


def until(paths: Paths) -> float:
    """When the pause ends or ended. A record that cannot be read is no pause."""
    with contextlib.suppress(WardenError, OSError, KeyError, TypeError, ValueError):
        return float((read_record(paths.pause_file) or {})["until"])
    return 0.0
