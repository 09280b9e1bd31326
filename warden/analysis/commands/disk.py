"""The file system as one tool call would find it, with what the call's earlier commands have done."""

import functools
import os
import stat
import sys
from fnmatch import fnmatchcase

from rollback.links import read_link
from warden.analysis.commands.model import Access
from warden.analysis.shell import UNKNOWN

Parts = tuple[str, ...]

_MOST_LINKS = 40
_LARGEST_FILE = 16 * 1024 * 1024
_LONGEST_PATH = 4096
_IGNORES_CASE = sys.platform == "darwin"


class Disk:
    def __init__(self) -> None:
        self.links: dict[str, str | None] = {}
        self._texts: dict[str, str] = {}

    def resolve(self, path: str, *, follow: bool = True) -> str:
        """Like realpath, but asks about each name once, and leaves the last name alone unless `follow`."""
        resolved = ""
        pending = path.split("/")[::-1]
        links = 0
        while pending and len(resolved) < _LONGEST_PATH:
            name = pending.pop()
            if name == "..":
                resolved = resolved.rpartition("/")[0]
            elif name not in ("", "."):
                target = (
                    self._link(f"{resolved}/{name}") if (pending or follow) and links < _MOST_LINKS else None
                )
                if target is None:
                    resolved += f"/{name}"
                else:
                    links += 1
                    resolved = "" if target.startswith("/") else resolved
                    pending += target.split("/")[::-1]
        return resolved or "/"

    def _link(self, path: str) -> str | None:
        if path not in self.links:
            self.links[path] = read_link(path)
        return self.links[path]

    def note_link(self, access: Access, home: str) -> None:
        if access.link_to is not None:
            self.links[self.resolve(located(access, home), follow=False)] = access.link_to

    def note_text(self, path: str, text: str) -> None:
        self._texts[path] = text

    def text(self, path: str) -> str | None:
        """None unless it is a regular file that can be read: opening a pipe would hang the call."""
        if path in self._texts:
            return self._texts[path]
        found = status(path)
        if found is None or not stat.S_ISREG(found.st_mode):
            return None
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read(_LARGEST_FILE)
        except OSError:
            return None


def spellings(paths: tuple[str, ...]) -> list[set[Parts]]:
    """Each path as given and as resolved. An earlier answer stands while every link is as it was."""
    links, found = _spellings(paths)
    if any(read_link(path) != target for path, target in links.items()):
        _spellings.cache_clear()
        _, found = _spellings(paths)
    return found


@functools.lru_cache(maxsize=8)
def _spellings(paths: tuple[str, ...]) -> tuple[dict[str, str | None], list[set[Parts]]]:
    disk = Disk()
    found = [{parts(path), parts(disk.resolve(path) if path.startswith("/") else path)} for path in paths]
    return disk.links, found


def status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def absolute(path: str, folder: str) -> str:
    return path if path.startswith(("/", UNKNOWN)) else f"{folder}/{path}"


def located(access: Access, home: str) -> str:
    """File tools expand `~`, and so do many programs."""
    path = access.path.text
    return absolute(f"{home}{path[1:]}" if path == "~" or path.startswith("~/") else path, access.folder)


def parts(path: str) -> Parts:
    return tuple(filter(None, (path.lower() if _IGNORES_CASE else path).split("/")))


def agree(target: Parts, place: Parts, is_glob: bool) -> bool:
    """Whether the shorter path leads to the longer. A place may hold `*`; a shell's glob skips dot files."""
    for given, name in zip(target, place, strict=False):
        if not (
            given == name
            or ("*" in name and fnmatchcase(given, name))
            or (is_glob and (given[0] == "." or name[0] != ".") and fits(name, given))
        ):
            return False
    return True


def fits(name: str, glob: str) -> bool:
    """fnmatch, less the cost of compiling a pattern that cannot match."""
    if len(glob) > _LONGEST_PATH or (glob[:1] not in "*?[" and glob[:1] != name[:1]):
        return False
    return fnmatchcase(name, glob)
