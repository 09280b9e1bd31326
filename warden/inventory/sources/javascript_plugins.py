"""What OpenCode's plugins and Pi's extensions have in common: code that runs inside the agent."""

import dataclasses
import difflib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from warden.harnesses.settings_text import text_of
from warden.inventory import tables
from warden.inventory.calling import IN_PROCESS
from warden.inventory.model import REFUSES, Fault, Hook, Machine
from warden.inventory.scripts.javascript import read_javascript
from warden.launcher.script import mentions_launcher
from warden.state.installation import Site

ENDINGS = (".js", ".ts")  # the only ones that either harness looks for
_BEFORE_TOOL = ("tool.execute.before", "tool_call")
_DENIAL = r"""(?:(?:block|blocked|deny)["']?\s*:\s*true|decision["']?\s*:\s*["'](?:block|deny))"""
_REFUSES = re.compile(rf"\bthrow\b|\b{_DENIAL}")
RETURNS_A_DENIAL = re.compile(rf"""\breturn\s*\{{\s*["']?{_DENIAL}""")

# Given a plugin's code, and whether it imports none of the user's: its events, each with its faults.
Events = Callable[[str, bool], Iterable[tuple[str, list[Fault]]]]


def is_in_use(machine: Machine, site: Site, folder: Path) -> bool:
    """With no sign of the harness, the supervisor has no reason to watch this folder of its settings."""
    return machine.anywhere or bool(site.program) or os.path.isdir(site.home) or os.path.isdir(folder)


def hooks_of(source: Hook, file: Path, events: Events, after_a_crash: str) -> Iterator[Hook]:
    """`after_a_crash` says what the harness does about a file that cannot load."""
    source = dataclasses.replace(
        source, file=file, plugin=file.parent.name if file.stem == "index" else file.stem
    )
    if not os.path.exists(file):
        detail = "The plugin's file is not there, so no hook of it runs."
        yield tables.whole_file(source, Fault("plugin-missing", detail, "Put it back, or stop listing it."))
        return
    if mentions_launcher(text := text_of(file)):
        return
    read = read_javascript(text, file, 0, "bun")
    if read.crash:
        source = tables.hindered(
            source, Fault("syntax", f"It {read.crash}, so {after_a_crash}.", "Correct that.")
        )
    found = list(events(read.code, not read.imports))
    for event, faults in found:
        meant = difflib.get_close_matches(event[:99].lower(), _BEFORE_TOOL, 1, 0.9)
        handler = {"type": IN_PROCESS, REFUSES: bool(meant and _REFUSES.search(read.code))}
        misspelt = [
            Fault("event", "There is no event of this name, so this never runs.", f"Name the event {each}.")
            for each in meant
            if each != event
        ]
        yield tables.single(tables.hindered(source, *(misspelt or faults)), event, handler)
    if read.crash and not found:
        yield tables.whole_file(source)


def unread(source: Hook, folder: Path, loaded: list[Path], events: Events) -> Iterator[Hook]:
    """Files with an ending that is passed over. One that a plugin names is a part of that plugin."""
    fault = Fault(
        "unread-file",
        "Only files that end in .js or .ts are loaded, so this never runs.",
        "Rename it to .js.",
    )
    for file in sorted(folder.glob("*.[cm][jt]s")):
        if file not in loaded and not is_named_by(file, loaded):
            yield from hooks_of(tables.hindered(source, fault), file, events, "it cannot load")


def is_named_by(file: Path, others: Iterable[Path]) -> bool:
    return any(re.search(rf"/{re.escape(file.stem)}\b", text_of(each)) for each in others if each != file)


def packaged(source: Hook, spec: str) -> Hook:
    """A package that the harness fetches by itself. It is listed, and not read."""
    name = re.sub(r"(?<=.)@[^/]*$|[?#].*", "", spec).rstrip("/").rpartition("/")[2].rpartition(":")[2]
    return tables.whole_file(dataclasses.replace(source, plugin=name, place=(name,)))
