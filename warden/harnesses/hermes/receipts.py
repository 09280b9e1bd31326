"""Evidence of what Hermes really did: which processes loaded the plugin, and whether tools ran without it."""

import contextlib
import fcntl
import json
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from standing_orders import Finding
from warden.base.text import show_duration

# Hermes stores a tool's result some time after the hook that saw it.
_STORING_SECONDS = 60.0
_NEWS_SECONDS = 600.0

_LAST_RESULT = "SELECT id, timestamp FROM messages WHERE role = 'tool' ORDER BY id DESC LIMIT 1"
# Branching or compacting a session stores old results again, under a new time.
_IS_A_COPY = """
    SELECT 1 FROM messages AS new JOIN messages AS old USING (role, tool_call_id, content)
    WHERE new.id = ? AND old.id < new.id LIMIT 1
"""


def loaded_plugin(folder: Path, pid: int) -> str | None:
    """The digest of the plugin that this process has. A receipt that nobody locks is a dead process's."""
    with contextlib.suppress(OSError, ValueError, KeyError), (folder / f"{pid}.json").open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return str(json.load(file)["plugin"])
    return None


def unseen_activity(database: Path, last_call: Path, plugin: Path) -> Iterator[Finding]:
    """Silence alone is no fault. Silence while Hermes's own records show tools at work is."""
    quiet_since = max(modified(last_call) + _STORING_SECONDS, modified(plugin), time.time() - _NEWS_SECONDS)
    if ran := _tool_ran_after(database, quiet_since):
        yield Finding(
            "unseen-activity",
            f"By {database}, Hermes ran a tool {show_duration(max(time.time() - ran, 0))} ago "
            "without calling warden.",
            "Restart Hermes, and not in safe mode.",
        )


def unheard_messages(marker: Path) -> Iterator[Finding]:
    """The plugin leaves the marker while the gateway lacks the internals through which it listens."""
    if marker.exists():
        yield Finding(
            "unheard-messages",
            "This Hermes's gateway does not show warden the messages that you send while the agent works. "
            "A ban, or a `/warden` command, may then be missed.",
            "Send `/stop` before such a message, until a newer warden supports this Hermes.",
            warning=True,
        )


def modified(file: Path) -> float:
    with contextlib.suppress(OSError):
        return file.stat().st_mtime
    return 0.0


def _tool_ran_after(database: Path, since: float) -> float | None:
    log = database.with_name(f"{database.name}-wal")
    if max(modified(database), modified(log)) <= since:
        return None
    # Even a reader creates SQLite's side files, unless it is told that nobody is writing.
    address = f"{database.as_uri()}?{'mode=ro' if log.exists() else 'immutable=1'}"
    with (
        contextlib.suppress(sqlite3.Error, TypeError),  # no result yet, or a layout that is not known
        contextlib.closing(sqlite3.connect(address, timeout=0.2, uri=True)) as connection,
    ):
        id, stored = connection.execute(_LAST_RESULT).fetchone()
        if stored > since and not connection.execute(_IS_A_COPY, [id]).fetchone():
            return float(stored)
    return None
