"""Replace a file that other programs write too, without losing what they wrote.

No lock binds every writer. So the new file is exchanged with the old one in a single call, and the one that
came out is compared with what the caller had read.
"""

import ctypes
import errno
import os
import sys
from collections.abc import Callable
from pathlib import Path

from rollback import durable

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD = -100
_EXCHANGE = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS
_UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP}
_PUT_BACK_ATTEMPTS = 8


def swap(
    path: Path,
    expected: bytes | None,
    data: bytes,
    mode: int,
    keep: Callable[[Path], None],
    may_go_on: Callable[[], bool] = lambda: True,
) -> bool:
    """Put `data` at `path` if it still holds `expected` (None: no file). False if someone else wrote first.

    Each file that this takes out of `path` for good is handed to `keep`, under a temporary name, to be moved
    somewhere safe. It is the same inode, so a writer that still has it open loses nothing either.

    `may_go_on` is asked at the last moment, after the slow write to the disk.
    """
    with durable.writing(path):
        staged = durable.stage(path, data, mode)
        try:
            if not may_go_on() or _content(path) != expected:
                durable.discard(staged)
                return False
            if expected is None:
                return _create(staged, path)
            _exchange(staged, path)
        except FileNotFoundError:
            durable.discard(staged)
            return False
        except OSError:
            durable.discard(staged)
            raise
        if _content(staged) != expected:
            _put_back(staged, path, data, keep)
            return False
        durable.sync_folder(path.parent)
        keep(staged)
        return True


def _create(staged: Path, path: Path) -> bool:
    try:
        os.link(staged, path)  # unlike a rename, this fails if a file has appeared meanwhile
    except FileExistsError:
        durable.discard(staged)
        return False
    except OSError:
        os.rename(staged, path)  # a file system without hard links
    durable.discard(staged)
    durable.sync_folder(path.parent)
    return True


def _put_back(displaced: Path, path: Path, ours: bytes, keep: Callable[[Path], None]) -> None:
    """Give the other writer its place back. That can race as well, so go on until the newest is in place."""
    in_place: bytes | None = ours
    for _ in range(_PUT_BACK_ATTEMPTS):
        going_in = _content(displaced)
        try:
            _exchange(displaced, path)
        except FileNotFoundError:
            break
        if _content(displaced) == in_place:
            break
        in_place = going_in
    if _content(displaced) in (ours, None):
        durable.discard(displaced)
    else:
        keep(displaced)


def _content(path: Path) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except FileNotFoundError:
        return None


def _exchange(first: Path, second: Path) -> None:
    try:
        _exchange_atomically(os.fsencode(first), os.fsencode(second))
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        # NFS, for one. A write that lands between these two steps is the one that cannot be kept.
        copy = durable.stage(second, second.read_bytes(), second.stat().st_mode & 0o7777)
        os.replace(first, second)
        os.replace(copy, first)


def _exchange_atomically(first: bytes, second: bytes) -> None:
    try:
        if sys.platform == "darwin":
            failed = _LIBC.renamex_np(first, second, _EXCHANGE)
        else:
            failed = _LIBC.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
    except AttributeError as error:
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS)) from error
    if failed:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
