"""Immutable release folders, each with a pristine copy to verify and restore it from.

releases/NAME/ID/         the files that run          pristine/NAME/ID/{manifest.json,files/}
releases/NAME/current     the link that callers read  pristine/NAME/current   where that link should point
roster/NAME               shows that a release was live if both copies are deleted, and backs up one file
lost/NAME                 shows that it is still lost, though a publish has staged files under its name
"""

import contextlib
import os
import re
from pathlib import Path

from rollback import byproducts, durable, overlay, records
from rollback.entries import (
    Change,
    Entries,
    Entry,
    Source,
    differences,
    digest,
    from_record,
    inspect,
    kind_of,
    observe,
    to_record,
    verified_chunks,
)
from rollback.errors import Busy, Damaged, Refused
from rollback.layout import CURRENT
from rollback.links import read_link
from rollback.store import Store
from rollback.switching import keep_displaced, survey, switch

_NAME = re.compile(r"\w[\w.-]{0,99}")


def verify_release(store: Store, name: str) -> list[str]:
    """What is wrong with a live release, by hash and mode: a sentence for each path."""
    release_id = _intended(store, name)
    links = observe(store.folder, link_names(name))
    problems = [
        f"{store.folder / link} does not point to {release_id}"
        for link, entry in links.items()
        if entry != Entry("link", target=release_id)
    ]
    return problems + verify_files(store, name, release_id)


def verify_files(store: Store, name: str, release_id: str) -> list[str]:
    """The same for one release's files, wherever the link points by now."""
    try:
        wanted, found = _compare(store, name, release_id)
    except (Damaged, Refused, OSError) as error:
        return [str(error)]
    problems = {path: _describe(wanted[path], found[path]) for path in sorted(wanted)}
    return [f"{store.folder / path} {problem}" for path, problem in problems.items() if problem]


def restore_release(store: Store, name: str) -> list[str]:
    """Mend a live release. Returns notes that say where the bytes that it overwrote are kept.

    Its files need no lock, as every writer would write the same bytes. Its link does.
    """
    if store.on_trial(store.release_link(name)):
        raise Busy(f"{name} is on trial, so it was left alone.")
    notes = mend(store, name, _intended(store, name))
    if len({read_link(store.folder / link) for link in link_names(name)}) > 1:
        with store.lock(f"restoring {name}", timeout=0):
            release_id = _intended(store, name)
            links = dict.fromkeys(link_names(name), Entry("link", target=release_id))
            notes += _put_right(store, name, release_id, *survey(store.folder, links))
    return notes


def link_names(name: str) -> tuple[str, str]:
    if not _NAME.fullmatch(name):
        raise Refused(f"{name!r} cannot name a release. Use up to 100 letters, digits, `.`, `-` and `_`.")
    return f"pristine/{name}/{CURRENT}", f"releases/{name}/{CURRENT}"


def link_changes(store: Store, name: str, release_id: str | None) -> dict[str, Change]:
    after = Entry("link", target=release_id) if release_id else None
    found = observe(store.folder, link_names(name))
    return {link: Change(before, after) for link, before in found.items() if before != after}


def switched(changes: dict[str, Change], name: str) -> tuple[str | None, str | None]:
    """The ids that these changes switch from and to."""
    change = next((changes[link] for link in link_names(name) if link in changes), Change(None, None))
    before, after = (entry.target or None if entry else None for entry in change)
    return before, after


def read_source(source: Path) -> dict[str, Entry]:
    """A folder as it will be in a release: with its files read-only, and no link that leaves it."""
    entries = overlay.read_folder(source, skip=lambda name: byproducts.is_left_out(source, name))
    for name, entry in entries.items():
        if entry.kind == "link":
            # Under a root that no link can name, as a release does not lie where its source does.
            try:
                overlay.resolve(Path(os.devnull, os.urandom(8).hex()), name, entries)
            except Refused:
                raise Refused(
                    f"{source / name} is a link that does not stay within its folder, so a release of it "
                    "could change. Nothing was changed. Put a copy in its place."
                ) from None
        else:
            entries[name] = entry._replace(mode=entry.mode & (0o555 if entry.kind == "file" else 0o755))
    return entries


def id_of(entries: Entries) -> str:
    return digest([_encode(entries)])[:16]


def install(store: Store, name: str, entries: Entries, source: Source) -> None:
    """Make a release that nothing points to yet, or mend it if it is there."""
    release_id = id_of(entries)
    pristine, aside = store.pristine / name / release_id, store.work / "pristine"
    if name in store.lost_releases():
        durable.write(store.lost / name, b"")
    batch = durable.Batch()
    if sound_entries(store, name, release_id) is None:
        for path, entry in entries.items():
            if entry and entry.kind == "file":
                batch.create(f"{aside}/files/{path}", verified_chunks(source(path), entry.sha256), 0o400)
        batch.create(f"{aside}/manifest.json", [_encode(entries)], 0o400)
        batch.sync()
        durable.remove_tree(pristine)
        batch.move(str(aside), str(pristine))
    for folder in pristine.parents[:3]:
        batch.include(str(folder))
    batch.sync()
    if not (store.roster / name).exists():
        batch.create(str(store.roster / name), [])
        batch.sync()
    mend(store, name, release_id)


def expect_switch(store: Store, name: str, changes: dict[str, Change]) -> None:
    """Before a trial takes the links away, empty the roster's backup, or the release would count as lost."""
    before, after = switched(changes, name)
    if before and not after and store.keepsake:
        durable.write(store.roster / name, b"")


