"""The note that a trial is unfinished. It is on disk before the first change; removing it is the commit."""

from pathlib import Path
from typing import NamedTuple

from rollback import durable, records
from rollback.errors import Damaged
from rollback.layout import Layout
from rollback.links import real_path

TRIES = 3


class Journal(NamedTuple):
    bundle: str
    paths: list[str]
    protected: list[str]
    failed_restores: int = 0
    restarts: int = 0
    problem: str = ""

    @property
    def given_up(self) -> bool:
        return self.failed_restores >= TRIES

    def covers(self, path: Path) -> bool:
        spellings = {Path(real_path(path)), Path(real_path(path.parent), path.name)}
        folders = {str(folder) for spelling in spellings for folder in spelling.parents}
        names = set(map(str, spellings))
        return not names.isdisjoint(self.paths) or not (names | folders).isdisjoint(self.protected)


def read(store: Layout) -> Journal | None:
    try:
        with records.reading(store.journal) as fields:
            return Journal(**fields)
    except Damaged as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return None
        raise


def write(store: Layout, journal: Journal) -> None:
    durable.write(store.journal, records.encode(journal._asdict()))
