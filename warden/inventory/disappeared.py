"""Tells a protection that has disappeared from one that was edited, upgraded, or left behind by git."""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import durable, process_runner
from standing_orders.deadlines import PATIENCE_SECONDS
from standing_orders.files import last_change
from standing_orders.history import KEEP_SECONDS
from standing_orders.repository import Repository, repositories
from warden.base.paths import Paths
from warden.base.records import DamagedRecord, read_record, short_hash, write_record
from warden.harnesses.claude.switches import LOCAL_FILE
from warden.inventory.protections import Protection

_ONE_COMMAND_SECONDS = 2.0  # between git's write of a file and its move of HEAD


class Loss(NamedTuple):
    protection: Protection
    time: float
    is_respelt: bool = False  # a rule one slip away took its place, which may as well have mended a typo


class Memory(NamedTuple):
    """Of one home or project."""

    known: list[Protection]
    lost: list[Loss]


def folder(paths: Paths) -> Path:
    return paths.state_dir / "protections"


def load(paths: Paths, project: Path | None) -> Memory:
    with contextlib.suppress(DamagedRecord, KeyError, TypeError):
        record = read_record(_file(paths, project)) or {}
        lost = [Loss(**each | {"protection": Protection(**each["protection"])}) for each in record["lost"]]
        return Memory([Protection(**each) for each in record["known"]], lost)
    return Memory([], [])


def save(paths: Paths, project: Path | None, memory: Memory) -> None:
    if memory == load(paths, project):
        return
    if not (memory.known or memory.lost):
        durable.remove(_file(paths, project))
        return
    lost = [each._asdict() | {"protection": each.protection._asdict()} for each in memory.lost]
    write_record(_file(paths, project), {"known": [each._asdict() for each in memory.known], "lost": lost})


def compared(
    before: Memory,
    present: Sequence[Protection],
    at_home: Sequence[Protection],
    is_undecided: Callable[[Protection], bool],
) -> Memory:
    """at_home: what holds in every project, so that a move there is no loss.

    is_undecided: its file is in the middle of a change, or cannot be read.
    """
    here, known = {each.id for each in (*present, *at_home)}, {each.id for each in before.known}
    new = [each for each in present if each.id not in known]
    missing = [each for each in before.known if each.id not in here]
    gone = [each for each in _without_successor(missing, new) if each.guards]
    gone = [old for old in gone if not any(each.denies_all_of(old) for each in (*present, *at_home))]
    undecided = list(filter(is_undecided, gone))
    by_git = functools.cache(_was_switched)
    lost = [each for each in before.lost if time.time() - each.time < KEEP_SECONDS]
    back = [each for each in new if not any(each.could_be_edit_of(old) for old in missing)]
    lost = [each for each in lost if not _is_back(each.protection, here, back)]
    for old in (each for each in gone if each not in undecided and not by_git(each.file)):
        lost.append(Loss(old, time.time(), any(each.is_one_slip_from(old) for each in new)))
    return Memory([*present, *undecided], lost)


def _without_successor(missing: list[Protection], new: list[Protection]) -> list[Protection]:
    """Unless it covers them, a new entry succeeds only one."""
    left = [old for old in missing if not any(each.covers(old) for each in new)]
    spare = [each for each in new if not any(map(each.covers, missing))]
    for succeeds in (Protection.could_be_edit_of, Protection.takes_place_of):
        for each in spare.copy():
            if old := next((old for old in left if succeeds(each, old)), None):
                left.remove(old)
                spare.remove(each)
    return left


def _is_back(old: Protection, here: set[str], new: list[Protection]) -> bool:
    return old.id in here or any(each.covers(old) or each.could_be_edit_of(old) for each in new)


def busy_repositories(file: Path) -> list[Repository]:
    """Those in which git is changing the file's work tree, or has stopped midway."""
    return [each for each in repositories(file) if each.is_locked() or each.operation()]


def _was_switched(name: str) -> bool:
    """Whether git made the file what it is, as it went to another commit."""
    file, exists = Path(name), os.path.exists(name)
    if not exists and file.match(str(LOCAL_FILE)):  # it is kept out of commits, so this was a `git clean`
        return False
    changed = last_change(file)
    for repository in repositories(file):
        is_gits = repository.has_this_version() if exists else repository.stage() is None
        heads = (repository.git_dir / each for each in ("HEAD", "logs/HEAD"))
        moved = max(map(last_change, filter(Path.exists, heads)), default=0.0)
        if is_gits and moved >= changed - _ONE_COMMAND_SECONDS * (not exists):
            moves = repository.moves(since=changed - _ONE_COMMAND_SECONDS)
            # Without a log, only HEAD itself has changed, as it does in a switch.
            if moves is None or (moves and _brought_this_version(repository, moves)):
                return True
    return False


def _brought_this_version(repository: Repository, moves: list[tuple[str, str]]) -> bool:
    """In `git reset --hard && git pull` HEAD moves too, but it is the reset that takes the guard."""
    commits = ["HEAD", *(commit for move in moves for commit in move)]
    asked = os.fsencode("".join(f"{commit}:{repository.name}\n" for commit in commits))
    environment = {name: os.environ[name] for name in ("HOME", "PATH") if name in os.environ}
    command = [*repository.command, "cat-file", "--batch-check=%(objectname)"]
    finished = process_runner.run(command, environment, PATIENCE_SECONDS, asked)
    if finished.status != 0:  # the log alone must do
        return True
    now, *blobs = (line.rpartition(b" ")[2] for line in finished.output.splitlines())  # or "missing"
    return any(old != new == now for old, new in zip(blobs[::2], blobs[1::2], strict=False))


def _file(paths: Paths, project: Path | None) -> Path:
    return folder(paths) / f"{short_hash(str(project)) if project else 'home'}.json"
