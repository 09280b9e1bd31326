"""The patterns of `reads`, `writes` and `deletes`, and the places of `where`."""

import functools
import os
from collections.abc import Iterator
from typing import NamedTuple

from warden.analysis.shell import UNKNOWN
from warden.analysis.wildcards import choices, key_of, keys_of, matches

Parts = tuple[str, ...]

ANY_FILE = "\1"  # as the last name of a path: whichever file a pattern names in that very folder
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm")
_EVERYTHING = ("*", ".*", "**")


class Roots(NamedTuple):
    """With links resolved."""

    home: str
    project: str  # empty if it is not known


def project_around(folder: str, home: str) -> str:
    """The root of its repository, or else the folder. A repository of dotfiles in the home is no project."""
    above = folder
    while above not in (home, "/", ""):
        if os.path.lexists(f"{above}/.git"):
            return above
        above = os.path.dirname(above)
    return "" if folder == "/" else folder


def fits(pattern: str, path: str, roots: Roots) -> bool:
    for anchor, wanted in _parsed(pattern):
        if anchor:
            names = _below({"/": "/", "~": roots.home, ".": roots.project}[anchor], path)
        else:  # the names of the folders above the project are none of its business
            names = _below(roots.project, path)
            names = _below(roots.home, path) if names is None else names
            names = (_parts(path) if names is None else names) or ("",)
        if names is not None and _leads(wanted, names):
            return True
    return False


def keys_of_pattern(pattern: str) -> Iterator[str]:
    """For an index: one of these is among the keys of the names in any path that fits."""
    for _, wanted in _parsed(pattern):
        keys = list(filter(None, map(key_of, wanted)))
        yield from keys[-2:] or [""]  # the folder too, for ANY_FILE


@functools.lru_cache(maxsize=4096)  # each search of a project meets the same files
def keys_of_path(path: str) -> frozenset[str]:
    return frozenset(key for name in path.split("/") for key in keys_of(name))


def place_of(path: str, roots: Roots) -> str:
    if not path.startswith("/"):
        return "unknown"
    folder, _, name = path.rpartition("/")
    whole = (folder or "/") if name in _EVERYTHING else path
    if whole == "/":
        return "root"
    if _below(whole, roots.home) is not None:
        return "home"
    if _below(path, roots.project) is not None or _below(whole, roots.project):
        return "project"
    if _below(roots.project, path):
        return "inside"
    shared = path.removeprefix("/private")  # on macOS
    is_temporary = any(_below(each, shared) for each in _TEMPORARY) and not _below(roots.home, path)
    return "temporary" if is_temporary else "outside"


@functools.cache
def _parsed(pattern: str) -> list[tuple[str, Parts]]:
    found = []
    for choice in choices(pattern):
        first = choice.partition("/")[0]
        anchor = first if first in ("~", ".") else "" if first else "/"
        names = _parts(choice.removeprefix(anchor))
        found.append((anchor, names if anchor else ("**", *names)))
    return found


def _leads(wanted: Parts, names: Parts) -> bool:
    """Whether the wanted names lead to the path, or to a folder above it."""
    if names[-1:] == (ANY_FILE,) and len(wanted) > 1 and "*" not in wanted[-2]:
        return _leads(wanted, names[:-1]) or _fits_names((*wanted[:-1], ANY_FILE), names)
    return _fits_names(wanted, names)


def _fits_names(wanted: Parts, names: Parts) -> bool:
    positions = {0}
    for name in wanted:
        if name == "**":
            positions = set(range(min(positions), len(names) + 1))
        else:
            positions = {at + 1 for at in positions if at < len(names) and matches(name, names[at])}
        if not positions:
            return False
    return True


def _below(folder: str, path: str) -> Parts | None:
    """The names that lead from the folder to the path."""
    if folder and path and f"{path}/".startswith(f"{folder.rstrip('/')}/") and path[0] != UNKNOWN:
        return _parts(path[len(folder) :])
    return None


def _parts(path: str) -> Parts:
    return tuple(filter(None, path.split("/")))
