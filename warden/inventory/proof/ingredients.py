"""All that a proof rests on, so that it is run again when one of them changes, and seldom otherwise."""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from standing_orders.files import read_bytes, signature
from warden.guards.mentions import code_of, files_named, folders_of, paths_named, words_in
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Hook, Machine

# Each watched path is polled. Any other program is still seen to come or go, by its folder.
_MOST_WATCHED = 40
_WRITTEN_TO = re.compile(r"(?i)(?:^|[._-])(?:logs?|audit|cache|history|lock|state|tmp)(?:$|[._-])|\.jsonl$")


class Ingredients(NamedTuple):
    entry: Any
    scripts: dict[Path, Any]  # each with what tells its versions apart
    data: dict[Path, Any]  # the files that they name, beside them or by a path
    programs: dict[Path, Any]
    folders: list[Path]  # of the PATH

    @classmethod
    def of(cls, hook: Hook, machine: Machine) -> "Ingredients":
        check = HookCheck(hook, machine)
        folders = folders_of(check.search_path or "")
        files = list(dict.fromkeys(check.files()))
        scripts = [file for file in files if file.parent not in folders]
        read = [source.file for source in check.reading.sources if source.file]
        code = code_of(dict.fromkeys([*scripts, *read]), hook.command)
        words = words_in(code)
        beside = files_named(words, (file.parent for file in scripts))
        data = [file for file in beside if file not in scripts and not _WRITTEN_TO.search(file.name)]
        programs = [*(file for file in files if file not in scripts), *files_named(words, folders)]
        roots = {"HOME": machine.paths.home, **dict.fromkeys(check.protocol.project_variables, hook.project)}
        # These are not read: a guard also names the files that it protects, such as keys.
        named = [file for file in paths_named(code, roots) if not _WRITTEN_TO.search(file.name)]
        marks = {file: signature(file) for file in named if file not in scripts} | _contents(data)
        entry = [hook.event, hook.matcher, hook.handler, dict(hook.variables), str(hook.plugin_root)]
        return cls(entry, _contents(scripts), marks, {p: signature(p) for p in programs}, folders)

    def digest(self, written: Collection[str], within: Path | None = None) -> str:
        """`written` are the files that the hook itself changes. `within` leaves out what lies elsewhere."""
        data = {file: each for file, each in self.data.items() if str(file) not in written}
        marks = self.scripts | data | self.programs
        counted = {
            str(file): each for file, each in marks.items() if not within or file.is_relative_to(within)
        }
        return digest_of([self.entry, counted])

    def watched(self, written: Collection[str]) -> list[Path]:
        data = [file for file in self.data if str(file) not in written]
        return [*self.scripts, *data[:_MOST_WATCHED], *list(self.programs)[:_MOST_WATCHED], *self.folders]


def digest_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def _contents(files: Iterable[Path]) -> dict[Path, Any]:
    """By content, since git and editors write a file again without changing it."""
    found: dict[Path, Any] = {}
    for file in files:
        try:
            data = read_bytes(file)
        except OSError:  # a large program
            found[file] = signature(file)
            continue
        found[file] = None
        with contextlib.suppress(OSError):
            found[file] = [hashlib.sha256(data or b"").hexdigest(), os.stat(file).st_mode]
    return found
