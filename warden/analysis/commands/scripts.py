"""The script that a command runs from a file. Only a caller that needs to look so far asks for it."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from warden.analysis.commands.model import Access
from warden.analysis.commands.programs import PACKAGE_RUNNERS
from warden.analysis.commands.table import Table
from warden.analysis.ledger.patterns import is_rehearsal
from warden.analysis.shell import UNKNOWN, Command, split_arguments
from warden.analysis.shell.wrappers import SHELLS

_SCRIPT_ENDINGS = (".sh", ".js", ".mjs", ".cjs", ".ts", ".py")
_LARGEST_FILE = 64 * 1024


class Script(NamedTuple):
    text: str
    is_shell: bool


def script_of(command: Command, table: Table, written: Mapping[str, str]) -> Script | None:
    """A file counts only if it is given no arguments, which might choose another of its branches.

    `written` has the files that the same call has made before this command.
    """

    def read(name: str) -> str:
        return written.get(_path(command.folder, name)) or _read(command.folder, name)

    program, rule = command.program, table.rule(command.program)
    options = rule.code if rule else ()
    parsed = split_arguments(command.arguments, options, in_order=True)
    operands = [word.text for word in parsed.operands]
    if program in ("npm", *PACKAGE_RUNNERS) and (task := _package_script(program, operands, command.folder)):
        return Script(task, is_shell=True)
    if (options or program in (*SHELLS, "source", ".")) and len(operands) == 1 and not parsed.has("-n"):
        return Script(read(operands[0]), is_shell=not options)
    if "/" in command.words[0].text and not command.arguments:
        text = read(command.words[0].text)
        first_line = text.partition("\n")[0]
        return Script(text, is_shell=not any(name in first_line for name in table.interpreters))
    return None


def files_written(accesses: Iterable[Access]) -> dict[str, str]:
    return {_path(each.folder, each.path.text): each.content for each in accesses if each.content}


def _package_script(manager: str, operands: list[str], folder: str) -> str | None:
    """With the arguments that are handed on to it. npm keeps the options before `--` for itself."""
    name, *rest = (operands[1:] if operands[:1] in (["run"], ["run-script"]) else operands) or [""]
    own, given = (rest[: rest.index("--")], rest[rest.index("--") + 1 :]) if "--" in rest else (rest, [])
    handed_on = [*(word for word in own if manager != "npm" or not word.startswith("-")), *given]
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        script = str(json.loads(_read(folder, "package.json"))["scripts"][name])
        # With arguments the file would not be read. But the task's name has chosen its branch already.
        only_tunes = all(word.startswith("-") for word in handed_on) and not is_rehearsal(handed_on)
        if only_tunes and script.rstrip().endswith(_SCRIPT_ENDINGS):
            return script
        return f"{script} {shlex.join(handed_on)}"
    return None


def _path(folder: str, name: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def _read(folder: str, name: str) -> str:
    path = _path(folder, name)
    with contextlib.suppress(OSError, ValueError):
        if UNKNOWN not in path and os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FILE:
            with open(path, encoding="utf-8-sig") as file:
                return file.read()
    return ""
