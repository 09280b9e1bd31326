"""What a program leaves beside itself as it runs. None of it can stand in for a file of a release."""

import os
import re
from pathlib import Path

from rollback.entries import Entries, Entry, scan

_CACHE = "__pycache__"
_LOG_FOLDERS = ("log", "logs")
_LOG = re.compile(r"(.*[/._-])?log(\.(\d+|txt|json))?|.*\.jsonl|(.*/)?logs?/[^/]*\.(txt|json)")


def is_left_out(source: Path, name: str) -> bool:
    """Of a release. Only what is surely no input: a .jsonl file may hold rules."""
    return os.path.basename(name) == _CACHE or (name.endswith(".log") and (source / name).is_file())


def scan_without(folder: Path, own: Entries) -> dict[str, Entry]:
    """What a release's folder holds, apart from the caches and logs that were added to its `own` files."""

    def is_byproduct(name: str) -> bool:
        is_log = name not in own and bool(_LOG.fullmatch(name)) and (folder / name).is_file()
        return is_log or os.path.basename(name) == _CACHE

    return {
        name: entry
        for name, entry in scan(folder, skip=is_byproduct, unreadable=Entry("special")).items()
        if name in own or not (entry.kind == "folder" and os.path.basename(name) in _LOG_FOLDERS)
    }
