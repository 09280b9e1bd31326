"""Safe writes to the disk. After a crash or a full disk, each file is wholly old or wholly new.

New files are 0600 and new folders 0700 unless a mode is given. Links are not followed: a write to a
link's own path replaces the link.
"""

import contextlib
import errno
import fcntl
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path

TEMPORARY_SUFFIX = ".warden-tmp"
# From this many paths on, one flush of the whole file system is cheaper than a flush for each.
_MANY = 64

_is_scratch = ContextVar("is_scratch", default=False)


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
def writing(path: Path | str) -> Iterator[None]:
    """Report an OSError in the block as a WriteError that names `path`, not some temporary file."""
    try:
        yield
    except WriteError:
        raise
    except OSError as error:
        raise WriteError(error.errno, error.strerror, str(path)) from error


@contextlib.contextmanager
def scratch() -> Iterator[None]:
    """Within the block, this thread writes only what is thrown away, so it does not wait for the disk."""
    token = _is_scratch.set(True)
    try:
        yield
    finally:
        _is_scratch.reset(token)


def write(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Create or replace a file atomically, making its folders as needed."""
    with writing(path):
        staged = stage(path, data, mode)
        try:
            move(staged, path)
        except BaseException:
            discard(staged)
            raise


def write_link(path: Path, target: str) -> None:
    """Create or replace a symbolic link atomically, making its folders as needed."""
    make_folder(path.parent)
    staged = temporary_beside(path)
    with writing(path):
        os.symlink(target, staged)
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
        sync_file(descriptor)
    except BaseException:
        discard(staged)
        raise
    finally:
        os.close(descriptor)
    return staged


def append_at(descriptor: int, end: int, data: bytes) -> None:
    """Add to an open log that the caller has locked. Whatever lies past `end` is a torn write, and goes."""
    if os.lseek(descriptor, 0, os.SEEK_END) > end:
        os.ftruncate(descriptor, end)
        os.lseek(descriptor, end, os.SEEK_SET)
    _write_all(descriptor, data)


def create(path: Path, mode: int) -> None:
    """Make an empty file unless there is one. Nobody sees it with another mode. It is not synced."""
    if mode == 0o600:  # no usual umask clears these bits, so no chmod is needed
        with writing(path), contextlib.suppress(FileExistsError):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode))
        return
    staged = temporary_beside(path)
    with writing(path):
        os.close(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        try:
            os.chmod(staged, mode)
            with contextlib.suppress(FileExistsError):
                os.link(staged, path)
        finally:
            discard(staged)


def create_folder(path: Path, mode: int) -> None:
    """Make a folder within one that is there. Whatever the umask, nobody sees it with another mode."""
    staged = temporary_beside(path)
    with writing(path):
        os.mkdir(staged, 0o700)
        try:
            os.chmod(staged, mode)
            os.rename(staged, path)
        except OSError:
            os.rmdir(staged)
            if not path.is_dir():
                raise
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
        sync_file(descriptor)
    finally:
        os.close(descriptor)


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:48]}.{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")


def discard(staged: Path) -> None:
    """Drop a temporary file without hiding the error that made it useless."""
    with contextlib.suppress(OSError):
        os.unlink(staged)


def remove_tree(path: Path | str) -> None:
    """Remove whatever is at `path`, read-only folders too. Neither atomic nor synced: it is for litter."""
    with writing(path), contextlib.suppress(FileNotFoundError):
        mode = os.lstat(path).st_mode
        if not stat.S_ISDIR(mode):
            os.unlink(path)
            return
        if mode & 0o700 != 0o700:
            os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove_tree(os.path.join(path, name))
        os.rmdir(path)


class Batch:
    """Many writes that share the cost of a sync. None of them is durable until `sync` returns.

    So create under a name that nothing relies on, sync, move into place, and sync again.
    """

    def __init__(self) -> None:
        self._files: list[str] = []
        self._folders: set[str] = set()
        self._made: set[str] = set()

    def create(
        self, path: str, chunks: Iterable[bytes], mode: int = 0o600, *, succeeds: str | None = None
    ) -> None:
        """Stream a new file. If it is going to replace a file, `succeeds` names that one."""
        self._make_parent(path)
        with writing(succeeds or path):
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                for chunk in chunks:
                    _write_all(descriptor, chunk)
                if succeeds:
                    _take_over(descriptor, succeeds)
                os.fchmod(descriptor, mode)
            finally:
                os.close(descriptor)
        self._files.append(path)

    def link(self, path: str, target: str) -> None:
        self._make_parent(path)
        with writing(path):
            os.symlink(target, path)

    def folder(self, path: str, mode: int = 0o700) -> None:
        """Make a folder if it is missing, and give it exactly this mode."""
        self._make_parent(path)
        with writing(path):
            if not os.path.isdir(path):
                os.mkdir(path, 0o700)
            os.chmod(path, mode)
        self._folders.add(path)

    def move(self, source: str, destination: str) -> None:
        self._make_parent(destination)
        with writing(destination):
            os.replace(source, destination)
        self._folders.add(os.path.dirname(source))

    def remove(self, path: str) -> None:
        """Remove a file or a link, if it is there."""
        with writing(path), contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        self._folders.add(os.path.dirname(path))

    def remove_folder(self, path: str) -> bool:
        """Remove a folder, unless it holds something."""
        with writing(path):
            if os.listdir(path):
                return False
            os.rmdir(path)
        self._folders.add(os.path.dirname(path))
        return True

    def include(self, folder: str) -> None:
        """Sync this folder too: a process that was killed may have changed it and not synced it."""
        self._folders.add(folder)

    def sync(self) -> None:
        folders = sorted(filter(os.path.isdir, self._folders))
        paths = self._files + folders
        flush: Callable[[int], None] = os.fsync
        if sys.platform == "linux" and len(paths) >= _MANY:
            paths, flush = _one_for_each_device(folders), _sync_file_system
        for path in paths:
            _flush(path, flush)
        if sys.platform == "darwin":
            # One flush of a drive's cache covers every fsync before it.
            for path in _one_for_each_device(folders):
                _flush(path, sync_file)
        self._files, self._folders = [], set()

    def _make_parent(self, path: str) -> None:
        parent = os.path.dirname(path)
        if parent not in self._made and not os.path.isdir(parent):
            self.folder(parent)
        self._made.add(parent)
        self._folders.add(parent)


def _take_over(descriptor: int, predecessor: str) -> None:
    try:
        old = os.lstat(predecessor)
    except FileNotFoundError:
        return
    new = os.fstat(descriptor)
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        with contextlib.suppress(PermissionError):
            os.fchown(descriptor, old.st_uid, old.st_gid)
    # Python's bytecode cache, among others, takes the same size and second for the same content.
    if old.st_size == new.st_size and 0 <= int(old.st_mtime) - int(new.st_mtime) < 60:
        os.utime(descriptor, (new.st_atime, int(old.st_mtime) + 1))


def _one_for_each_device(folders: list[str]) -> list[str]:
    return list({os.stat(folder).st_dev: folder for folder in folders}.values())


def _flush(path: str, flush: Callable[[int], None]) -> None:
    with writing(path):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def _sync_file_system(descriptor: int) -> None:
    import ctypes

    if ctypes.CDLL(None, use_errno=True).syncfs(descriptor) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def sync_file(descriptor: int) -> None:
    if _is_scratch.get():
        return
    if sys.platform == "darwin":
        # On macOS, fsync does not flush the drive's cache. Not every file system has the stronger call.
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
