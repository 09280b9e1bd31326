"""The one door to the disk: after a crash or a full disk, each file is wholly old or wholly new.

New files are 0600 and new folders 0700 unless a mode is given. Links are not followed: a write to a
link's own path replaces the link.
"""

import contextlib
import errno
import fcntl
import os
import sys
from collections.abc import Iterator
from pathlib import Path

TEMPORARY_SUFFIX = ".warden-tmp"


class WriteError(OSError):
    """A write failed, and `filename` holds either all of its old content or all of the new."""

    def __str__(self) -> str:
        advice = {
            errno.ENOSPC: " Free some space, then try again.",
            errno.EDQUOT: " Free some space, then try again.",
            errno.EROFS: " Make its folder writable, then try again.",
            errno.EACCES: " Make its folder writable, then try again.",
        }.get(self.errno or 0, "")
        return f"Could not write {self.filename}: {self.strerror}. Nothing was left half written.{advice}"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report an OSError in the block as a WriteError that names `path`, not some temporary file."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(error.errno, error.strerror, str(path)) from error


def write(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Create or replace a file atomically, making its folders as needed."""
    with writing(path):
        staged = stage(path, data, mode)
        try:
            move(staged, path)
        except BaseException:
            discard(staged)
            raise


def stage(path: Path, data: bytes, mode: int = 0o600) -> Path:
    """Write a synced temporary file beside `path`, ready to be renamed over it."""
    make_folder(path.parent)
    staged = temporary_beside(path)
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        _write_all(descriptor, data)
        os.fchmod(descriptor, mode)
        _sync(descriptor)
    except BaseException:
        discard(staged)
        raise
    finally:
        os.close(descriptor)
    return staged


def append(path: Path, line: bytes, *, sync: bool = True) -> None:
    """Add a line to a log that other processes append to as well. A torn last line is closed first."""
    flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
    with writing(path):
        try:
            descriptor = os.open(path, flags, 0o600)
        except FileNotFoundError:
            make_folder(path.parent)
            descriptor = os.open(path, flags, 0o600)
        try:
            size = os.fstat(descriptor).st_size
            torn = size > 0 and os.pread(descriptor, 1, size - 1) != b"\n"
            _write_all(descriptor, b"\n" + line if torn else line)
            if sync:
                _sync(descriptor)
        finally:
            os.close(descriptor)
        if sync and size == 0:
            sync_folder(path.parent)


def move(source: Path, destination: Path) -> None:
    """Rename within one file system, replacing `destination`."""
    with writing(destination):
        os.replace(source, destination)
        sync_folder(destination.parent)
        if source.parent != destination.parent:
            sync_folder(source.parent)


def remove(path: Path) -> None:
    """Remove a file or a link, if it is there."""
    with writing(path), contextlib.suppress(FileNotFoundError):
        os.unlink(path)
        sync_folder(path.parent)


def make_folder(path: Path, mode: int = 0o700) -> None:
    if path.is_dir():
        return
    make_folder(path.parent, mode)
    with writing(path):
        try:
            os.mkdir(path, mode)
        except FileExistsError:
            if not path.is_dir():
                raise
        sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """Make a folder's names durable. Syncing a file does not do that for its name."""
    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        _sync(descriptor)
    finally:
        os.close(descriptor)


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:48]}.{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")


def discard(staged: Path) -> None:
    """Drop a temporary file without hiding the error that made it useless."""
    with contextlib.suppress(OSError):
        os.unlink(staged)


def _write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        # There fsync stops at the drive's cache. Not every file system has the stronger call.
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
