"""Finds, reads and verifies bundles. `bundling` writes them."""

import contextlib
import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rollback import durable
from rollback.entries import inspect
from rollback.errors import Damaged, Refused, listing
from rollback.layout import Layout
from rollback.links import real_path
from rollback.manifest import Manifest

MANIFEST, DIFF, SCRIPT, SUMS, OUTCOME = "manifest.json", "change.diff", "recover.sh", "SHA256SUMS", "outcome"
OUTCOMES = {True: b"committed\n", False: b"uncommitted\n"}
ID_FORMAT = "%Y%m%d-%H%M%S-%f"
_ID = re.compile(r"\d{8}-\d{6}-\d{6}")


@dataclass(frozen=True)
class Bundle:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def created(self) -> datetime:
        return datetime.strptime(self.id, ID_FORMAT).replace(tzinfo=UTC)

    @functools.cached_property
    def manifest(self) -> Manifest:
        """Raises Damaged if it cannot be read. Only `verify` proves it true."""
        return Manifest.read(self.path / MANIFEST)

    @property
    def committed(self) -> bool:
        """Whether its trial passed. One that failed, or was cut short, left nothing to undo."""
        outcome = _read(self.path / OUTCOME)
        if outcome not in OUTCOMES.values():
            raise Damaged(f"{self.path / OUTCOME} is damaged.")
        return outcome == OUTCOMES[True]

    def diff(self) -> str:
        return _read(self.path / DIFF).decode(errors="replace")

    def size(self) -> int:
        walk = os.walk(self.path)
        return sum(
            os.lstat(os.path.join(folder, name)).st_size for folder, _, names in walk for name in names
        )

    def summary(self) -> dict[str, Any]:
        """Plain values for a listing. What damage hides is None."""
        summary: dict[str, Any] = {"id": self.id, "path": str(self.path), "created": self.created.isoformat()}
        summary |= dict.fromkeys(("kind", "label", "target", "changes", "undoes", "committed"))
        with contextlib.suppress(Damaged):
            manifest = self.manifest
            summary |= {"kind": manifest.kind, "label": manifest.label, "target": str(manifest.target)}
            summary |= {"changes": len(manifest.changes), "undoes": manifest.undoes}
            summary["committed"] = self.committed
        return summary

    def verify(self) -> list[str]:
        """The names of the parts that are missing or damaged, read afresh from disk."""
        sums = _read(self.path / SUMS)
        own = {name: _checksum(self.path / name) for name in (MANIFEST, DIFF, SCRIPT)}
        if not sums:
            return [SUMS]
        lines = sums.splitlines(keepends=True)
        damaged = [name for name, sha256 in own.items() if checksum_lines({name: sha256}) not in lines]
        if MANIFEST in damaged:
            return damaged
        try:
            copies = Manifest.read(self.path / MANIFEST).copies()
        except Damaged:
            return [MANIFEST]
        # The manifest vouches for the list, as the list does for it: a lost line shows.
        if not damaged and sums != checksum_lines(copies | own):
            damaged.append(SUMS)
        if _read(self.path / OUTCOME) not in OUTCOMES.values():
            damaged.append(OUTCOME)
        folder = str(self.path)
        return damaged + [name for name, sha256 in copies.items() if _checksum(f"{folder}/{name}") != sha256]

    def require_sound(self) -> None:
        if damaged := self.verify():
            raise Damaged(f"The bundle {self.path} is damaged ({listing(damaged)}), so none of it was used.")


def list_bundles(store: Layout) -> list[Bundle]:
    """Newest first."""
    names = os.listdir(store.bundles) if store.bundles.is_dir() else []
    return [Bundle(store.bundles / name) for name in sorted(filter(_ID.fullmatch, names), reverse=True)]


def find_bundle(store: Layout, name: str) -> Bundle:
    """By its id or its path."""
    for bundle in list_bundles(store):
        if name == bundle.id or real_path(name) == real_path(bundle.path):
            return bundle
    raise Refused(f"There is no bundle {name} in {store.bundles}. Nothing was changed.")


def last_publish(store: Layout) -> Bundle | None:
    """The newest publish or removal that went live and has not been rolled back."""
    undone = set()
    for bundle in list_bundles(store):
        if bundle.id in undone or not bundle.committed:
            continue
        if bundle.manifest.undoes is None:
            return bundle
        undone.add(bundle.manifest.undoes)
    return None


def set_committed(bundle: Bundle, committed: bool) -> None:
    if _read(bundle.path / OUTCOME) != OUTCOMES[committed]:
        durable.write(bundle.path / OUTCOME, OUTCOMES[committed])
    else:
        durable.sync_folder(bundle.path)


def checksum_lines(checksums: Mapping[str, str]) -> bytes:
    """As `sha256sum` writes them."""
    lines = []
    for name, sha256 in checksums.items():
        escaped = name.replace("\\", "\\\\").replace("\n", "\\n")
        # Only a last CR needs it, and versions before coreutils 9 do not know this escape.
        escaped = escaped[:-1] + "\\r" if escaped.endswith("\r") else escaped
        lines.append(("\\" if escaped != name else "") + f"{sha256}  {escaped}\n")
    return os.fsencode("".join(lines))


def _checksum(path: Path | str) -> str:
    with contextlib.suppress(OSError, Refused):
        if entry := inspect(path):
            return entry.sha256
    return ""


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
