"""Keeps the directory bounded, by age and by size."""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

from rollback import durable
from warden.base.errors import WardenError
from warden.base.records import encode_record, read_record
from warden.coordination import directory
from warden.coordination.cursors import FOLDER as CURSORS
from warden.coordination.entries import main_run
from warden.coordination.log import Log
from warden.coordination.memory import items
from warden.coordination.memory.receipts import CITED, cited_file
from warden.coordination.runs import ACTIVE_SECONDS, ORIGINS, Census, Run, RunLogs
from warden.coordination.state import SPEAKERS, RecordKind

# Every other folder holds records that are named for a conversation.
_NOT_BY_CONVERSATION = ("runs", "active", CURSORS, CITED, items.FOLDER, SPEAKERS)
_ABANDONED_SECONDS = 3600
_DONE = "pruned.json"


def prune(root: Path, keep_seconds: float, most_bytes: int, kinds: Iterable[RecordKind]) -> None:
    if not directory.check_format(root):
        return
    logs, removed = RunLogs(root), set()
    if due := _due(logs, keep_seconds, most_bytes):
        with items.locked(root):
            mentioned = _mentioned_in_memory(root)
            removed = {run.id for run in due if _remove(root, run, mentioned)}
            for file in directory.listing(root, CITED):
                if file.name.removesuffix(".json") not in mentioned:
                    durable.remove(Path(file.path))
    markers = [kind.marker for kind in kinds if kind.marker]
    _remove_records(root, logs.scan(), removed, max(keep_seconds, ACTIVE_SECONDS), markers)
    _remove_temporary_files(root)
    with contextlib.suppress(OSError):  # on a full disk, the next start prunes again
        done = {"time": time.time(), "limits": [keep_seconds, most_bytes]}
        directory.write(root, directory.inside(root, CURSORS, _DONE), encode_record(done))


def can_wait(root: Path, census: Census, keep_seconds: float, most_bytes: int) -> bool:
    """Whether a start may leave it for an hour: it would be long and remove no log, or was done lately."""
    if census.is_large and _age(census.oldest) < keep_seconds and census.total_bytes <= most_bytes:
        return True
    with contextlib.suppress(OSError, WardenError, KeyError, TypeError):
        done = read_record(directory.inside(root, CURSORS, _DONE)) or {}
        return done["limits"] == [keep_seconds, most_bytes] and 0 <= _age(done["time"]) < ACTIVE_SECONDS
    return False


def make_due(root: Path) -> None:
    if directory.check_format(root):
        durable.remove(directory.inside(root, CURSORS, _DONE))


def bytes_past_limit(root: Path, census: Census, most_bytes: int) -> int:
    """Those of logs that may not be pruned."""
    if census.total_bytes <= most_bytes:
        return 0
    active = {main_run(run.id) for run in census.active}
    return max(sum(run.size for run in RunLogs(root).scan() if main_run(run.id) in active) - most_bytes, 0)


def _due(logs: RunLogs, keep_seconds: float, most_bytes: int) -> list[Run]:
    """One pass over the logs, unless they are past the size limit."""
    now, active, total, old = time.time(), set(), 0, []
    for run in logs.scan():
        total += run.size
        if now - run.changed < ACTIVE_SECONDS:
            active.add(main_run(run.id))
        elif now - run.changed > keep_seconds:
            old.append(run)
    due = [run for run in old if main_run(run.id) not in active]
    if total - sum(run.size for run in due) <= most_bytes:
        return due
    # Only the times and sizes are held, to find the time before which logs have to go.
    last = -math.inf
    for changed, size in sorted(
        (run.changed, run.size) for run in logs.scan() if main_run(run.id) not in active
    ):
        if total <= most_bytes:
            break
        last, total = changed, total - size
    return [run for run in logs.scan() if run.changed <= last and main_run(run.id) not in active]


def _mentioned_in_memory(root: Path) -> set[str]:
    """Every word, so that an item keeps its receipts even while its file is damaged or of a newer format."""
    texts = (file.read_text(errors="replace") for file in items.files(root))
    return {word for text in texts for word in re.findall(r"[\w%+~.-]+", text)}


def _remove(root: Path, run: Run, mentioned: set[str]) -> bool:
    with contextlib.suppress(FileNotFoundError, directory.Busy), Log(run.file) as log, log.locked(0):
        if run.file.stat().st_mtime != run.changed:
            return False
        for line in log.forwards() if run.id in mentioned else ():
            if line.entry and line.entry["id"] in mentioned:
                directory.write(root, cited_file(root, line.entry["id"]), encode_record(line.entry))
        durable.remove(run.file)
        return True
    return False


def _remove_records(
    root: Path, runs: Iterable[Run], removed: set[str], age: float, markers: list[str]
) -> None:
    """Those of conversations whose last log has just gone, and old ones of conversations that have none."""
    logged = {main_run(run.id) for run in runs}
    ended = {main_run(run) for run in removed} - logged

    def is_due(file: Path) -> bool:
        if file.parent.name == ORIGINS and file.stem in removed:
            return True
        if main_run(file.stem) in logged or file.stem == "active":
            return False
        return _age(file.stat().st_mtime) > (ACTIVE_SECONDS if main_run(file.stem) in ended else age)

    for folder in directory.listing(root):
        if folder.name in _NOT_BY_CONVERSATION or not _holds_records(Path(folder.path)):
            continue
        for each in directory.listing(root, folder.name):
            if main_run(each.name) in logged and each.name.removesuffix(".json") not in removed:
                continue  # as nearly all are, so no path is built for them
            file = Path(each.path)
            with contextlib.suppress(FileNotFoundError, directory.Busy):
                if file.suffix in (".json", *markers) and is_due(file):
                    with directory.locked(root, folder.name, 1.0):
                        if is_due(file):
                            for suffix in (*markers, file.suffix):  # a marker alone would count as a record
                                durable.remove(file.with_suffix(suffix))


def _holds_records(folder: Path) -> bool:
    """A StateRecord leaves its lock. A folder without one is someone else's."""
    return folder.name == ORIGINS or (folder / ".lock").exists()


def _remove_temporary_files(root: Path) -> None:
    for folder, folders, files in os.walk(root):
        for name in (*files, *folders):
            if name.endswith(durable.TEMPORARY_SUFFIX):
                path = os.path.join(folder, name)
                with contextlib.suppress(FileNotFoundError):
                    if _age(os.lstat(path).st_mtime) > _ABANDONED_SECONDS:
                        durable.remove_tree(path)


def _age(changed: float) -> float:
    return time.time() - changed
