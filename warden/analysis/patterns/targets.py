"""The files that one step of a call would read, write or delete, as the disk is now."""

import contextlib
import glob
import os
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rollback.links import real_path
from warden.analysis.commands.disk import Disk, fits, located
from warden.analysis.commands.model import Access, Action
from warden.analysis.commands.result import Step
from warden.analysis.patterns.paths import ANY_FILE, Roots
from warden.analysis.patterns.searches import Search
from warden.analysis.shell import UNKNOWN, Command, find_roots

MOST_FILES = 1000
_NOT_ENTERED = (".git", "node_modules", ".venv", "venv", "__pycache__")
# With no other options than these, `find` finds everything.
_NO_FILTERS = ("-depth", "-delete", "-print", "-print0", "-mindepth", "-xdev", "-type", "-L", "-H", "-P")


class Target(NamedTuple):
    path: str  # with links resolved
    written: str  # as the command has it, in full
    is_recursive: bool
    access: Access
    is_whole: bool = True  # False if only some files of a folder are meant, and nothing tells which


def named(step: Step, key: str, disk: Disk, home: str) -> Iterator[Target]:
    """The paths that the step names. `key` is `reads`, `writes` or `deletes`."""
    command = step.command
    accesses = [each for each in step.accesses if each.certain and _counts(each, key, step)]
    finds = [each for each in (command, *command.upstream()) if each.program == "find"] if accesses else []
    for access in accesses if step.is_local else ():
        if finds and access.path.sources and not access.path.known:
            continue  # the reader has traced it to the folders that are searched
        path = located(access, home)
        search = next((each for each in finds if access.path in find_roots(each)), None)
        is_whole = not (search and _is_narrowed(search))
        if command.program == "git" and access.changes_files and os.path.isdir(path.replace(UNKNOWN, "")):
            is_whole = False  # `git clean` leaves the folder, and most of what is in it
        names = [f"/{each.rpartition('/')[2]}" for each in access.only] or [f"/{UNKNOWN}" * (not is_whole)]
        for written in (path + name for name in names):
            follow = access.action is not Action.REMOVE
            is_known = written.startswith("/")
            real = disk.resolve(written, follow=follow) if is_known else written
            is_recursive = bool(search) or _is_recursive(step, access, real)
            yield Target(real, os.path.normpath(written), is_recursive, access, is_whole)


def found(target: Target, search: Search | None, roots: Roots) -> Iterator[str]:
    """The target's spellings, the files that its glob finds, and those below it if it is taken whole."""
    access, places = target.access, [target.path]
    if access.path.is_glob and UNKNOWN not in target.path and not access.only:
        places = list(islice(glob.iglob(target.path), MOST_FILES))
        yield from (spelling for place in places for spelling in (place, real_path(place)))
    if not places or places == [target.path]:
        yield from (target.path, target.written)
        if access.path.is_glob or access.only:
            yield target.path.replace("*", "")  # `.env*` asks for .env
    if access.only:
        places = [os.path.dirname(target.path)]
    elif not target.is_whole or access.action in (Action.WRITE, Action.FILL):
        return
    if not (target.is_recursive or (search and search.is_recursive)):
        return
    if not access.only and target.path not in (*roots, "/") and not search:
        yield f"{target.path}/{ANY_FILE}"
    for file in islice(_files_below(places), MOST_FILES):
        if not access.only or any(fits(os.path.basename(file), each) for each in access.only):
            yield file


def _counts(access: Access, key: str, step: Step) -> bool:
    if key != "deletes":
        return access.changes_files if key == "writes" else access.action is Action.READ
    # What is moved is removed in one place and written in another.
    words = [word.text for word in step.command.words]
    is_moved = step.command.program in ("mv", "ln", "rsync") or (words[:1] == ["git"] and "mv" in words)
    is_moved |= not words and any(each.action is Action.FILL for each in step.accesses)
    is_moved |= bool(re.search(r"\b(?:rename|move|replace)(?:Sync)?\(", step.code)) if step.code else False
    return access.action is Action.REMOVE and not is_moved


def _is_recursive(step: Step, access: Access, path: str) -> bool:
    command = step.command
    if step.code and access.action is Action.REMOVE and re.search(r"rmtree|recursive|rm_r", step.code):
        return True
    if command.program in ("rm", "chmod", "chown", "chgrp", "cp", "scp", "zip", "diff"):
        options = (word.text for word in command.arguments)
        return any(re.fullmatch(r"-[a-zA-Z]*[rRa][a-zA-Z]*|--(?:r|rec[a-z]*|archive)", o) for o in options)
    if command.program in ("rimraf", "tar", "rsync"):
        return True
    return access.action is not Action.READ and UNKNOWN not in path and os.path.isdir(path)


def _is_narrowed(find: Command) -> bool:
    for word in find.arguments:
        if word.text.startswith(("-exec", "-ok")):
            break
        if word.text.startswith("-") and word.text not in _NO_FILTERS:
            return True
    return False


def _files_below(folders: list[str]) -> Iterator[str]:
    """Nearest first. Links are not followed."""
    pending = deque(folders)
    while pending:
        with contextlib.suppress(OSError, ValueError), os.scandir(pending.popleft()) as entries:
            for entry in entries:
                yield entry.path
                if entry.name not in _NOT_ENTERED and entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
