"""The stored seal, and how the files differ from it.

seal.json           the places, and the entry of each file and link in them
copies/<sha256>     the bytes of each sealed file, and of each that a revert replaced
reverts/<id>.json   what one revert replaced
on                  exists while records are sealed, so that a lost seal is not taken for none
asked.json          the owner's requests for a change, while their turns last
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rollback import durable
from rollback.entries import Change, Entry, from_record, to_record, verified_chunks
from warden.base.errors import WardenError
from warden.base.locks import try_lock
from warden.base.paths import Paths
from warden.base.records import DamagedRecord, read_record, write_record
from warden.seal.scanning import Place, Scan, entry_at, is_within

Changes = Mapping[str, Change]  # by real path

_PATIENCE_SECONDS = 3.0


class Seal(NamedTuple):
    places: Sequence[Place] = ()
    ignored: Sequence[str] = ()
    entries: Mapping[str, Entry] = {}

    def scan(self) -> Scan:
        """A link that is new, or leads elsewhere, is a change in itself. What lies behind it is not read."""
        return Scan(self.places, self.ignored, lambda path, link: self.entries.get(path) == link)

    def changes(self, scan: Scan) -> dict[str, Change]:
        found = {}
        missing = (Path(path) for path in self.entries.keys() - scan.entries.keys())
        # A link that has taken a folder's place may itself be out of the scan's reach.
        in_the_way = {str(folder) for path in missing for folder in path.parents if folder.is_symlink()}
        for path in sorted({*self.entries, *scan.entries, *in_the_way}):
            before, after = self.entries.get(path), scan.entries.get(path) or entry_at(path)
            if _essence(before) != _essence(after) and not is_within(self.ignored, path):
                found[path] = Change(before, after)
        return found


def id_of(changes: Changes) -> str:
    """Names just these changes, so that a reply cannot accept one that came after the alert."""
    return hashlib.sha256(json.dumps(sorted(changes.items())).encode()).hexdigest()[:10]


class Store:
    def __init__(self, paths: Paths) -> None:
        self.folder, self._lock = paths.seal_dir, paths.run_dir / "seal.lock"
        self.file, self.asked = paths.seal_file, self.folder / "asked.json"
        self.marker = self.folder / "on"
        self.copies, self.reverts = self.folder / "copies", self.folder / "reverts"

    def load(self) -> Seal:
        try:
            if (fields := read_record(self.file)) is None:
                raise WardenError("Nothing is sealed. `warden seal` seals your agents' records.")
            places = [Place(**each) for each in fields["places"]]
            entries = {path: entry for path, entry in decoded(fields["entries"]).items() if entry}
            return Seal(places, list(fields["ignored"]), entries)
        except (DamagedRecord, KeyError, TypeError, ValueError, AttributeError):
            raise WardenError(
                f"{self.file} is damaged, so no agent record is watched. "
                "Check your records, then run `warden seal --off` and `warden seal`."
            ) from None

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        with try_lock(self._lock, _PATIENCE_SECONDS) as held:
            if not held:
                raise WardenError("Another warden is changing the seal, so nothing was done. Try again.")
            yield

    def save(self, seal: Seal) -> None:
        self.keep(seal.entries)
        places = [place._asdict() for place in seal.places]
        write_record(self.file, {"places": places, "ignored": seal.ignored, "entries": encoded(seal.entries)})
        with contextlib.suppress(OSError, WardenError, KeyError):  # in any doubt, every copy stays
            kept = [seal.entries, *(self.replaced_by(id) for id in self.revert_ids())]
            needed = {entry.sha256 for entries in kept for entry in entries.values() if entry}
            for name in set(os.listdir(self.copies)) - needed:
                durable.discard(self.copies / name)

    def accept(self, seal: Seal, changes: Changes) -> None:
        """What lies behind an accepted link is sealed with it."""
        merged = {**seal.entries, **{path: change.after for path, change in changes.items()}}
        entries = {path: entry for path, entry in merged.items() if entry}
        if any(entry and entry.kind == "link" for change in changes.values() for entry in change):
            known = seal.scan().entries
            reached = Scan(
                seal.places, seal.ignored, lambda path, link: path not in known or entries.get(path) == link
            ).entries
            # A file that is still there, but that no link leads to any more, has stopped being a record.
            entries = {path: each for path, each in entries.items() if path in reached or not entry_at(path)}
            entries = {path: each for path, each in reached.items() if path not in known} | entries
        self.save(seal._replace(entries=entries))

    def keep(self, entries: Mapping[str, Entry | None]) -> None:
        """Copies the files that have no copy yet. Refused if one is no longer what its entry says."""
        wanted = {e.sha256: path for path, e in entries.items() if e and e.kind == "file"}
        batch, staged = durable.Batch(), {}
        try:
            for sha256, path in wanted.items():
                if not (copy := self.copies / sha256).exists():
                    staged[copy] = durable.temporary_beside(copy)
                    batch.create(str(staged[copy]), verified_chunks(path, sha256))
            batch.sync()
            for copy, temporary in staged.items():
                batch.move(str(temporary), str(copy))
            batch.sync()
        finally:
            for temporary in staged.values():
                durable.discard(temporary)

    def revert_ids(self) -> list[str]:
        """Oldest first."""
        return sorted(file.stem for file in self.reverts.glob("*.json"))

    def replaced_by(self, id: str) -> dict[str, Entry | None]:
        return decoded((read_record(self.reverts / f"{id}.json") or {})["replaced"])


def encoded(entries: Mapping[str, Entry | None]) -> dict[str, Any]:
    return {path: to_record(entry) for path, entry in entries.items()}


def decoded(fields: dict[str, Any]) -> dict[str, Entry | None]:
    return {path: from_record(each) for path, each in fields.items()}


def _essence(entry: Entry | None) -> Entry | None:
    """Of a mode, git keeps only whether the file can be run. The rest follows the umask."""
    return entry and entry._replace(mode=entry.mode & 0o100)
