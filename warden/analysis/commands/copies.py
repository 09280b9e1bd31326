"""Where `cp`, `mv`, `ln` and their like put things."""

import glob
import os
import re
from itertools import islice

from warden.analysis.commands.disk import absolute
from warden.analysis.commands.model import Access, Action, Facts, Request
from warden.analysis.commands.use import Use
from warden.analysis.shell import UNKNOWN, Arguments, Word

_INTO = ("-t", "--target-directory")
_REMOTE = re.compile(r"\w+://[^/]+|[^/:]+(?=:)")
_MOST_MATCHES = 100


def copy(use: Use) -> Facts:
    program, folder, arguments = use.command.program, use.command.folder, use.arguments
    sources = list(arguments.operands)
    if not sources or (program == "install" and arguments.has("-d")):
        yield from use.accesses(sources)
        return
    into = arguments.values(*_INTO) if _INTO[0] in use.rule.valued else []
    destination = into[0] if into else sources.pop() if len(sources) > 1 else Word(".")
    hosts = {
        word.text: _REMOTE.match(word.text) for word in arguments.operands if program in ("scp", "rsync")
    }
    yield from (Request("CONNECT", host[0]) for host in hosts.values() if host)
    local = [word for word in sources if not hosts.get(word.text)]
    symbolic = program in ("ln", "cp") and arguments.has("-s", "--symbolic", "--symbolic-link")
    if program == "mv" or arguments.has("--remove-source-files"):
        yield from use.accesses(local, Action.REMOVE)
    elif not symbolic and (program == "ln" or (program == "cp" and arguments.has("-l", "--link"))):
        yield from use.accesses(sources)  # a hard link is a second way in
    if program not in ("mv", "ln") and not symbolic:
        yield from use.accesses(local, Action.READ)
    if hosts.get(destination.text):
        return

    is_folder = bool(into) or _is_folder(absolute(destination.text, folder), program, arguments)
    prunes = any(name.startswith("--delete") for name, _ in arguments.options)
    for source in sources:
        only_contents = source.text.endswith("/.") or (program == "rsync" and source.text.endswith("/"))
        targets = _inside(destination, source, folder) if is_folder and not only_contents else [destination]
        for target in targets:
            if symbolic:
                yield Access(
                    target, folder, Action.WRITE if is_folder else Action.REMOVE, link_to=source.text
                )
            else:
                yield Access(target, folder, Action.ALTER if prunes else Action.FILL)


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
