"""The links that lead to a settings file: the file's own, or that of a folder above it."""

import os
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from rollback.links import read_link, real_path
from standing_orders.history import History
from standing_orders.orders import Finding


class Link(NamedTuple):
    path: Path
    text: str

    @property
    def target(self) -> Path:
        return Path(real_path(self.path.parent / self.text))

    def dead_end(self, file: Path) -> Finding | None:
        """Unless the file can be written through the link. No folder is made for a link's sake."""
        if (self.target.parent if self.path == file else self.target).is_dir():
            return None
        state = "is a link" if os.path.lexists(self.path) else "is gone, and was a link"
        detail = f"{self.path} {state} to {self.target}, which does not exist."
        remedy = "Put that back, or make the link anew, or put a copy in the link's place."
        return Finding("dangling", detail, remedy, healable=False)

    def make(self) -> None:
        """Raises FileExistsError if its owner was quicker."""
        durable.make_folder(self.path.parent)
        os.symlink(self.text, self.path)
        durable.sync_folder(self.path.parent)


def folder_link(path: Path) -> Link | None:
    """The nearest folder above the file that is a link."""
    return next((Link(folder, text) for folder in path.parents if (text := read_link(folder))), None)


def dangling(path: Path) -> Link | None:
    """The link that leads nowhere, if that is why the file is missing."""
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    text = read_link(nearest)
    return Link(nearest, text) if text and not os.path.exists(nearest) else None


def removed(path: Path, history: History) -> Link | None:
    """The link to make again, if the file is missing because one that is in the notes was removed."""
    if os.path.lexists(path) or dangling(path):
        return None
    notes = history.notes()
    if recorded := notes.get("folder_link"):
        folder = Link(Path(recorded[0]), recorded[1])
        if not os.path.lexists(folder.path):
            return folder
        if not folder.path.is_symlink():
            # The file's program has made the folder anew. The file gets a link of its own, as from stow.
            target = folder.target / path.relative_to(folder.path)
            return Link(path, os.path.relpath(target, real_path(path.parent)))
    return Link(path, notes["link"]) if notes.get("link") else None
