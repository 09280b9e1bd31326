"""Files that are wholly warden's, such as the launcher or a plugin: compared by content and mode."""

import contextlib
import difflib
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from standing_orders import Finding
from standing_orders.files import read_bytes
from standing_orders.history import History

# Renewing a file after an upgrade is no incident, so a heal for this cause raises no alert.
OUTDATED = "own-file-outdated"

_FROM_BEFORE = "dates from before warden was upgraded"
_LONGEST_DIFF = 400
_INSTALLED_AT = Path(__file__).stat().st_ctime


class OwnFile(NamedTuple):
    path: Path
    data: bytes
    mode: int = 0o600
    former: bytes | None = None  # what an earlier release wrote, if that may stay


def findings(files: Iterable[OwnFile]) -> Iterator[Finding]:
    for file in files:
        if trouble := _difference(file):
            yield Finding(OUTDATED if trouble == _FROM_BEFORE else "own-file", f"{file.path} {trouble}.")


def put_in_place(files: Iterable[OwnFile], history_dir: Path) -> None:
    for file in filter(_difference, files):
        with contextlib.suppress(OSError):  # it may be someone's deliberate edit
            if (found := read_bytes(file.path)) and found != file.data:
                History(history_dir, file.path).keep(durable.stage(file.path, found))
        durable.write(file.path, file.data, file.mode)


def take_away(files: Iterable[OwnFile]) -> None:
    """Remove the files, last first, and the folders of warden's that this leaves empty."""
    for file in reversed(list(files)):
        durable.remove(file.path)
        for folder in file.path.parents:
            if "warden" not in folder.parts[-2:] or not folder.is_dir() or any(folder.iterdir()):
                break
            folder.rmdir()


def _difference(file: OwnFile) -> str | None:
    try:
        found = read_bytes(file.path)
    except OSError as error:
        return f"cannot be read: {error.strerror}"
    if found is None:
        return "is missing"
    status = file.path.lstat()
    if found not in (file.data, file.former):
        if found and status.st_ctime < _INSTALLED_AT:
            return _FROM_BEFORE
        return f"was changed: {_diff(file.data, found)}" if found else "is empty"
    mode = stat.S_IMODE(status.st_mode)
    return None if mode == file.mode else f"has mode {mode:o}, not {file.mode:o}"


def _diff(wanted: bytes, found: bytes) -> str:
    old, new = (data[:20000].decode(errors="replace").split("\n") for data in (wanted, found))
    lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    changed = sorted((line[:120] for line in lines if line[0] in "+-"), key=lambda line: line[0])
    return " | ".join(changed)[:_LONGEST_DIFF]
