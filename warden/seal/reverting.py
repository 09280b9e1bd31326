"""Puts stored versions in the place of files, after keeping those."""

import contextlib
import os
from pathlib import Path

from rollback import durable
from rollback.entries import Change, Entry, chunks, digest, verified_chunks
from warden.base.errors import WardenError
from warden.base.records import write_record
from warden.seal.scanning import entry_at, is_within, located
from warden.seal.store import Changes, Store, encoded


def revert(store: Store, changes: Changes) -> str:
    """Takes each path from `after` to `before`. Returns the id by which that is undone. Hold the lock."""
    for path, change in changes.items():
        _require_possible(store, path, change, changes)
    replaced = {path: change.after for path, change in changes.items()}
    store.keep(replaced)
    id = f"{int(max(store.revert_ids(), default='0')) + 1:04}"
    write_record(store.reverts / f"{id}.json", {"replaced": encoded(replaced)})
    # What goes comes first: it may be in the way, as a link in the place of a folder is.
    for path, change in sorted(changes.items(), key=lambda each: (each[1].before is not None, each[0])):
        try:
            _put(store, Path(path), change)
        except (OSError, WardenError) as error:
            raise WardenError(
                f"{error} The revert stopped there. `warden revert --undo {id}` undoes it."
            ) from None
    return id


def undoing(store: Store, id: str) -> dict[str, Change]:
    """The changes whose revert undoes that one."""
    pairs = {path: Change(entry, entry_at(path)) for path, entry in store.replaced_by(id).items()}
    return {path: change for path, change in pairs.items() if change.before != change.after}


def _require_possible(store: Store, path: str, change: Change, changes: Changes) -> None:
    trouble, copy = "", store.copies / (change.before.sha256 if change.before else "")
    going = [other for other, each in changes.items() if each.before is None] if located(path) != path else []
    if any(entry and entry.kind == "special" for entry in change):
        trouble = "is, or was, something that warden cannot copy"
    elif located(path) != path and not is_within(going, os.path.dirname(path)):
        trouble = "now lies behind a link"
    elif change.before and change.before.sha256 and not (copy.exists() and digest(chunks(copy)) == copy.name):
        trouble = f"has no sound copy in {store.copies}"
    if trouble:
        raise WardenError(f"{path} {trouble}, so nothing was changed. Name the other files to revert those.")


def _put(store: Store, path: Path, change: Change) -> None:
    wanted, batch, staged = change.before, durable.Batch(), durable.temporary_beside(path)
    try:
        if wanted:
            _stage(store, batch, staged, path, wanted)
        if entry_at(str(path)) != change.after:
            raise WardenError(f"{path} has just changed again, and was left as it is.")
        if wanted:
            _remove_empty_folders(path)
            durable.move(staged, path)
        else:
            durable.remove(path)
    finally:
        durable.discard(staged)


def _stage(store: Store, batch: durable.Batch, staged: Path, path: Path, wanted: Entry) -> None:
    if wanted.kind == "link":
        batch.link(str(staged), wanted.target)
    else:
        content = verified_chunks(str(store.copies / wanted.sha256), wanted.sha256)
        batch.create(str(staged), content, wanted.mode, succeeds=str(path))
    batch.sync()


def _remove_empty_folders(path: Path) -> None:
    if not path.is_symlink():
        for folder, _, _ in os.walk(path, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
