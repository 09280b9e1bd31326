"""Which run is calling `warden note` or `warden orient`.

An agent's shell command passes the hook just before it runs, so the caller is the run that is in the middle
of such a call. A folder or a time would only be a guess.
"""

import itertools
import time

from warden.coordination.entries import calls_of, text_of
from warden.coordination.log import Entry
from warden.coordination.recall import Unavailable
from warden.coordination.runs import Run, RunLogs, newest_first, seconds_of

_LONGEST_WAIT_SECONDS = 600  # for the user's permission
_MOST_ENTRIES = 100
_MOST_CANDIDATES = 20


class Unidentified(Unavailable):
    def __init__(self, candidates: list[Run]) -> None:
        super().__init__(
            "unidentified",
            "warden cannot tell which run is meant. An agent gives --run with the id that it was told at "
            "its start, and never picks one from a list. A person can give --workstream.",
        )
        self.candidates = [run.id for run in candidates[:_MOST_CANDIDATES]]


def identify(
    logs: RunLogs, command: str, run: str | None, workstream: str | None, *, by_a_person: bool
) -> str:
    """The run that is named, or the workstream's only active one, or the only one that is calling."""
    if run is not None:
        return run
    active = [each for each in logs.active() if workstream in (None, each.workstream)]
    since = time.time() - _LONGEST_WAIT_SECONDS
    if workstream is not None:
        meant = active
    else:
        meant = [each for each in active if not by_a_person and _is_calling(each, command, since)]
    if len(meant) != 1:
        raise Unidentified(meant or active)
    return meant[0].id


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
        elif moment == "before-tool" and entry.get("decision") != "deny" and command in calls_of(entry):
            return True
    return False


def _call(entry: Entry) -> object:
    return entry["source"].get("call") or text_of(entry) or calls_of(entry)
