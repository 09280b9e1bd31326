"""Files for people to read, made from the logs and the memory. Nothing decides from them.

Each ends in a checksum of itself, which tells a view that was tampered with from one that is merely behind.
"""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path

from rollback import durable
from standing_orders.files import read_bytes
from warden.base.errors import WardenError
from warden.base.records import encode_record, read_record
from warden.coordination import directory
from warden.coordination.cursors import FOLDER as CURSORS

_WRITTEN = "views.json"  # which views there are, so that a deleted one is told from one that is not made yet
_NAME = re.compile(r"ACTIVE\.md|MEMORY\.md|contracts/active\.json|active/[\w%+~-]+\.json")
_ENDINGS = {".md": ("\n<!-- sha256 ", " -->\n"), ".json": (',\n  "sha256": "', '"\n}\n')}


def spoiled(root: Path) -> dict[str, str]:
    """What happened to each view that is not as warden wrote it."""
    found = {name: _what_happened(root, name) for name in _written(root)}
    still_views = _written(root) if any(found.values()) else []  # a refresh may have dropped one meanwhile
    return {name: what for name, what in found.items() if what and name in still_views}


def refresh(root: Path, make: Callable[[], dict[str, str]], *, rebuild: bool) -> None:
    """Write the views that differ. Only `rebuild` touches a spoiled one, so that none goes unreported."""
    if not directory.check_format(root):
        return
    with directory.locked(root, CURSORS, 5.0, ".views.lock"):
        before, kept = _written(root), {} if rebuild else spoiled(root)
        texts = make()
        for name, text in texts.items():
            data = _sealed(name, text.encode(errors="backslashreplace"))
            if name not in kept and _read(root, name) != data:
                if rebuild and _file(root, name).is_dir():
                    durable.remove_tree(_file(root, name))
                directory.write(root, _file(root, name), data)
        if before != sorted(texts):
            record = encode_record({"views": sorted(texts)})
            directory.write(root, directory.inside(root, CURSORS, _WRITTEN), record)
        present = {*before, *(f"active/{file.name}" for file in directory.listing(root, "active"))}
        for name in filter(_NAME.fullmatch, present - texts.keys()):
            durable.remove_tree(_file(root, name))


def _written(root: Path) -> list[str]:
    try:
        names = (read_record(directory.inside(root, CURSORS, _WRITTEN)) or {})["views"]
        return [name for name in names if _NAME.fullmatch(name)]
    except (WardenError, KeyError, TypeError):
        return []


def _file(root: Path, name: str) -> Path:
    *folders, last = name.split("/")
    return directory.inside(root, *folders) / last


def _read(root: Path, name: str) -> bytes | None:
    """No bytes for whatever is not a plain file."""
    file = _file(root, name)
    try:
        return b"" if file.is_symlink() else read_bytes(file)
    except OSError:
        return b""


def _what_happened(root: Path, name: str) -> str:
    data = _read(root, name)
    if data is None:
        return "deleted"
    body = data[: -len(_sealed(name, b""))]
    return "" if _sealed(name, body + b"\n}\n" * name.endswith(".json")) == data else "changed"


def _sealed(name: str, data: bytes) -> bytes:
    body = data.removesuffix(b"\n}\n") if name.endswith(".json") else data
    before, after = _ENDINGS[Path(name).suffix]
    return body + f"{before}{hashlib.sha256(body).hexdigest()}{after}".encode()
