"""Kept work on disk: one private, checksummed folder for each call."""

import contextlib
import hashlib
import os
import re
import tarfile
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from rollback import durable, records
from rollback.bundles import ID_FORMAT, MANIFEST, SUMS, checksum_lines
from rollback.entries import chunks, digest, verified_chunks
from rollback.errors import Damaged
from warden.base.paths import Paths
from warden.state.situation import Situation
from warden.undo.limits import Budget
from warden.undo.model import Kept

ARCHIVE = "files.tar"
MOST_BUNDLES = 500

_ID = re.compile(r"\d{8}-\d{6}-\d{6}")
_GIVEN_BACK = "given-back"
_LITTER_SECONDS = 3600


class KeptBundle:
    def __init__(self, path: Path) -> None:
        self.path, self.id = path, path.name

    @property
    def created(self) -> datetime:
        return datetime.strptime(self.id, ID_FORMAT).replace(tzinfo=UTC)

    @cached_property
    def kept(self) -> Kept:
        """Raises Damaged if it cannot be read. Only `require_sound` proves it true."""
        with records.reading(self.path / MANIFEST) as fields:
            return Kept.from_record(fields)

    @property
    def given_back(self) -> bool:
        return (self.path / _GIVEN_BACK).exists()

    def mark_given_back(self) -> None:
        durable.write(self.path / _GIVEN_BACK, b"")

    def pack(self, number: int) -> Path:
        return self.path / f"{number}.pack"

    def size(self) -> int:
        with contextlib.suppress(OSError), os.scandir(self.path) as parts:
            return sum(part.stat().st_size for part in parts)
        return 0

    def require_sound(self) -> None:
        packs = (self.pack(number).name for number in range(len(self.kept.repositories)))
        names = [ARCHIVE, *packs, MANIFEST]
        if not all((self.path / name).is_file() for name in [*names, SUMS]) or (
            (self.path / SUMS).read_bytes()
            != checksum_lines({name: digest(chunks(self.path / name)) for name in names})
        ):
            raise Damaged(f"{self.path} does not match its checksums.")


def folder_of(paths: Paths) -> Path:
    return paths.state_dir / "kept"


def listed(paths: Paths) -> list[KeptBundle]:
    """Newest first."""
    folder = folder_of(paths)
    names = os.listdir(folder) if folder.is_dir() else []
    return [KeptBundle(folder / name) for name in sorted(filter(_ID.fullmatch, names), reverse=True)]


def store(paths: Paths, kept: Kept, packs: Sequence[bytes], budget: Budget) -> KeptBundle:
    """The bundle is durable before it gets its name. A call that is judged twice is stored once."""
    manifest, newest = records.encode(kept.to_record()), listed(paths)[:1]
    for bundle in newest:
        with contextlib.suppress(OSError, Damaged):
            if not bundle.given_back and (bundle.path / MANIFEST).read_bytes() == manifest:
                bundle.require_sound()
                return bundle
    # Ids give the order of calls, so they rise even when the clock has been set back.
    created = max([datetime.now(UTC), *(each.created + timedelta(microseconds=1) for each in newest)])
    bundle, batch = KeptBundle(folder_of(paths) / created.strftime(ID_FORMAT)), durable.Batch()
    parts: dict[str, Iterable[bytes]] = {ARCHIVE: _archive(kept, budget)}
    parts |= {bundle.pack(number).name: [pack] for number, pack in enumerate(packs)} | {MANIFEST: [manifest]}
    durable.make_folder(bundle.path.parent)
    aside, checksums = durable.temporary_beside(bundle.path), dict[str, str]()
    try:
        for name, content in parts.items():
            batch.create(f"{aside}/{name}", _summed(content, name, checksums))
        batch.create(f"{aside}/{SUMS}", [checksum_lines(checksums)])
        batch.sync()
        durable.move(aside, bundle.path)
    finally:
        durable.remove_tree(aside)
    return bundle


def prune(situation: Situation) -> None:
    """Drops what is too old, then the oldest of what is too much. Size alone never drops the newest."""
    paths, now, total = situation.paths, time.time(), 0
    seconds, most_bytes = situation.policy.bundles_seconds, situation.policy.bundles_bytes
    for place, bundle in enumerate(listed(paths)):
        total += bundle.size()
        if (
            now - bundle.created.timestamp() > seconds
            or place >= MOST_BUNDLES
            or (place and total > most_bytes)
        ):
            with contextlib.suppress(OSError):  # another call may be pruning too
                # Out of sight first, so that a crash leaves no half of a bundle.
                durable.move(bundle.path, aside := durable.temporary_beside(bundle.path))
                durable.remove_tree(aside)
    for litter in folder_of(paths).glob(f".*{durable.TEMPORARY_SUFFIX}"):
        with contextlib.suppress(OSError):
            if now - litter.stat().st_mtime > _LITTER_SECONDS:
                durable.remove_tree(litter)


def _archive(kept: Kept, budget: Budget) -> Iterator[bytes]:
    """One file needs one sync, however many it holds."""
    for path, entry in kept.copies().items():
        member, status = tarfile.TarInfo(path.lstrip("/")), os.lstat(path)
        member.size, member.mode, member.mtime = status.st_size, entry.mode, int(status.st_mtime)
        yield member.tobuf()
        written = 0
        for chunk in verified_chunks(path, entry.sha256):
            budget.spend()
            written += len(chunk)
            yield chunk
        if written != member.size:
            raise Damaged(f"{path} changed while it was copied.")
        yield bytes(-written % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _summed(content: Iterable[bytes], name: str, checksums: dict[str, str]) -> Iterator[bytes]:
    hasher = hashlib.sha256()
    for chunk in content:
        hasher.update(chunk)
        yield chunk
    checksums[name] = hasher.hexdigest()
