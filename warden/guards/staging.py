"""Fetches, validates and copies the guards of some sources. Nothing of a source is run."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rollback import Release, durable, preview, releases
from rollback.entries import inside
from warden.base.errors import UsageError, WardenError
from warden.config.guard_sources import is_git_url, is_shipped_name
from warden.guards.git_source import Commit
from warden.guards.manifest import Guard
from warden.guards.origin import ORIGIN_NAME, Origin
from warden.guards.publishing import require_publishable
from warden.guards.schema import read_guard
from warden.guards.sources import LAYOUTS, Source, shipped_names, without_password
from warden.guards.store import MANIFEST_NAME


class Staged(NamedTuple):
    """A private copy of one guard, so that what the user has seen is what goes live."""

    guard: Guard
    folder: Path
    origin: Origin
    shown: str  # what to call its folder


def stage(sources: Iterable[Source], scratch: Path) -> list[Staged]:
    found: dict[str, Staged] = {}
    for number, source in enumerate(dict.fromkeys(sources)):
        for each in _stage(source, scratch / str(number)):
            if (other := found.setdefault(each.guard.name, each)) is not each:
                raise UsageError(
                    f"Two guards are named {each.guard.name}: {other.shown} and {each.shown}. "
                    "Nothing was changed. Rename one, or leave it out."
                )
    return list(found.values())


def stage_live(found: Iterable[Release], scratch: Path) -> list[Staged]:
    """Copies of live releases, whose cases can then run without changing them."""
    staged = []
    for name, _, folder in found:
        preview.add_staged(releases.read_source(folder), inside(folder), scratch / name)
        staged.append(Staged(read_guard(folder), scratch / name, Origin(), str(folder)))
    return staged


def _stage(source: Source, scratch: Path) -> Iterator[Staged]:
    commit, place = "", without_password(source.place)
    if source.is_git:
        fetched = Commit(source.place, source.rev, scratch / "repository")
        commit, folders = fetched.id, {}
        for number, name in enumerate(_folders_among(fetched.files)):
            fetched.extract(name, scratch / f"fetched-{number}")
            folders[scratch / f"fetched-{number}"] = os.path.join(place, name).rstrip("/")
    else:
        folders = {folder: str(folder) for folder in source.folders()}
    if not folders:
        raise UsageError(_nothing_in(place))
    guards = {folder: _read(folder, shown) for folder, shown in folders.items()}
    together = tuple(sorted(guard.name for guard in guards.values()))
    origin = Origin(place, commit, source.table, source.paths, together)
    for number, (folder, guard) in enumerate(guards.items()):
        copy = scratch / f"copy-{number}" / guard.name
        preview.add_staged(releases.read_source(folder), inside(folder), copy)
        durable.Batch().create(str(copy / ORIGIN_NAME), [origin.encode()], 0o444)
        yield Staged(_read(copy, folders[folder], is_copy=True), copy, origin, folders[folder])


def _folders_among(files: Iterable[str]) -> list[str]:
    manifests = [PurePosixPath("/", name) for name in files if name.endswith(MANIFEST_NAME)]
    for layout in LAYOUTS:
        if found := [str(file.parent)[1:] for file in manifests if file.match(f"/{layout}")]:
            return found
    return []


def _read(folder: Path, shown: str, *, is_copy: bool = False) -> Guard:
    try:
        if not is_copy:
            require_publishable(folder)
        return read_guard(folder)
    except WardenError as error:
        raise type(error)(str(error).replace(str(folder), shown)) from None


def _nothing_in(place: str) -> str:
    if is_shipped_name(place):
        shipped = ", ".join(shipped_names())
        return f"{place} is no shipped guard ({shipped}). Nothing was changed. Write a folder as ./NAME."
    if not (is_git_url(place) or os.path.isdir(place)):
        return f"There is no folder {place}. Nothing was changed."
    return (
        f"{place} holds no guard: there is no {MANIFEST_NAME} in it, in its folders, or in those of guards/. "
        "Nothing was changed."
    )
