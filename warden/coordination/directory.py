"""The coordination directory's format, and safe names within it."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote

from rollback import durable
from warden.errors import WardenError

FORMAT = 1

_LONGEST_NAME = 160


def escape(name: str) -> str:
    """An id from a payload as a file name: no two ids share one, and none leads elsewhere."""
    escaped = quote(name, safe="", errors="surrogatepass").replace(".", "%2E") or "%"
    if len(escaped) <= _LONGEST_NAME:
        return escaped
    return f"{escaped[:96]}+{hashlib.sha256(escaped.encode()).hexdigest()[:32]}"


def check_format(root: Path) -> bool:
    """False if the directory has not been set up. One of another format is refused."""
    file = inside(root, "FORMAT")
    try:
        found = file.read_bytes().strip()
    except (FileNotFoundError, NotADirectoryError):
        return False
    if found != b"%d" % FORMAT:
        raise WardenError(
            f"{file} names a format other than {FORMAT}, so the directory was left as it is. "
            "Upgrade warden, or set another coordination_dir."
        )
    return True


def prepare(root: Path) -> None:
    if not check_format(root):
        durable.write(root / "FORMAT", b"%d\n" % FORMAT)


def inside(root: Path, *names: str) -> Path:
    """A path within the directory, on the way to which there is no link."""
    path = str(root)
    for name in names:
        path = os.path.join(path, name)
        if os.path.islink(path):
            raise WardenError(f"{path} is a link, and warden follows none in there. Remove it.")
    return Path(path)
