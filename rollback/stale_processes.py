"""Finds processes that still carry old code. It reads no one's environment and signals no one."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import psutil

from rollback.links import real_path
from rollback.report import StaleProcess

_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|ruby|perl|php|lua|java|(ba|da|z|k)?sh)[\d.]*", re.I
)
_LIBRARY = re.compile(r"\.(so(\.\d+)*|node)$")


def running_now() -> list[psutil.Process]:
    """Taken before the switch. Start times are too coarse to tell afterwards who came first."""
    return [process for process in psutil.process_iter() if process.pid != os.getpid()]


def still_running_from(
    earlier: list[psutil.Process], folders: Collection[Path], changed: Collection[str]
) -> tuple[StaleProcess, ...]:
    """Those whose program or script lies in `folders`, or that name or have loaded a changed file."""
    libraries = set(filter(_LIBRARY.search, changed))
    inside = tuple(os.path.join(folder, "") for folder in folders)
    stale = []
    for process in earlier:
        with contextlib.suppress(psutil.Error, OSError):
            for path, is_code in _files_of(process, libraries):
                if path in changed or (is_code and f"{path}/".startswith(inside) and os.path.exists(path)):
                    if process.is_running():
                        stale.append(StaleProcess(process.pid, process.name(), path))
                    break
    return tuple(stale)


def _files_of(process: psutil.Process, libraries: set[str]) -> Iterator[tuple[str, bool]]:
    words = process.cmdline()
    if not words:
        return
    program, cwd = process.exe(), process.cwd()
    yield program, True
    # An interpreter's script is its first operand. Anything else in the folder may be mere data.
    interprets = bool(_INTERPRETER.fullmatch(os.path.basename(program)))
    for word in words[1:]:
        if interprets and word == "-m":
            yield cwd, True
        elif word and not word.startswith("-"):
            yield real_path(os.path.join(cwd, word)), interprets
            interprets = False
    if libraries and hasattr(process, "memory_maps"):
        for mapping in process.memory_maps():
            yield mapping.path.removesuffix(" (deleted)"), False
