"""Each kind of change, worked out as data for the trial. Planning changes nothing that is live."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rollback import diffs, overlay, patches, protection, releases
from rollback.bundles import Bundle
from rollback.entries import Change, Entries, Entry, Source, inside, kind_of
from rollback.errors import ChangedSince, Refused
from rollback.links import real_path
from rollback.manifest import Manifest
from rollback.steps import Steps
from rollback.store import Store
from rollback.switching import survey


@dataclass(frozen=True)
class Plan:
    manifest: Manifest
    # The new files as a check sees them, and where their bytes are.
    staged: Entries
    source: Source
    notes: tuple[str, ...] = ()
    # The releases to make, each with its folder in `staged` and its own entries.
    new_releases: Mapping[str, tuple[str, Entries]] = field(default_factory=dict)


def for_overlay(store: Store, source: Path, into: Path, steps: Steps, protect: Iterable[Path]) -> Plan:
    root = _existing_folder(into)
    entries: Entries
    if source.is_file():
        folder = store.work / "patched"
        entries = patches.apply(source, root, folder)
    else:
        folder = _existing_folder(source)
        entries = overlay.read_folder(folder)
    if not entries:
        raise Refused(f"{source} holds nothing to publish. Nothing was changed.")
    changes, sources = overlay.lay_over(root, folder, entries)
    manifest = Manifest("publish", f"publish {source.absolute()} into {root}", root, changes, steps)
    paths = manifest.paths()
    if any(path.startswith(f"{store.folder}/") for path in paths):
        raise Refused(f"This would write into {store.folder}, which holds the way back. Nothing was changed.")

    protected = protection.locate(protect, root, paths, store.folder)
    notes = []
    try:
        protected += protection.modified_in_checkout(root, paths)
    except Refused as error:
        notes.append(f"The modified files of the checkout were not protected: {error}")
    manifest = replace(manifest, protected=protection.snapshot(protected))
    return Plan(manifest, manifest.after, sources.__getitem__, tuple(notes))


def for_release(store: Store, name: str, source: Path, steps: Steps, protect: Iterable[Path]) -> Plan:
    folder = _existing_folder(source)
    entries = releases.read_source(folder)
    changes = releases.link_changes(store, name, releases.id_of(entries))
    manifest = Manifest("publish", f"publish {name}", store.folder, changes, steps, release=name)
    protected = protection.locate(protect, Path(), manifest.paths(), store.folder)
    manifest = replace(manifest, protected=protection.snapshot(protected))
    return Plan(manifest, entries, inside(folder), new_releases={name: ("", entries)})


def for_group(store: Store, label: str, sources: Mapping[str, Path | None], steps: Steps) -> Plan:
    """Staged, each release is a folder of its name."""
    folders = {name: _existing_folder(source) for name, source in sources.items() if source}
    new = {name: releases.read_source(folder) for name, folder in folders.items()}
    changes: dict[str, Change] = {}
    for name in sources:
        changes |= releases.link_changes(store, name, releases.id_of(new[name]) if name in new else None)
    staged = dict.fromkeys(new, Entry("folder", 0o700))
    staged |= {f"{name}/{path}": entry for name, entries in new.items() for path, entry in entries.items()}

    def locate(staged_name: str) -> str:
        name, _, path = staged_name.partition("/")
        return str(folders[name] / path)

    manifest = Manifest("publish", label, store.folder, changes, steps, group=tuple(sources))
    return Plan(manifest, staged, locate, new_releases={name: (f"{name}/", new[name]) for name in new})


def for_removal(store: Store, name: str, steps: Steps) -> Plan:
    changes = releases.link_changes(store, name, None)
    if not changes:
        raise Refused(f"{name} has no live release. Nothing was changed.")
    manifest = Manifest("removal", f"remove {name}", store.folder, changes, steps, release=name)
    return Plan(manifest, {}, inside(store.folder))


def for_rollback(store: Store, bundle: Bundle, force: bool, steps: Steps | None) -> Plan:
    bundle.require_sound()
    old = bundle.manifest
    wanted, found = survey(old.root, old.before)
    changes = {
        name: Change(found[name], wanted[name]) for name in sorted(wanted) if found[name] != wanted[name]
    }
    for name, change in changes.items():
        if kind_of(change.before) == "special":
            raise Refused(
                f"{old.root / name} is in the way. Nothing was changed. Move it away, then try again."
            )
    published = old.after
    changed_since = [str(old.root / name) for name in changes if found[name] != published.get(name)]
    if changed_since and not force:
        raise ChangedSince(changed_since)
    label = f"roll back {bundle.id}"
    manifest = Manifest(
        "rollback", label, old.root, changes, steps or old.steps, release=old.release, undoes=bundle.id
    )
    if old.group:
        for name in old.group:
            if release_id := releases.switched(changes, name)[1]:
                releases.mend(store, name, release_id)
        return Plan(replace(manifest, group=old.group), {}, inside(store.folder))
    if old.release and (release_id := releases.switched(changes, old.release)[1]):
        releases.mend(store, old.release, release_id)
        entries = releases.sound_entries(store, old.release, release_id) or {}
        return Plan(manifest, entries, inside(store.releases / old.release / release_id))
    return Plan(manifest, {} if old.release else manifest.after, inside(bundle.path / "files"))


def bundle_contents(
    store: Store, manifest: Manifest, source: Source
) -> tuple[Manifest, Source, Iterable[bytes]]:
    """The manifest to store, where the originals are, and the diff. For a link, these are of its releases."""
    in_root = inside(manifest.root)
    if not manifest.releases:
        return manifest, in_root, diffs.unified(manifest.changes, in_root, source)
    carried: dict[str, Entry | None] = {}
    parts: list[Iterable[bytes]] = []
    for name in manifest.releases:
        ids = releases.switched(manifest.changes, name)
        old, new = (releases.sound_entries(store, name, release_id) or {} for release_id in ids)
        old_files, new_files = (inside(store.pristine / name / str(each) / "files") for each in ids)
        changes = {path: Change(old.get(path), new.get(path)) for path in {*old, *new}}
        if manifest.group:
            parts.append([f"# {name}\n".encode()])
        parts.append(diffs.unified(changes, old_files, new_files))
        carried |= releases.in_store(store, name, ids[0], old) if ids[0] and old else {}
    pristine = releases.pristine_source(store)
    return (
        replace(manifest, carried=carried),
        lambda path: (pristine if path in carried else in_root)(path),
        itertools.chain(*parts),
    )


def _existing_folder(path: Path) -> Path:
    if not path.is_dir():
        raise Refused(f"There is no folder {path}. Nothing was changed.")
    return Path(real_path(path))
