"""A live release as a hook call sees it: what its guard.toml says, and whether its files are whole."""

import contextlib
import functools
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from rollback import releases
from rollback.entries import Entries
from rollback.errors import Damaged, RollbackError
from rollback.links import real_path
from rollback.store import Release, Store
from standing_orders.files import Signature, last_change, signature
from warden.base.errors import WardenError
from warden.base.records import read_record, write_record
from warden.coordination.workstreams import places_of
from warden.guards.manifest import Guard, fields_in
from warden.guards.origin import ORIGIN_NAME, Origin
from warden.guards.rules.index import Rules
from warden.guards.store import MANIFEST_NAME, store_of
from warden.model.event import Moment
from warden.state.situation import Situation

# File times are coarse: a change that closely follows another can leave the same signature.
_SETTLED_SECONDS = 2.0
_MOST_RELEASES = 256
_UNREADABLE = (ValueError, KeyError, TypeError)

_verified: dict[Path, list[Signature]] = {}


def guard_of(store: Store, release: Release) -> Guard:
    with contextlib.suppress(RollbackError, *_UNREADABLE):
        return _published_guard(store, release)
    return remembered(store, release.name)


def guard_for_calls(situation: Situation, release: Release) -> Guard:
    """Without its cases, and by way of a copy in JSON, which the fallback reads in a tenth of the time."""
    store = store_of(situation.policy_paths)
    with contextlib.suppress(RollbackError, *_UNREADABLE):
        return _copied_guard(store, release, situation.policy_paths.state_dir, situation.store)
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


def origin_of(store: Store, release: Release) -> Origin:
    """One that has none, or has lost it, counts as published by hand, and holds in every project."""
    with contextlib.suppress(RollbackError, WardenError, *_UNREADABLE):
        return _published_origin(store, release)
    return Origin()


def origins(store: Store) -> dict[Release, Origin]:
    return {release: origin_of(store, release) for release in store.live_releases()}


def in_project(
    situation: Situation, found: Iterable[Release], touched: Callable[[], list[str]]
) -> list[Release]:
    """Those that are not limited to other projects than these paths are in. Most guards have no limit."""
    store, folders = store_of(situation.policy_paths), functools.cache(touched)
    return [
        release
        for release in found
        if not (paths := origin_of(store, release).paths)
        or any(
            Path(real_path(folder)).is_relative_to(place)
            for path in paths
            for place in places_of(path, situation.paths)
            for folder in filter(os.path.isabs, folders())
        )
    ]


def is_judged_above(situation: Situation, release: Release) -> bool:
    """Whether the managed installation has the same guard in every project, with rules at least as strict."""
    if not (above := situation.above):
        return False

    def lines(policy_of: Situation) -> set[str]:
        return {then for id, then in policy_of.policy.rules.items() if id.partition(".")[0] == release.name}

    own, managed = store_of(situation.policy_paths), store_of(above.policy_paths)
    if lines(above) <= {"deny"} and lines(situation) <= {"deny", "off"}:
        with contextlib.suppress(RollbackError, OSError):
            for twin in (each for each in managed.live_releases() if each.name == release.name):
                files = _checksums(own, release), _checksums(managed, twin)
                return files[0] == files[1] and not origin_of(managed, twin).paths
    return False


def _checksums(store: Store, release: Release) -> dict[str, str]:
    entries = _entries(store, release).items()
    return {name: each.sha256 or each.target for name, each in entries if each and name != ORIGIN_NAME}


def differs_from(store: Store, release: Release, source: Path) -> bool:
    """Whether a publish of this folder would change the guard's files."""
    with contextlib.suppress(RollbackError, OSError):
        old, new = releases.read_entries(store, release.name, release.id), releases.read_source(source)
        return {**old, ORIGIN_NAME: None} != {**new, ORIGIN_NAME: None}
    return True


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
def _entries(store: Store, release: Release) -> Entries:
    return releases.read_entries(store, release.name, release.id)


@functools.lru_cache(_MOST_RELEASES)
def _published_files(store: Store, release: Release) -> list[Path]:
    return [release.folder, *(release.folder / name for name in _entries(store, release))]


@functools.lru_cache(_MOST_RELEASES)
def _published_guard(store: Store, release: Release) -> Guard:
    return Guard.parse(_published(store, release, MANIFEST_NAME))


@functools.lru_cache(_MOST_RELEASES)
def _copied_guard(store: Store, release: Release, state_dir: Path, may_write: bool) -> Guard:
    data, copy = _published(store, release, MANIFEST_NAME), state_dir / "parsed" / f"{release.name}.json"

    def seal(fields: object) -> str:
        """A copy that is outdated or was edited does not count."""
        return hashlib.sha256(data + json.dumps(fields).encode()).hexdigest()

    with contextlib.suppress(OSError, WardenError, *_UNREADABLE):
        if (kept := read_record(copy)) and kept["seal"] == seal(kept["fields"]):
            return Guard.from_fields(kept["fields"])
    fields: dict[str, object] = fields_in(data) | {"cases": []}
    if may_write:
        with contextlib.suppress(OSError):
            write_record(copy, {"seal": seal(fields), "fields": fields})
    return Guard.from_fields(fields)


@functools.lru_cache(_MOST_RELEASES)
def _published_origin(store: Store, release: Release) -> Origin:
    if ORIGIN_NAME not in _entries(store, release):
        return Origin()
    return Origin.decode(_published(store, release, ORIGIN_NAME), release.folder / ORIGIN_NAME)


def _published(store: Store, release: Release, name: str) -> bytes:
    entry = _entries(store, release).get(name)
    for folder in (release.folder, store.pristine / release.name / release.id / "files"):
        with contextlib.suppress(OSError):
            data = (folder / name).read_bytes()
            if entry and hashlib.sha256(data).hexdigest() == entry.sha256:
                return data
    raise Damaged(f"{release.folder / name} is damaged.")
