"""What keeps Gemini CLI from running the hooks of an extension that is in place."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from standing_orders import Finding
from standing_orders.document import JsonPath, lookup, show_path
from standing_orders.json5_document import JsoncDocument
from warden.base.paths import Paths
from warden.harnesses.gemini import switches
from warden.harnesses.gemini.switches import ALLOWED, ENABLED, SETTINGS_FILE
from warden.harnesses.settings_text import read

TRUST_FILE = "trustedFolders.json"
_UNSET: Any = object()


def files(paths: Paths, gemini_home: Path, folders: Sequence[Path]) -> list[Path]:
    projects = [folder / switches.PROJECT_FILE for folder in folders]
    return list(dict.fromkeys([*settings_files(paths, gemini_home, *projects), gemini_home / TRUST_FILE]))


def findings(paths: Paths, gemini_home: Path, folders: Sequence[Path]) -> Iterator[Finding]:
    system = {*settings_files(paths, gemini_home)} - {gemini_home / SETTINGS_FILE}
    skipped = {file for file in system if anyone_may_write(file)}  # as Gemini CLI skips them

    def under(*project: Path) -> Iterator[Finding]:
        return _switched_off(
            gemini_home, [f for f in settings_files(paths, gemini_home, *project) if f not in skipped]
        )

    yield from under()
    for folder in folders:
        # A folder that is not listed counts, since a flag or a variable can trust it.
        if not is_distrusted(gemini_home, folder):
            yield from under(folder / switches.PROJECT_FILE)


def settings_files(paths: Paths, gemini_home: Path, *projects: Path) -> list[Path]:
    """A later one overrides an earlier."""
    defaults, system = (
        switches.system_files(paths, name) for name in ("system-defaults.json", SETTINGS_FILE)
    )
    return [*defaults, gemini_home / SETTINGS_FILE, *projects, *system]


def _switched_off(gemini_home: Path, layers: list[Path]) -> Iterator[Finding]:
    stack = {file: read(file, JsoncDocument) for file in layers}  # with a broken one, it does not start

    def last_to_set(path: JsonPath) -> list[Path]:
        return [file for file in stack if lookup(stack[file], path, _UNSET) is not _UNSET][-1:]

    found = [(file, path) for file in last_to_set(ENABLED) for path in switches.all_hooks_off(stack[file])]
    found += [(file, path) for file in stack for path in switches.own_hooks_off(stack[file])]  # these add up
    for file, path in found:
        detail = f"{show_path(path)} in {file} turns warden's hooks off."
        yield Finding(f"off-switch:{file}", detail, f"Remove it from {file}, then restart Gemini CLI.")
    for file in last_to_set(ALLOWED):
        if switches.extension_barred(gemini_home, stack[file]):
            detail = f"{show_path(ALLOWED)} in {file} keeps warden's extension from loading."
            pattern = re.escape(switches.extension_source(gemini_home)).replace("\\", "\\\\")
            yield Finding(f"not-allowed:{file}", detail, f'Add "^{pattern}$" to that list.')


def anyone_may_write(file: Path) -> bool:
    return os.path.exists(file) and bool(file.stat().st_mode & stat.S_IWOTH)


def is_distrusted(gemini_home: Path, folder: Path) -> bool:
    rules = read(gemini_home / TRUST_FILE, JsoncDocument)
    nearest = next((rules[str(each)] for each in (folder, *folder.parents) if str(each) in rules), None)
    return bool(nearest == "DO_NOT_TRUST")
