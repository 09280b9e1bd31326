"""A live release as a hook call sees it: what its guard.toml says, and whether its files are whole."""

import contextlib
import functools
import hashlib
import time
from pathlib import Path

from rollback import releases
from rollback.errors import Damaged, RollbackError
from rollback.store import Release, Store
from standing_orders.files import Signature, last_change, signature
from warden.guards.manifest import Guard
from warden.guards.rules.index import Rules
from warden.guards.store import MANIFEST_NAME
from warden.model.event import Moment

# File times are coarse: a change that closely follows another can leave the same signature.
_SETTLED_SECONDS = 2.0
_MOST_RELEASES = 256
_UNREADABLE = (ValueError, KeyError, TypeError)

_verified: dict[Path, list[Signature]] = {}


def guard_of(store: Store, release: Release) -> Guard:
    with contextlib.suppress(RollbackError, *_UNREADABLE):
        return _published_guard(store, release)
    return remembered(store, release.name)


def remembered(store: Store, name: str) -> Guard:
    """A guard with no sound guard.toml left. It cannot run, but the roster knows when and how it fails.

    If that is gone too, it stands before every tool call, and fails closed.
    """
    with contextlib.suppress(OSError, *_UNREADABLE):
        guard = Guard.parse((store.roster / name).read_bytes())
        if guard.rules:
            guard = guard._replace(events=(Moment.BEFORE_TOOL, *guard.events), tools=("*",))
        return guard._replace(name=name, command=(), rules=Rules())
    return Guard(name)


def files_of(store: Store, release: Release) -> list[Path]:
    """The release's folder, and all that belongs in it."""
    with contextlib.suppress(RollbackError):
        return _published_files(store, release)
    return [release.folder]


def damage(store: Store, release: Release) -> list[str]:
    """What differs from the published release. Its files are hashed again only after one has changed."""
    files = files_of(store, release)
    signatures = list(map(signature, files))
    if _verified.get(release.folder) == signatures:
        return []
    problems = releases.verify_files(store, release.name, release.id)
    with contextlib.suppress(OSError):
        if not problems and time.time() - last_change(*files) > _SETTLED_SECONDS:
            if len(_verified) >= _MOST_RELEASES:
                _verified.clear()
            _verified[release.folder] = signatures
    return problems


@functools.lru_cache(_MOST_RELEASES)
def _published_files(store: Store, release: Release) -> list[Path]:
    names = releases.read_entries(store, release.name, release.id)
    return [release.folder, *(release.folder / name for name in names)]


@functools.lru_cache(_MOST_RELEASES)
def _published_guard(store: Store, release: Release) -> Guard:
    entry = releases.read_entries(store, release.name, release.id).get(MANIFEST_NAME)
    for folder in (release.folder, store.pristine / release.name / release.id / "files"):
        with contextlib.suppress(OSError):
            data = (folder / MANIFEST_NAME).read_bytes()
            if entry and hashlib.sha256(data).hexdigest() == entry.sha256:
                return Guard.parse(data)
    raise Damaged(f"{release.folder / MANIFEST_NAME} is damaged.")
