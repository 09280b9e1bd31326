"""What is remembered about one settings file. Settings hold tokens, so all of it is private."""

import contextlib
import hashlib
import os
import time
from pathlib import Path
from typing import Any

from rollback import durable, records
from standing_orders.files import read_bytes

KEEP_SECONDS = 30 * 86400
KEEP_BYTES = 64 * 2**20
KEEP_VERSIONS = 2000


class History:
    """A folder with `notes.json`, named copies such as `good`, and `replaced/`."""

    def __init__(self, root: Path, path: Path) -> None:
        digest = hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
        self.folder = root / f"{path.name}-{digest}"
        self.replaced = self.folder / "replaced"
        self._path = path

    def copy(self, name: str) -> bytes | None:
        return read_bytes(self.folder / name)

    def save_copy(self, name: str, data: bytes | None) -> None:
        if data is None:
            durable.remove(self.folder / name)
        elif data != self.copy(name):
            durable.write(self.folder / name, data)

    def notes(self) -> dict[str, Any]:
        try:
            return records.decode(self.copy("notes.json") or b"")
        except ValueError:
            return {}  # damaged notes must not stand in the way of a heal
        except records.Newer:
            raise ValueError(f"{self.folder} was written by a newer version. Upgrade to read it.") from None

    def note(self, **changes: Any) -> None:
        notes = {**self.notes(), "path": str(self._path), **changes}
        self.save_copy("notes.json", records.encode(notes, indent=2))

    def keep(self, displaced: Path) -> None:
        """Take in a file that was replaced. If that fails it stays where it is, and so is not lost."""
        with contextlib.suppress(OSError):
            data = displaced.read_bytes()
            digest = hashlib.sha256(data).hexdigest()[:16]
            seconds, nanoseconds = divmod(time.time_ns(), 10**9)
            stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(seconds))
            kept = self.replaced / f"{stamp}.{nanoseconds:09}Z-{digest}"
            durable.make_folder(self.replaced)
            status = displaced.lstat()
            same_disk = status.st_dev == self.replaced.stat().st_dev
            if same_disk and status.st_nlink == 1 and status.st_uid == os.getuid():
                displaced.chmod(0o600)
                durable.move(displaced, kept)
            else:
                durable.write(kept, data)
                durable.remove(displaced)
            for name in os.listdir(self.replaced):
                earlier = self.replaced / name if name.endswith(digest) else kept
                if earlier != kept and earlier.read_bytes() == data:
                    earlier.unlink()

    def prune(self) -> None:
        """Drop the oldest replaced versions beyond the limits, but never the newest."""
        total, oldest = 0, time.strftime("%Y%m%dT%H%M%S", time.gmtime(time.time() - KEEP_SECONDS))
        for count, version in enumerate(sorted(self.replaced.glob("*"), reverse=True)):
            total += version.lstat().st_size
            if count and (count >= KEEP_VERSIONS or total > KEEP_BYTES or version.name < oldest):
                version.unlink(missing_ok=True)
