"""Signs that someone is at work on a file, which no write may then disturb."""

import re
import shlex
from collections.abc import Collection, Iterable
from pathlib import Path

from standing_orders.orders import Finding
from standing_orders.repository import Repository
from standing_orders.writers import has_writer

# These are over in a moment, unless something has gone wrong.
BRIEF_CAUSES = ("open-for-writing", "git-lock")

# A row of equals signs is left out: alone, it may underline a heading in a long string.
_CONFLICT_MARKER = re.compile(rb"^(?:\xef\xbb\xbf)?(?:<{7,}|>{7,}|\|{7,})(?: |\r?$)", re.MULTILINE)


def work_on(
    path: Path, data: bytes | None, around: Iterable[Repository], old_stashes: Collection[str] | None
) -> Finding | None:
    """Why the file, which holds `data`, must be left alone for now.

    old_stashes: those that were there when the file was last in order, if that is known.
    """
    if data and (marker := _CONFLICT_MARKER.search(data)):
        line = data.count(b"\n", 0, marker.start()) + 1
        detail = f"{path} has conflict markers, from line {line}."
        return _finding("conflict", detail, "Resolve the conflict, or indent lines that only look like one.")
    for repository in around:
        if work := _work_of_git(repository, path, data is None, old_stashes):
            return work
    if data is not None and has_writer(path):
        remedy = f"Let it finish. `lsof {shlex.quote(str(path))}` names it."
        return _finding("open-for-writing", f"A program has {path} open for writing.", remedy)
    return None


def _work_of_git(
    repository: Repository, path: Path, missing: bool, old_stashes: Collection[str] | None
) -> Finding | None:
    # The lock is looked at before the index: git gives up the one by making it the other.
    locked, stage = repository.is_locked(), repository.stage()
    # git may have removed a missing file, and would refuse to bring it back over a new one.
    if (stage is not None or missing) and (name := repository.operation()):
        end = repository.to_type(name, "reset" if name == "bisect" else "--abort")
        detail = f"{path} is in a repository that is in the middle of `git {name}`."
        return _finding("git-operation", detail, f"Finish it, or run `{end}`.")
    if stage:
        remedy = f"Resolve it, then run `{repository.to_type('add', repository.name)}`."
        return _finding("conflict", f"{path} has a conflict that git counts as unresolved.", remedy)
    if locked:
        return _finding("git-lock", f"{path} is in a repository that git has locked.", "Let git finish.")
    # No command runs for a stash, but the usual next steps, pull and pop, both refuse a changed file.
    stashed = old_stashes is not None and repository.stashes().keys() - old_stashes
    if stashed and (missing or repository.has_this_version()):
        detail = f"{path} is in a repository whose changes were stashed, and a write would block the pop."
        remedy = f"Run `{repository.to_type('stash', 'pop')}`, or drop that stash."
        return _finding("git-stash", detail, remedy)
    return None


def _finding(cause: str, detail: str, remedy: str) -> Finding:
    return Finding(cause, detail, remedy, healable=False)
