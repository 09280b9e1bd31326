"""Which run is calling `warden note` or `warden orient`.

An agent's shell command passes the hook just before it runs, so the caller is the run that is in the middle
of such a call. A folder or a time would only be a guess.
"""

import itertools
import re
import time

from warden.coordination.entries import text_of
from warden.coordination.log import Entry
from warden.coordination.runs import Run, RunLogs, newest_first, seconds_of

_LONGEST_WAIT_SECONDS = 600  # for the user's permission
_MOST_ENTRIES = 100


def callers(logs: RunLogs, command: str) -> list[str]:
    """The runs with an unfinished call of `warden COMMAND` that names no run."""
    since = time.time() - _LONGEST_WAIT_SECONDS
    return [run.id for run in logs.all() if run.changed > since and _is_calling(run, command, since)]


def _is_calling(run: Run, command: str, since: float) -> bool:
    finished = []
    for entry in itertools.islice(newest_first(run.file), _MOST_ENTRIES):
        moment = entry.get("moment")
        if moment in ("prompt", "stop", "session-start") or seconds_of(entry) < since:
            break
        if moment == "after-tool":
            finished.append(_call(entry))
        elif moment == "before-tool" and _call(entry) in finished:
            finished.remove(_call(entry))
        elif moment == "before-tool" and entry.get("decision") != "deny" and _runs(text_of(entry), command):
            return True
    return False


def _call(entry: Entry) -> object:
    return entry["source"].get("call") or text_of(entry)


def _runs(text: str, command: str) -> bool:
    return bool(re.search(rf"""\bwarden["']?\s+{command}\b(?![^\n;&|]*\s--(?:run|workstream)\b)""", text))
