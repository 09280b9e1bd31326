"""Finds what the gates decided in the logs of all runs, and opens only the logs that can hold it."""

import contextlib
import heapq
import itertools
import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from warden.base.errors import WardenError
from warden.coordination.cursors import Cursor
from warden.coordination.entries import main_run
from warden.coordination.log import Entry, Log
from warden.coordination.runs import Run, RunLogs, newest_first, newest_runs_first, seconds_of
from warden.model.event import Moment

OBJECTIONS = ("deny", "ask", "would deny", "would ask")
WORTH_REMEMBERING = 100  # fewer logs than this are searched in a few milliseconds

_READER = "objections"
_WOULD = re.compile(r"([^:]+) (would (?:deny|ask))(?::|$)")
_SIGNS = (b'"decision": "deny"', b'"decision": "ask"', b" would deny", b" would ask")
_SLACK_SECONDS = 2  # a file's time is coarse, and an entry is dated before it is written


def objections_in(entry: Entry) -> list[tuple[str, str]]:
    """Each gate or guard that objected, with one of OBJECTIONS."""
    made = [(entry["gate"], entry["decision"])] if entry.get("decision") in OBJECTIONS else []
    return made + [(found[1], found[2]) for found in map(_WOULD.match, entry.get("observed", ())) if found]


def runs_since(root: Path, since: float, *, objected: bool = False) -> Iterator[Run]:
    """The last to be written comes first. With `objected`, only those in which something was stopped."""
    began, runs = time.time(), RunLogs(root).scan(since - _SLACK_SECONDS if since else -math.inf)
    if not objected:
        yield from newest_runs_first(runs)
        return
    # Each log that was last written before `until` has been searched, so only newer ones are opened.
    until, known = -math.inf, set()
    with contextlib.suppress(OSError, WardenError, LookupError, TypeError):
        if (kept := Cursor(root, _READER).kept)["until"] <= began:
            until, known = kept["until"], set(kept["runs"])
    found, newer = [], 0
    for run in newest_runs_first(each for each in runs if each.id in known or each.changed >= until):
        newer += run.changed >= until
        if run.id in known or _may_object(run):
            found.append(run.id)
            yield run  # whoever has enough stops here, and no older log is opened
    if not since and newer >= WORTH_REMEMBERING:
        with contextlib.suppress(OSError, WardenError), (cursor := Cursor(root, _READER)).held():
            cursor.kept = {"until": began - _SLACK_SECONDS, "runs": found}
            cursor.save()


def latest(
    runs: Iterable[Run], count: int | None, since: float = 0, *, objected: bool = False
) -> list[Entry]:
    """The last `count` verdicts, oldest first. The runs come newest first, so the rest need not be read."""
    newest: list[tuple[float, int, Entry]] = []  # a heap
    numbers = itertools.count(0, -1)
    for run in runs:
        if len(newest) == count and run.changed + _SLACK_SECONDS < newest[0][0]:
            break
        wanted = (each for each in _verdicts(run, since) if not objected or objections_in(each[1]))
        for seconds, entry in itertools.islice(wanted, count):
            add = heapq.heappushpop if len(newest) == count else heapq.heappush
            add(newest, (seconds, next(numbers), entry))
    return [entry for _, _, entry in sorted(newest)]


def summary(runs: Iterable[Run], since: float) -> dict[str, Any]:
    """Counts in all, and by project, gate and guard. A project is where a conversation began."""
    counted: dict[str, Counter[str]] = defaultdict(Counter)  # by conversation
    objectors: dict[str, Counter[str]] = defaultdict(Counter)
    folders: dict[str, str] = {}
    for run in runs:
        conversation, entry = main_run(run.id), None
        for _, entry in _verdicts(run, since):
            counts = counted[conversation]
            counts["prompts"] += entry["moment"] == Moment.PROMPT
            counts["calls"] += entry["moment"] == Moment.BEFORE_TOOL
            counts["kept"] += any(note.startswith("kept ") for note in entry.get("observed", ()))
            for who, what in objections_in(entry):
                counts[what] += 1
                objectors[who][what] += 1
        if entry and (run.id == conversation or conversation not in folders):
            folders[conversation] = entry.get("root") or _root_of(run) or entry.get("folder", "")
    projects: dict[str, Counter[str]] = defaultdict(Counter)
    for conversation, counts in counted.items():
        projects[folders[conversation]].update(counts, conversations=1)
    columns = ("conversations", "prompts", "calls", *OBJECTIONS, "kept")
    guards = {who.removeprefix("guard "): each for who, each in objectors.items() if who.startswith("guard ")}
    gates = {who: each for who, each in objectors.items() if not who.startswith("guard ")}
    return {
        "total": _row(sum(projects.values(), Counter[str]()), columns),
        "projects": _rows(projects, columns),
        "gates": _rows(gates, OBJECTIONS),
        "guards": _rows(guards, OBJECTIONS),
    }


def _rows(counted: dict[str, Counter[str]], columns: tuple[str, ...]) -> dict[str, dict[str, int]]:
    busiest_first = sorted(counted, key=lambda name: (-counted[name].total(), name))
    return {name: _row(counted[name], columns) for name in busiest_first}


def _row(counts: Counter[str], columns: tuple[str, ...]) -> dict[str, int]:
    return {name.replace(" ", "_"): counts[name] for name in columns}


def _verdicts(run: Run, since: float) -> Iterator[tuple[float, Entry]]:
    """Newest first, each with its time."""
    seen = set()
    for entry in newest_first(run.file):
        seconds = seconds_of(entry)
        if seconds + _SLACK_SECONDS < since:
            return
        if seconds >= since and "moment" in entry and entry["id"] not in seen:
            seen.add(entry["id"])
            yield seconds, entry


def _root_of(run: Run) -> str:
    with contextlib.suppress(OSError), Log(run.file) as log:
        return str((log.entry_at(0) or {}).get("root", ""))
    return ""


def _may_object(run: Run) -> bool:
    with contextlib.suppress(OSError), Log(run.file) as log:
        return log.holds_any(_SIGNS)
    return True  # it may be readable later
