"""What git is doing in the repositories that a file lies in. A heal waits on this, so it runs no git."""

import contextlib
import os
import re
import shlex
import struct
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rollback.links import real_path
from standing_orders.files import last_change, read_bytes

# What each command keeps in git's folder until it is over. A rebase also runs the later ones.
_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "MERGE_AUTOSTASH": "merge",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "sequencer": "cherry-pick",
    "BISECT_START": "bisect",
}
# An older lock was left by a crash, or is that of a commit whose message is being written.
_LOCK_SECONDS = 10.0
# Where yadm and vcsh keep a repository whose work tree is the home, and what people call their own.
_KEPT_ELSEWHERE = (".local/share/yadm", ".yadm", ".config/vcsh/repo.d")
_BARE_NAME = re.compile(r"dot|cfg|conf|\.git$|^\.home|^\.files$", re.IGNORECASE)
_STASH_ENTRY = re.compile(rb"^\w+ (\w+) .*?> (\d+) [+-]\d+\t", re.MULTILINE)
_HEAD_ENTRY = re.compile(r"^(\w+) (\w+) .*?> (\d+) [+-]\d+\t?(.*)", re.MULTILINE)
_OWN_COMMIT = re.compile(r"commit(:| \((amend|initial))")  # not one that concludes a merge


class Repository(NamedTuple):
    """One repository, as it bears on one file."""

    git_dir: Path
    work_tree: Path
    file: Path

    @property
    def name(self) -> str:
        """The file's, as git knows it."""
        return str(self.file.relative_to(self.work_tree))

    @property
    def command(self) -> list[str]:
        """How a git command for this repository starts."""
        bare = [f"--git-dir={self.git_dir}", "--work-tree=."]
        return ["git", "-C", str(self.work_tree), *([] if _git_dir_in(str(self.work_tree)) else bare)]

    def to_type(self, *arguments: str) -> str:
        return shlex.join([*self.command, *arguments])

    def is_locked(self) -> bool:
        """git holds the lock whenever it is writing the work tree."""
        try:
            return abs(time.time() - os.stat(f"{self.git_dir}/index.lock").st_mtime) < _LOCK_SECONDS
        except OSError:
            return False

    def idle_seconds(self) -> float:
        return time.time() - last_change(self.git_dir / "index")

    def operation(self) -> str | None:
        """The git command that has begun and is not over."""
        found = (name for mark, name in _OPERATIONS.items() if os.path.exists(f"{self.git_dir}/{mark}"))
        name = next(found, None)
        reverting = name == "cherry-pick" and self._read("sequencer/todo").startswith(b"revert")
        return "revert" if reverting else name

    def stashes(self) -> dict[str, int]:
        """When each stash was made, by its commit. Linked work trees share them."""
        shared = os.fsdecode(self._read("commondir").rstrip(b"\r\n"))
        log = self._read(os.path.join(shared, "logs/refs/stash"))
        return {commit.decode(): int(made) for commit, made in _STASH_ENTRY.findall(log)}

    def moves(self, since: float) -> list[tuple[str, str]] | None:
        """From and to which commit HEAD went, other than by committing. None if git keeps no log of it."""
        log = _HEAD_ENTRY.findall(self._read("logs/HEAD").decode(errors="replace"))
        found = [
            (old, new)
            for old, new, at, action in log
            if int(at) >= int(since) and old != new and old.strip("0") and not _OWN_COMMIT.match(action)
        ]
        return found if log else None

    def stage(self) -> int | None:
        """In the index: 0 if the file is tracked, more while it is unmerged, and None if it is not there.

        An index that does not spell out every name (version 4, split, or too large) counts as tracking it.
        """
        index, name = self._read("index"), os.fsencode(self.name)
        for found in re.finditer(re.escape(name) + b"\0", index):
            for gap in (2, 4):  # the flags, which hold the name's length, may be followed by two more bytes
                flags = int.from_bytes(index[found.start() - gap :][:2])
                if flags & 0xFFF == len(name):
                    return flags >> 12 & 3
        is_split = any(each.startswith("sharedindex.") for each in _names_in(str(self.git_dir)))
        is_plain = index[4:8] in (b"\0\0\0\2", b"\0\0\0\3") and not is_split
        return None if is_plain or not (self.git_dir / "index").exists() else 0

    def has_this_version(self) -> bool:
        """Whether git wrote or staged the file as it is now: the index then holds its times and inode."""
        try:
            status = self.file.stat()
        except OSError:
            return False
        numbers = (*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9), status.st_ino)
        packed = struct.pack(">5I", *(number % 2**32 for number in numbers))
        index = self._read("index")
        at = index.find(packed[:16])
        while at >= 0 and index[at + 20 : at + 24] != packed[16:]:  # not every git records the device
            at = index.find(packed[:16], at + 1)
        return at >= 0

    def _read(self, name: str) -> bytes:
        return _content(self.git_dir / name)


def repositories(path: Path) -> list[Repository]:
    """Those around the file that the path leads to, innermost first."""
    file, home = real_path(path), os.path.expanduser("~")
    if not file.startswith(f"{home}/"):  # or it is real already
        home = real_path(home)
    found = []
    for folder in _folders_above(file):
        git_dirs = [_git_dir_in(folder), *(_bare_repositories(home) if folder == home else ())]
        found += [Repository(each, Path(folder), Path(file)) for each in dict.fromkeys(git_dirs) if each]
        if folder == home:  # a look above it can set off an automounter
            break
    return found


def _folders_above(path: str) -> Iterator[str]:
    while (folder := os.path.dirname(path)) != path:
        yield (path := folder)


def _git_dir_in(folder: str) -> Path | None:
    dot_git = f"{folder.rstrip('/')}/.git"
    if not os.access(dot_git, os.F_OK):  # the usual case, in one call
        return None
    if os.path.isdir(dot_git):
        return Path(dot_git)
    if os.path.isfile(dot_git) and (text := _content(Path(dot_git))).startswith(b"gitdir: "):
        return Path(folder, os.fsdecode(text.removeprefix(b"gitdir: ").rstrip(b"\r\n")))
    return None


def _bare_repositories(home: str) -> Iterator[Path]:
    """Nothing in the home points to one. But a bare repository has an index only if it has a work tree.

    Only likely names are opened, and no link is followed, since a look into ~/Documents or a mount can block.
    """
    likely = [name for name in _names_in(home) if _BARE_NAME.search(name)]
    likely += [f"{folder}/{name}" for folder in _KEPT_ELSEWHERE for name in _names_in(f"{home}/{folder}")]
    for folder in (f"{home}/{name}" for name in likely):
        if not os.path.islink(folder) and all(os.path.isfile(f"{folder}/{n}") for n in ("HEAD", "index")):
            yield Path(folder)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _content(path: Path) -> bytes:
    with contextlib.suppress(OSError):
        return read_bytes(path) or b""
    return b""