def update_roster(store: Store, name: str) -> None:
    """Under the lock, with no trial open. A release that was taken out must not count as lost later."""
    live = next((release for release in store.live_releases() if release.name == name), None)
    if live is None:
        if name not in store.lost_releases():
            store.forget_release(name)
        return
    durable.remove(store.lost / name)
    entry, backup = read_entries(store, name, live.id).get(store.keepsake), b""
    if entry and entry.kind == "file":
        copy = store.pristine / name / live.id / "files" / store.keepsake
        backup = b"".join(verified_chunks(str(copy), entry.sha256))
    if inspect(store.roster / name) != Entry("file", 0o600, digest([backup])):
        durable.write(store.roster / name, backup)


def mend(store: Store, name: str, release_id: str) -> list[str]:
    wanted, found = _compare(store, name, release_id)
    if sound_entries(store, name, release_id) is None:
        raise Damaged(
            f"The pristine copy {store.pristine / name / release_id} is damaged, so none of it was used. "
            f"Publish {name} again."
        )
    return _put_right(store, name, release_id, wanted, found)


def renew_pristine(store: Store, name: str, release_id: str) -> None:
    """Mend a damaged pristine copy from the files that run. The release's id vouches for each byte."""
    folder, pristine = store.releases / name / release_id, store.pristine / name / release_id
    with contextlib.suppress(Damaged, Refused, OSError):
        try:
            entries = read_entries(store, name, release_id)
        except (Damaged, OSError):
            entries = read_source(folder)
            if id_of(entries) != release_id:
                return
            durable.write(pristine / "manifest.json", _encode(entries), 0o400)
        for path, entry in entries.items():
            if entry and entry.kind == "file" and not _is_copy(pristine / "files", path, entry):
                data = b"".join(verified_chunks(str(folder / path), entry.sha256))
                durable.write(pristine / "files" / path, data, 0o400)


def _is_copy(folder: Path, path: str, entry: Entry) -> bool:
    with contextlib.suppress(Refused, OSError):
        return not differences(folder, {path: entry._replace(mode=0o400)})
    return False


def sound_entries(store: Store, name: str, release_id: str | None) -> Entries | None:
    """A release's entries, if its pristine copy is whole."""
    with contextlib.suppress(Damaged, Refused, PermissionError):
        if release_id:
            entries = read_entries(store, name, release_id)
            files = {path: e._replace(mode=0o400) for path, e in entries.items() if e and e.kind == "file"}
            if not differences(store.pristine / name / release_id / "files", files):
                return entries
    return None


def in_store(store: Store, name: str, release_id: str, entries: Entries) -> dict[str, Entry | None]:
    """The same entries, named from the store's folder."""
    folder = f"releases/{name}/{release_id}"
    top = Entry("folder", 0o755 if store.shared else 0o700)
    return {folder: top, **{f"{folder}/{path}": entry for path, entry in entries.items()}}


def shared_modes(store: Store, name: str, release_id: str) -> dict[Path, int]:
    """What another user must be able to read, besides the release's own files."""
    pristine = store.pristine / name / release_id
    folders = (store.releases, store.releases / name, store.roster, store.pristine, pristine.parent, pristine)
    return {**dict.fromkeys(folders, 0o755), pristine / "manifest.json": 0o444} if store.shared else {}


def pristine_source(store: Store) -> Source:
    def locate(name_in_store: str) -> str:
        _, name, release_id, path = name_in_store.split("/", 3)
        return os.path.join(store.pristine, name, release_id, "files", path)

    return locate


def _intended(store: Store, name: str) -> str:
    for link in link_names(name):
        if release_id := read_link(store.folder / link):
            return release_id
    raise Refused(f"{name} has no live release.")


def _compare(store: Store, name: str, release_id: str) -> tuple[Entries, Entries]:
    entries = read_entries(store, name, release_id)
    wanted = in_store(store, name, release_id, entries)
    folder = next(iter(wanted))
    found: dict[str, Entry | None] = {folder: inspect(store.folder / folder)}
    if kind_of(found[folder]) == "folder":
        held = byproducts.scan_without(store.folder / folder, entries)
        found |= {f"{folder}/{path}": entry for path, entry in held.items()}
    return dict.fromkeys(found) | wanted, dict.fromkeys(wanted) | found


def _put_right(store: Store, name: str, release_id: str, wanted: Entries, found: Entries) -> list[str]:
    strangers = {path: entry for path, entry in found.items() if entry != wanted[path]}
    notes = keep_displaced(store.folder, strangers, store.pristine / name / release_id)
    for byproducts_only in switch(store.folder, wanted, found, pristine_source(store), os.urandom(6).hex()):
        durable.remove_tree(store.folder / byproducts_only)
    for path, mode in shared_modes(store, name, release_id).items():
        with durable.writing(path), contextlib.suppress(FileNotFoundError):
            path.chmod(mode)
    return notes


def _describe(wanted: Entry | None, found: Entry | None) -> str | None:
    if wanted == found:
        return None
    if wanted is None or found is None:
        return "is missing" if wanted else "does not belong to the release"
    if wanted == found._replace(mode=wanted.mode):
        return f"has mode {found.mode:o}, not {wanted.mode:o}"
    return "has been changed"


def _encode(entries: Entries) -> bytes:
    return records.encode({"entries": {name: to_record(entries[name]) for name in sorted(entries)}})


def read_entries(store: Store, name: str, release_id: str) -> Entries:
    path = store.pristine / name / release_id / "manifest.json"
    with records.reading(path) as fields:
        entries = {name: from_record(entry) for name, entry in fields["entries"].items()}
        if id_of(entries) != release_id:
            raise Damaged(f"{path} is damaged.")
        return entries
