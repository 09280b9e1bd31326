"""Files that a trial must leave as they are. Their names start at `/`."""

import os
from collections.abc import Iterable
from pathlib import Path

from rollback import durable, git
from rollback.entries import (
    Entries,
    Entry,
    differences,
    inspect,
    kind_of,
    observe,
    parent_of,
    scan,
    verified_chunks,
)
from rollback.errors import Refused
from rollback.links import real_path

ROOT = Path("/")


def locate(requested: Iterable[Path], root: Path, changed: list[str], store: Path) -> list[Path]:
    """The real paths to protect: a link and its target, and a relative path both in `root` and here."""
    located = []
    for request in requested:
        paths = [path for path in (root / request, request.absolute()) if os.path.lexists(path)]
        if not paths:
            raise Refused(f"There is no {request} to protect. Nothing was changed.")
        located += [Path(real_path(path)) for path in paths]
        located += [Path(real_path(path.parent), path.name) for path in paths if path.is_symlink()]
    for path in located:
        for other in (*changed, str(store)):
            if f"{other}/".startswith(os.path.join(path, "")):
                raise Refused(f"{path} is protected, but this publish writes {other}. Nothing was changed.")
    return located


def modified_in_checkout(root: Path, changed: list[str]) -> list[Path]:
    """Tracked files under `root` with uncommitted changes, other than those that the trial changes."""
    top = next((folder for folder in (root, *root.parents) if os.path.lexists(folder / ".git")), None)
    if top is None:
        return []
    status = git.run(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", ".")
    paths = {os.path.join(top, os.fsdecode(line[3:])) for line in status.split(b"\0") if line}
    return [Path(path) for path in sorted(paths - set(changed)) if not os.path.isdir(path)]


def snapshot(paths: Iterable[Path]) -> dict[str, Entry | None]:
    entries: dict[str, Entry | None] = {}
    for path in dict.fromkeys(paths):
        name = str(path.relative_to(ROOT))
        entries[name] = inspect(path)
        if kind_of(entries[name]) == "folder":
            entries.update(scan(ROOT, name))
    return {name: entry for name, entry in entries.items() if kind_of(entry) != "special"}


def copy(protected: Entries, folder: Path) -> None:
    scratch = durable.Batch()
    for name, entry in protected.items():
        if entry and entry.kind == "file":
            scratch.create(f"{folder}/{name}", verified_chunks(f"/{name}", entry.sha256))


def changed(protected: Entries) -> list[str]:
    return [f"/{name}" for name in differences(ROOT, expected(protected))]


def outermost(protected: Entries) -> list[str]:
    return [name for name in protected if parent_of(name) not in protected]


def expected(protected: Entries) -> dict[str, Entry | None]:
    """The snapshot, and None for whatever has since appeared in a protected folder."""
    folders = (name for name in outermost(protected) if kind_of(protected[name]) == "folder")
    still_folders = (name for name, entry in observe(ROOT, folders).items() if kind_of(entry) == "folder")
    return {**dict.fromkeys(snapshot(ROOT / name for name in still_folders)), **protected}
