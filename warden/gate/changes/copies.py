"""Where `cp`, `mv`, `ln` and their like put things."""

import glob
import os
from collections.abc import Iterator
from itertools import islice

from warden.gate.changes.change import Action, Change
from warden.gate.changes.disk import Disk, absolute
from warden.gate.shell import UNKNOWN, Arguments, Command, Word, split_arguments

_INTO = ("-t", "--target-directory")
# Each with its options that take a value.
COPIERS = {
    "cp": (*_INTO, "-S"),
    "mv": (*_INTO, "-S"),
    "ln": (*_INTO, "-S"),
    "install": (*_INTO, "-m", "-o", "-g"),
    "rsync": ("-e", "--exclude", "--include", "-f", "--filter"),
    "scp": ("-i", "-P", "-o", "-F"),
    "ditto": (),
}
_MOST_MATCHES = 100


def copied(command: Command, disk: Disk) -> Iterator[Change]:
    program, folder = command.program, command.folder
    arguments = split_arguments(command.arguments, COPIERS[program])
    sources = list(arguments.operands)
    if not sources or (program == "rsync" and arguments.has("-n", "--dry-run")):
        return
    if program == "install" and arguments.has("-d"):
        yield from (Change(word, folder) for word in sources)
        return
    into = arguments.values(*_INTO) if _INTO[0] in COPIERS[program] else []
    destination = into[0] if into else sources.pop() if len(sources) > 1 else Word(".")
    symbolic = program in ("ln", "cp") and arguments.has("-s", "--symbolic", "--symbolic-link")
    if program == "mv" or arguments.has("--remove-source-files"):
        yield from (Change(word, folder, Action.REMOVE) for word in sources)
    elif not symbolic and (program == "ln" or (program == "cp" and arguments.has("-l", "--link"))):
        yield from (Change(word, folder) for word in sources)  # a hard link is a second way in

    is_folder = bool(into) or _is_folder(absolute(destination.text, folder), program, arguments)
    prunes = any(name.startswith("--delete") for name, _ in arguments.options)
    for source in sources:
        only_contents = source.text.endswith("/.") or (program == "rsync" and source.text.endswith("/"))
        targets = _inside(destination, source, folder) if is_folder and not only_contents else [destination]
        for target in targets:
            if symbolic:
                yield Change(target, folder, Action.WRITE if is_folder else Action.REMOVE)
                disk.note_link(absolute(target.text, folder), source.text)
            else:
                yield Change(target, folder, Action.ALTER if prunes else Action.FILL)


def _is_folder(path: str, program: str, arguments: Arguments) -> bool:
    """Whether the sources go into the destination, and not in its place."""
    if program != "rsync" and arguments.has("-T", "--no-target-directory"):
        return False
    if program == "ln" and arguments.has("-n", "-h") and os.path.islink(path):
        return False
    return path.endswith("/") or os.path.isdir(path)


def _inside(destination: Word, source: Word, folder: str) -> list[Word]:
    """A glob in the source's last name counts for the names that it finds, if they are few."""
    parent, _, name = absolute(source.text, folder).rstrip("/").rpartition("/")
    names, is_glob = [name], source.is_glob
    if is_glob and UNKNOWN not in parent + name:
        found = list(islice(glob.iglob(name, root_dir=f"{parent}/"), _MOST_MATCHES))
        if 0 < len(found) < _MOST_MATCHES:
            names, is_glob = found, False
    into = destination.text.rstrip("/")
    return [Word(f"{into}/{name}", is_glob or destination.is_glob, destination.sources) for name in names]
