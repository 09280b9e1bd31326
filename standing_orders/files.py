"""Looking at files that other programs may be changing."""

import errno
import os
import stat
from pathlib import Path

MAX_BYTES = 8 * 2**20

Signature = tuple[int, ...]


def read_bytes(path: Path) -> bytes | None:
    """The file's bytes, or None if it is missing. A pipe or a huge file is an OSError, not a hang."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "not a regular file", str(path))
        if status.st_size > MAX_BYTES:
            raise OSError(errno.EFBIG, f"larger than the limit of {MAX_BYTES // 2**20} MiB", str(path))
        data = b""  # a file object would make ten system calls of these four
        while chunk := os.read(descriptor, max(status.st_size, 4096)):
            data += chunk
        return data
    finally:
        os.close(descriptor)


def signature(path: Path | str) -> Signature:
    """Changes when the file, or the link that leads to it, does. The change time cannot be set back."""
    marks: Signature = ()
    for look in (os.lstat, os.stat):
        try:
            status = look(path)
        except OSError as error:
            return (*marks, error.errno or 0)
        marks += (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if not stat.S_ISLNK(status.st_mode):
            break
    return marks


def last_change(*paths: Path) -> float:
    """When one of the files, or a link to it, last changed. For a missing one, ask the nearest folder."""
    return max(map(_changed_at, paths))


def _changed_at(path: Path) -> float:
    try:
        return max(os.lstat(path).st_ctime, os.stat(path).st_ctime)
    except OSError:
        if path == path.parent:
            raise
        return _changed_at(path.parent)
