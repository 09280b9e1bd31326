"""Foreseen failures. When one reaches a caller, nothing was changed; a trial that fails returns a report."""

from collections.abc import Iterable


class RollbackError(Exception):
    def __str__(self) -> str:
        return printable(super().__str__())


class Refused(RollbackError):
    """The request cannot be carried out as it stands."""


class Busy(RollbackError):
    """Someone else is changing these files."""


class Damaged(RollbackError):
    """A stored copy or record is not what was written."""


class ChangedSince(Refused):
    """A rollback would overwrite changes that were made after the publish."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(
            f"Changed since the publish: {listing(paths, limit=50)}. Nothing was rolled back. "
            "Force the rollback to go on: its own bundle will keep these versions."
        )
        self.paths = paths


def printable(text: str) -> str:
    """Text in which nothing can steer a terminal: escapes and direction marks are spelt out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def listing(items: Iterable[str], limit: int = 10) -> str:
    names = [name.replace("\n", "\\n") for name in items]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
