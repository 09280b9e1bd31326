"""Where guards come from: the shipped ones, a folder, or a git repository."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from rollback import durable, preview, releases
from rollback.entries import inside
from warden.base.errors import UsageError, WardenError
from warden.base.paths import Paths
from warden.config.guard_sources import is_git_url, is_shipped_name
from warden.guards.git_source import Commit, without_password
from warden.guards.manifest import Guard
from warden.guards.origin import ORIGIN_NAME, Origin
from warden.guards.publishing import require_publishable
from warden.guards.schema import read_guard
from warden.guards.store import MANIFEST_NAME, SHIPPED

# Where a source's guards are looked for. The first of these that has any is taken.
_LAYOUTS = (MANIFEST_NAME, f"*/{MANIFEST_NAME}", f"guards/*/{MANIFEST_NAME}")


class Source(NamedTuple):
    place: str  # a shipped name, a git URL, or a folder's full path
    rev: str | None = None
    table: str = ""
    paths: tuple[str, ...] = ()

    @classmethod
    def typed(cls, text: str, rev: str | None = None) -> "Source":
        """From a command line. A shipped name wins over a folder of that name, which is written ./NAME."""
        if is_git_url(text) or (text.endswith(".git") and Path(text, "HEAD").is_file()):
            return cls(text if is_git_url(text) else f"git+{os.path.abspath(text)}", rev)
        if rev:
            raise UsageError(f"--rev is for a git URL, such as git+{text}. Nothing was changed.")
        if is_shipped_name(text) and (text in shipped_names() or not os.path.isdir(text)):
            return cls(text)
        return cls(os.path.abspath(os.path.expanduser(text)))


class Staged(NamedTuple):
    """A private copy of one guard, so that what the user has seen is what goes live."""

    guard: Guard
    folder: Path
    origin: Origin
    shown: str  # what to call its folder


def shipped_names() -> list[str]:
    return sorted(file.parent.name for file in SHIPPED.glob(f"*/{MANIFEST_NAME}"))


def folders_in(place: str, paths: Paths) -> list[Path]:
    """The guards of a source that is on this machine."""
    top = SHIPPED / place if is_shipped_name(place) else paths.expand(place)
    for layout in _LAYOUTS:
        if found := sorted(file.parent for file in top.glob(layout)):
            return found
    return []


def stage(sources: Iterable[Source], paths: Paths, scratch: Path) -> list[Staged]:
    """Fetches, validates and copies. Nothing of a source is run."""
    found: dict[str, Staged] = {}
    for number, source in enumerate(dict.fromkeys(sources)):
        for each in _stage(source, paths, scratch / str(number)):
            if (other := found.setdefault(each.guard.name, each)) is not each:
                raise UsageError(
                    f"Two guards are named {each.guard.name}: {other.shown} and {each.shown}. "
                    "Nothing was changed. Rename one, or leave it out."
                )
    return list(found.values())


def _stage(source: Source, paths: Paths, scratch: Path) -> Iterator[Staged]:
    commit, place = "", without_password(source.place)
    if is_git_url(source.place):
        fetched = Commit(source.place, source.rev, scratch / "repository")
        commit, folders = fetched.id, {}
        for number, name in enumerate(_folders_among(fetched.files)):
            fetched.extract(name, scratch / f"fetched-{number}")
            folders[scratch / f"fetched-{number}"] = os.path.join(place, name).rstrip("/")
    else:
        folders = {folder: str(folder) for folder in folders_in(source.place, paths)}
    if not folders:
        raise UsageError(_nothing_in(place, paths))
    guards = {folder: _read(folder, shown) for folder, shown in folders.items()}
    together = tuple(sorted(guard.name for guard in guards.values())) if source.table else ()
    origin = Origin(place, commit, source.table, source.paths, together)
    for number, (folder, guard) in enumerate(guards.items()):
        copy = scratch / f"copy-{number}" / guard.name
        preview.add_staged(releases.read_source(folder), inside(folder), copy)
        durable.Batch().create(str(copy / ORIGIN_NAME), [origin.encode()], 0o444)
        yield Staged(_read(copy, folders[folder], is_copy=True), copy, origin, folders[folder])


def _folders_among(files: Iterable[str]) -> list[str]:
    manifests = [PurePosixPath("/", name) for name in files if name.endswith(MANIFEST_NAME)]
    for layout in _LAYOUTS:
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


def _nothing_in(place: str, paths: Paths) -> str:
    if is_shipped_name(place):
        shipped = ", ".join(shipped_names())
        return f"{place} is no shipped guard ({shipped}), and no folder. Nothing was changed."
    if not (is_git_url(place) or paths.expand(place).is_dir()):
        return f"There is no folder {place}. Nothing was changed."
    return (
        f"{place} holds no guard: there is no {MANIFEST_NAME} in it, in its folders, or in those of guards/. "
        "Nothing was changed."
    )
