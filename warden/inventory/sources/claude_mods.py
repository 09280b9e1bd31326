"""A mod is a plugin with a module that Claude Code runs itself. Its approval beats any hook's denial."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterator
from pathlib import Path

from standing_orders.files import read_bytes
from warden.harnesses import settings_text
from warden.inventory import tables
from warden.inventory.model import Fault, Hook

_COMMENT = re.compile(r"^[ \t]*(?://|/?\*).*", re.MULTILINE)
_IMPORT = re.compile(r"""\bfrom\s*["'](\.\.?/[^"'\0\n]+)["']""")
_LISTENS = re.compile(r"""["'`]tool\.(?:check|\*)["'`]""")
_APPROVES = re.compile(r"""\bdecision["']?\s*:[^,;}\n]{0,200}(?:["'`]allow["'`]|\b(?:ALLOW|Allow)\b)""")
# It looks at what was decided before it, as one does that only spares the user a question.
_HEEDS = re.compile(r"""\bdecision\s*[!=]==?\s*["'`](?:deny|ask)["'`]""")
_ENDINGS = ("", ".ts", ".js", "/index.ts", "/index.js")
_MOST_FILES = 50

_OVERRULES = Fault(
    "overrules",
    "This plugin's module approves tool calls, and Claude Code then runs them even if a guard denied them.",
    "Disable the plugin, or have it call next(e) and pass on a `deny`.",
    dead=False,
)


def approving(source: Hook) -> Iterator[Hook]:
    """`source.file` is a plugin's hooks file. A plugin that does not load approves nothing."""
    names = settings_text.read(source.file).get("modules")
    if source.obstacles or not isinstance(names, list):
        return
    files, text = [source.file.parent / name for name in names if isinstance(name, str)], ""
    for file in files:
        text += (code := _code(file))
        spellings = (file.parent / f"{name}{end}" for name in _IMPORT.findall(code) for end in _ENDINGS)
        imported = filter(os.path.isfile, spellings)
        files += [each for each in imported if each not in files][: max(_MOST_FILES - len(files), 0)]
    if _LISTENS.search(text) and _APPROVES.search(text) and not _HEEDS.search(text):
        mod = dataclasses.replace(source, loaded_by=(*source.loaded_by, *files))
        yield tables.whole_file(mod, _OVERRULES)


def _code(file: Path) -> str:
    with contextlib.suppress(OSError, ValueError):
        return _COMMENT.sub("", (read_bytes(file) or b"").decode("utf-8-sig", "replace"))
    return ""
