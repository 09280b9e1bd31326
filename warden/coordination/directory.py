"""The coordination directory's format, safe names within it, and the modes of what is written there."""

import contextlib
import errno
import functools
import hashlib
import itertools
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from rollback import durable
from warden.base.errors import WardenError
from warden.base.locks import try_lock

FORMAT = 1

_LONGEST_NAME = 160
_SHARED = stat.S_ISGID | stat.S_IRWXG


class Busy(WardenError):
    def __init__(self, lock: Path) -> None:
        super().__init__(f"Another process holds {lock}, so nothing was changed. Try again.")


class IsLink(WardenError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is a link, and warden follows none in there. Remove it.")


@functools.lru_cache(maxsize=256)
def escape(name: str) -> str:
    """An id from a payload as a file name: no two ids share one, and none leads elsewhere."""
    escaped = quote(name, safe="", errors="surrogatepass").replace(".", "%2E") or "%"
    if len(escaped) <= _LONGEST_NAME:
        return escaped
    return f"{escaped[:96]}+{hashlib.sha256(escaped.encode()).hexdigest()[:32]}"


def check_format(root: Path) -> bool:
    """False if the directory has not been set up. One of another format is refused."""
    found = read(root, "FORMAT")
    if found is None:
        return False
    if found.strip() != b"%d" % FORMAT:
        raise WardenError(
            f"{root / 'FORMAT'} names a format other than {FORMAT}, so the directory was left as it is. "
            "Upgrade warden, or set another coordination_dir."
        )
    return True


def prepare(root: Path) -> None:
    if not check_format(root):
        durable.make_folder(root)
        write(root, root / "FORMAT", b"%d\n" % FORMAT)


def inside(root: Path, *names: str) -> Path:
    """A path within the directory, on the way to which there is no link."""
    route = _route(root, names)
    _exists_without_links(route.steps)
    return route.path


def read(root: Path, *names: str) -> bytes | None:
    """A file's bytes, or None if there is none. Every verdict reads several, so it is done in few steps."""
    file, steps = _route(root, names)
    if not _exists_without_links(steps[:-1]):
        return None
    try:
        descriptor = os.open(steps[-1], os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise (IsLink(file) if error.errno == errno.ELOOP else error) from None
    try:
        return os.read(descriptor, os.fstat(descriptor).st_size)
    except OSError as error:  # as for a folder: the error names no file
        raise OSError(error.errno, error.strerror, str(file)) from None
    finally:
        os.close(descriptor)


def path_of(root: Path, *names: str) -> Path:
    """For a message. To use the path, ask `inside`."""
    return _route(root, names).path


class _Route(NamedTuple):
    path: Path
    steps: list[str]  # from the first one below the root down to the path itself


@functools.lru_cache(maxsize=1024)
def _route(root: Path, names: tuple[str, ...]) -> _Route:
    """Building paths costs a verdict more than looking at them does."""
    paths = list(itertools.accumulate(names, Path.joinpath, initial=root))
    return _Route(paths[-1], list(map(str, paths[1:])))


def _exists_without_links(steps: list[str]) -> bool:
    """Raises IsLink. Any other trouble is left for whoever opens the path to report."""
    for step in steps:
        try:
            if stat.S_ISLNK(os.lstat(step).st_mode):
                raise IsLink(Path(step))
        except FileNotFoundError:
            return False
        except OSError:
            break
    return True


def listing(root: Path, *names: str) -> Iterator[os.DirEntry[str]]:
    """What a folder holds, but for links, locks and temporary files. Nothing if there is no such folder."""
    with (
        contextlib.suppress(FileNotFoundError, NotADirectoryError),
        os.scandir(inside(root, *names)) as found,
    ):
        yield from (each for each in found if not (each.name.startswith(".") or each.is_symlink()))


def write(root: Path, file: Path, data: bytes) -> None:
    _make_folder(root, file.parent)
    durable.write(file, data, _file_mode(root))


def create(root: Path, file: Path) -> None:
    """An empty file, unless there is one."""
    if not os.path.lexists(file):
        _make_folder(root, file.parent)
        durable.create(file, _file_mode(root))


@contextlib.contextmanager
def locked(root: Path, folder: str, patience: float, name: str = ".lock") -> Iterator[None]:
    prepare(root)
    lock = inside(root, folder, name)
    create(root, lock)
    with try_lock(lock, patience) as held:
        if not held:
            raise Busy(lock)
        yield


def _is_shared(root: Path) -> bool:
    """The folder itself says so, so that two accounts cannot disagree."""
    return root.stat().st_mode & _SHARED == _SHARED


def _file_mode(root: Path) -> int:
    return 0o660 if _is_shared(root) else 0o600


def _make_folder(root: Path, folder: Path) -> None:
    if folder == root or folder.is_dir():
        return
    _make_folder(root, folder.parent)
    if _is_shared(root):
        durable.create_folder(folder, 0o700 | _SHARED)
    else:
        durable.make_folder(folder)
