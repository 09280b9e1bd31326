"""The files that a call is seen to write."""

import re
from collections.abc import Iterable, Iterator

from rollback.links import real_path
from warden import lazy_regex
from warden.gate.changes import tools, writers
from warden.gate.changes.change import Action, Change
from warden.gate.changes.disk import Disk, absolute
from warden.gate.event import ToolCall
from warden.gate.shell import UNKNOWN, Command, Word
from warden.paths import Paths

_NO_FILE = lazy_regex.compile(rf"/dev/(?:null|zero|stdout|stderr|tty|fd/(?:\d+|{UNKNOWN}))")


def is_file(word: Word) -> bool:
    """False for /dev/null, the standard streams and a process substitution."""
    return not _NO_FILE.fullmatch(word.text)


def by_tool(call: ToolCall, folder: str, paths: Paths) -> tuple[str, ...]:
    return tuple(dict.fromkeys(resolved(tools.changes(call, folder or UNKNOWN), Disk(), paths)))


def are_plans(files: tuple[str, ...], folder: str, paths: Paths) -> bool:
    """Whether each file is a plan, in a folder that a harness keeps for them."""
    claude, gemini = (re.escape(real_path(paths.home / name)) for name in (".claude", ".gemini"))
    folders = rf"{claude}|{gemini}/tmp(?:/[^/]+){{1,2}}|{re.escape(real_path(folder or '/'))}/\.hermes"
    return bool(files) and all(re.fullmatch(rf"(?:{folders})/plans/[^/]+\.md", file) for file in files)


def by_program(command: Command, disk: Disk) -> list[Change]:
    """Leaves out the command's redirects."""
    changes = [change for change in writers.changes(command, disk) if change.certain]
    if not changes and command.program == "git":
        return [Change(Word("."), writers.git_folder(command))]
    return changes


def resolved(changes: Iterable[Change], disk: Disk, paths: Paths) -> Iterator[str]:
    for change in changes:
        text = change.path.text
        if text in ("", "-") or not is_file(change.path):
            continue
        if text == "~" or text.startswith("~/"):
            text = f"{paths.home}{text[1:]}"
        path = absolute(text, change.folder)
        yield disk.resolve(path, follow=change.action is not Action.REMOVE) if path[0] == "/" else path
