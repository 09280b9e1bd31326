"""Where a store keeps what."""

import contextlib
from pathlib import Path

from rollback import durable
from rollback.links import real_path

CURRENT = "current"


class Layout:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(real_path(folder))
        self.bundles = self.folder / "bundles"
        self.releases = self.folder / "releases"
        self.pristine = self.folder / "pristine"
        self.roster = self.folder / "roster"
        self.lost = self.folder / "lost"
        self.journal = self.folder / "trial.json"
        self.lock_file = self.folder / "trial.lock"
        self.work = self.folder / "trial-work"

    def clear_work(self) -> None:
        """Empty the scratch folder. Only for the holder of the lock."""
        with contextlib.suppress(OSError):
            durable.remove_tree(self.work)
            for litter in self.folder.glob(f".{self.journal.name}.*{durable.TEMPORARY_SUFFIX}"):
                durable.discard(litter)
