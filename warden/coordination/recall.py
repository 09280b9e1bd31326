"""What a run's own log says of it. Any doubt is `Unavailable`, never a guess."""

import contextlib
import itertools
from dataclasses import dataclass

from warden.base.errors import WardenError
from warden.coordination import directory
from warden.coordination.log import Entry, Log
from warden.coordination.runs import RunLogs, newest_first, workstream_of_log

_CHECKED_LINES = 200
_LAST_GOOD_ENTRIES = 5
_MOST_DECISIONS = 50
_PATIENCE_SECONDS = 0.3


@dataclass(frozen=True)
class Recalled:
    run: str
    workstream: str
    root: str
    conversation: str  # the key of the gates' records
    state: Entry | None = None
    handoff: Entry | None = None
    decisions: tuple[
        Entry, ...
    ] = ()  # newest first, without those that a later one of the same name replaced


class Unavailable(Exception):
    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause  # missing, locked, damaged, unreadable or unidentified


def recall(logs: RunLogs, run: str, *, lock: bool = True) -> Recalled:
    """Takes as long for a long log as for a short one."""
    try:
        directory.check_format(logs.root)
        file = logs.find(run)
        if file is None:
            raise Unavailable("missing", "This run has no log.")
        with Log(file) as log, log.locked(_PATIENCE_SECONDS) if lock else contextlib.nullcontext():
            marked = _marked(log, run)
            decisions = _decisions(log, marked.get("decision"))
    except (directory.Busy, PermissionError) as error:
        raise Unavailable("locked", "This run's log is locked, or is not readable by this user.") from error
    except (WardenError, OSError) as error:
        raise Unavailable("damaged", str(error)) from error
    root, conversation = (str(marked["start"].get(key, "")) for key in ("root", "conversation"))
    return Recalled(
        run,
        workstream_of_log(file),
        root,
        conversation,
        marked.get("state"),
        marked.get("handoff"),
        decisions,
    )


def last_good_entries(logs: RunLogs, run: str) -> list[Entry]:
    """Oldest first. What was said and noted is worth more than the tool calls around it."""
    try:
        file = logs.find(run) if directory.check_format(logs.root) else None
    except (WardenError, OSError):
        return []
    recent = itertools.islice(newest_first(file), _CHECKED_LINES) if file else ()
    own = [entry for entry in recent if entry["run"] == run]
    best = sorted(own, key=lambda entry: entry["type"] == "verdict")[:_LAST_GOOD_ENTRIES]
    return sorted(best, key=lambda entry: entry["time"])


def _decisions(log: Log, entry: Entry | None) -> tuple[Entry, ...]:
    """Each says where the one before it is."""
    found: dict[str, Entry] = {}
    for _ in range(_MOST_DECISIONS):
        if not (entry and entry["type"] == "decision"):
            break
        found.setdefault(entry.get("name") or entry["id"], entry)
        earlier = entry.get("earlier")
        entry = log.entry_at(earlier) if isinstance(earlier, int) and 0 <= earlier < entry["at"] else None
    return tuple(found.values())


def _marked(log: Log, run: str) -> dict[str, Entry]:
    damaged = Unavailable("damaged", f"{log.file} is damaged.")
    lines = list(itertools.islice(log.backwards(), _CHECKED_LINES))
    if not lines:
        raise Unavailable("missing", f"{log.file} is empty.")
    last = lines[0].sound
    if last and last.get("broken") == "missing":
        raise Unavailable("missing", f"The earlier part of this run is not in {log.file}.")
    if last is None or "broken" in last or "start" not in last["marks"]:
        raise damaged
    if not all(line.sound for line in lines if line.at >= last["marks"]["start"]):
        raise damaged
    marked = {}
    for name, at in last["marks"].items():
        entry = log.entry_at(at)
        if not (entry and entry["at"] == at and entry["run"] == run and name in ("start", entry["type"])):
            raise damaged
        marked[name] = entry
    return marked
