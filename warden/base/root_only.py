"""Whether only root can change a file, and whether every account can read it."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from rollback.links import read_link

_MOST_LINKS = 40


def fault(path: Path, top: Path, *, shared: bool = False) -> str | None:
    """What is wrong with the path or with a step on the way to it, links included. It need not exist.

    `top` is the system root, above which nothing counts. A `shared` path must be readable by all.
    """
    here, steps, links = Path("/"), list(path.parts[1:]), 0
    while steps and links < _MOST_LINKS:
        step = Path(os.path.normpath(here / steps.pop(0)))
        try:
            status = step.lstat()
        except (FileNotFoundError, NotADirectoryError):
            # In a folder such as /tmp, anyone could make it.
            return None if here in top.parents else _fault(here, here.stat(), 0)
        needed = 0 if not shared else stat.S_IXOTH if steps else stat.S_IROTH
        is_sticky = bool(steps and status.st_mode & stat.S_ISVTX)
        if step not in top.parents and (found := _fault(step, status, needed, is_sticky)):
            return found
        if target := read_link(step):
            here, steps, links = Path("/"), [*(here / target).parts[1:], *steps], links + 1
        else:
            here = step
    return None


def faults_within(path: Path, top: Path, *, shared: bool = False, skip: str = "") -> Iterator[str]:
    """The same for a folder and all that is in it, but for an entry named `skip`."""
    if found := fault(path, top, shared=shared):
        yield found
    for folder, below, names in os.walk(path):
        below[:] = [name for name in below if name != skip]
        for name in (*below, *names):
            entry = os.path.join(folder, name)
            is_needed = shared and "__pycache__" not in entry
            with contextlib.suppress(FileNotFoundError):
                status = os.lstat(entry)
                if stat.S_ISLNK(status.st_mode):
                    found = fault(Path(entry), top, shared=is_needed)
                else:
                    found = _fault(entry, status, stat.S_IROTH * is_needed)
                if found:
                    yield found


def _fault(path: Path | str, status: os.stat_result, needed: int, is_sticky: bool = False) -> str | None:
    mode = status.st_mode
    if status.st_uid:
        return f"{path} does not belong to root"
    if stat.S_ISLNK(mode):
        return None
    if mode & 0o022 and not is_sticky:
        return f"{path} can be changed by others than root (mode {stat.S_IMODE(mode):o})"
    if needed and stat.S_ISDIR(mode):
        needed |= stat.S_IXOTH
    if mode & needed != needed:
        return f"{path} cannot be read by every account (mode {stat.S_IMODE(mode):o})"
    return None


def share_tree(folder: Path) -> None:
    """Let every account read what root can, and run what root can."""
    for path in folder.rglob("*"):
        if not path.is_symlink():
            mode = path.stat().st_mode
            path.chmod(mode & 0o700 | (0o055 if mode & stat.S_IXUSR else 0o044))
