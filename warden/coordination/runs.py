"""An append-only log for each run: a conversation, or one sub-agent of it.

A run belongs for life to the workstream in which it began, and a sub-agent to that of its conversation.
"""

import contextlib
import functools
import json
import math
import os
import re
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from warden.base.errors import WardenError
from warden.base.records import encode_record, read_record
from warden.coordination import directory
from warden.coordination.entries import event_entry, has_lost_context, main_run, origin_of, run_id
from warden.coordination.log import Entry, Log
from warden.model.event import Event, Moment
from warden.model.verdict import Decision, Verdict

ACTIVE_SECONDS = 86400
ORIGINS = "origins"

_SUFFIX = ".jsonl"
_RUN_ID = re.compile(r"[\w%+~-]{1,160}(?:\.[\w%+~-]{1,64})?", re.ASCII)
_HOOK_PATIENCE_SECONDS = 0.5
_MANY_LOGS = 1000


class Run(NamedTuple):
    id: str
    workstream: str
    path: str
    changed: float
    size: int

    @property
    def file(self) -> Path:
        return Path(self.path)


class Census(NamedTuple):
    active: list[Run]  # the last to be written comes first
    is_large: bool
    total_bytes: int
    oldest: float


class RunLogs:
    def __init__(self, root: Path) -> None:
        self.root = root

    def all(self, since: float = -math.inf) -> list[Run]:
        """The last to be written comes first."""
        return newest_runs_first(self.scan(since))

    def active(self) -> list[Run]:
        return self.all(time.time() - ACTIVE_SECONDS)

    def scan(self, since: float = -math.inf) -> Iterator[Run]:
        """Those last written since a time, in no order, and without holding them all in memory."""
        return (_run(*each) for each in self._files() if each[2].st_mtime >= since)

    def census(self) -> Census:
        """All that the supervisor asks of the logs, from one pass over them."""
        since, active, logs, total, oldest = time.time() - ACTIVE_SECONDS, [], 0, 0, math.inf
        for workstream, file, status in self._files():
            logs, total, oldest = logs + 1, total + status.st_size, min(oldest, status.st_mtime)
            if status.st_mtime >= since:
                active.append(_run(workstream, file, status))
        return Census(newest_runs_first(active), logs > _MANY_LOGS, total, oldest)

    def _files(self) -> Iterator[tuple[str, os.DirEntry[str], os.stat_result]]:
        directory.check_format(self.root)
        for folder in directory.listing(self.root, "runs"):
            workstream = unquote(folder.name)
            for file in directory.listing(self.root, "runs", folder.name):
                try:
                    if file.name.endswith(_SUFFIX) and file.is_file():
                        yield workstream, file, file.stat()
                except FileNotFoundError:
                    continue

    def find(self, run: str, likely_workstream: str | None = None) -> Path | None:
        if not _RUN_ID.fullmatch(run):
            return None
        if likely_workstream and os.path.lexists(file := self._file(likely_workstream, run)):
            return file
        for folder in directory.listing(self.root, "runs"):
            if os.path.lexists(file := directory.inside(self.root, "runs", folder.name, run + _SUFFIX)):
                return file
        return None

    def workstream_for(self, run: str, otherwise: str) -> str:
        """Where a run that has no log yet, or has lost it, belongs."""
        if conversation := self.find(main_run(run), otherwise):
            return workstream_of_log(conversation)
        return str(self.origin(run).get("workstream", otherwise))

    def origin(self, run: str) -> Entry:
        """A copy of how the run began, by which a log that is lost is told from one that is new."""
        with contextlib.suppress(WardenError, OSError):
            if _RUN_ID.fullmatch(run):
                return read_record(self._origin_file(run)) or {}
        return {}

    def run_of_agent(self, harness: str, agent: str) -> str | None:
        """The run of the sub-agent with this id. None if it is the id of a conversation."""
        if self.origin(directory.escape(f"{harness}-{agent}")):
            return None
        with contextlib.suppress(WardenError, OSError):
            for file in directory.listing(self.root, ORIGINS):
                if file.name.startswith(f"{harness}-") and file.name.endswith(f".{agent}.json"):
                    return file.name.removesuffix(".json")
        return None

    def record_verdict(
        self, event: Event, verdict: Verdict, workstream: str, answered_by: str, *, keep_text: bool = True
    ) -> None:
        """A verdict changes no state, so the call does not wait for the disk."""
        origin = origin_of(event) | ({"broken": "missing"} if has_lost_context(event) else {})
        entry = event_entry(event, verdict, answered_by, keep_text=keep_text)
        self.record(run_id(event), workstream, entry, origin, patience=_HOOK_PATIENCE_SECONDS, sync=False)

    def was_denied(self, event: Event, workstream: str) -> bool:
        """Whether the last that the log says of this event's tool call is a denial before it."""
        if not (event.tool and (file := self.find(run_id(event), workstream))):
            return False
        with Log(file) as log:
            entry = (
                log.last_with(b'"call": %b' % json.dumps(event.tool.id).encode(), b'"decision": "deny"') or {}
            )
        return (entry.get("moment"), entry.get("decision")) == (Moment.BEFORE_TOOL, Decision.DENY)

    def record(
        self, run: str, workstream: str, entry: Entry, origin: Entry, *, patience: float, sync: bool
    ) -> Entry:
        """The entry as it is stored. `workstream` and `origin` count only if the run is new."""

        def beginning() -> Entry:
            return origin | ({"broken": "missing"} if self.origin(run) else {})

        directory.prepare(self.root)
        file = self.find(run, workstream) or self._begin(run, workstream, patience)
        entry = entry | {"run": run, "workstream": workstream_of_log(file)}
        with Log(file, writing=True) as log:
            with log.locked(patience):
                earlier = log.find_recent(entry["id"])
                if earlier and earlier.get("decision") != entry.get("decision"):
                    # A retry that is judged otherwise is news: no denial may be absent from the log.
                    entry["id"] += f"-{entry.get('decision')}"
                    earlier = log.find_recent(entry["id"])
                stored = earlier or log.append(entry, beginning)
            if sync:
                log.sync()
        if stored["at"] == 0 and not self.origin(run):
            kept = {key: stored[key] for key in ("workstream", "root", "transcript", "conversation")}
            directory.write(self.root, self._origin_file(run), encode_record(kept))
        return stored

    def _begin(self, run: str, workstream: str, patience: float) -> Path:
        # The lock keeps two first events, from two folders, from giving one run two logs.
        with directory.locked(self.root, "runs", patience):
            file = self.find(run) or self._file(self.workstream_for(run, workstream), run)
            directory.create(self.root, file)
        return file

    def _file(self, workstream: str, run: str) -> Path:
        return directory.inside(self.root, "runs", directory.escape(workstream), run + _SUFFIX)

    def _origin_file(self, run: str) -> Path:
        return directory.inside(self.root, ORIGINS, f"{run}.json")


def _run(workstream: str, file: os.DirEntry[str], status: os.stat_result) -> Run:
    return Run(file.name.removesuffix(_SUFFIX), workstream, file.path, status.st_mtime, status.st_size)


def newest_runs_first(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (-run.changed, run.id))


@functools.lru_cache(maxsize=256)
def workstream_of_log(file: Path) -> str:
    return unquote(file.parent.name)


def seconds_of(entry: Entry) -> float:
    return datetime.fromisoformat(entry["time"]).timestamp()


def newest_first(file: Path) -> Iterator[Entry]:
    """Whatever can be read of a log."""
    with contextlib.suppress(OSError), Log(file) as log:
        yield from (line.entry for line in log.backwards() if line.entry)
