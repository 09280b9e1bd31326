"""Whether an edit of a JSON settings file would turn warden's hooks off, for self-protection."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from standing_orders.document import JsonPath, show_path
from standing_orders.json5_document import JsoncDocument
from warden.harnesses.hook_table import own_entries, runs_launcher
from warden.harnesses.settings_text import Settings, parse
from warden.model.off_switches import SwitchFile

Find = Callable[[Settings], Sequence[JsonPath]]


def guarded(file: Path, find: Find, *, holds_wiring: bool = False) -> SwitchFile:
    """`find` gives the off switches in some settings. With `holds_wiring`, warden's entries are in it."""
    return SwitchFile(file, holds_wiring, functools.partial(_objection, find, holds_wiring))


def _objection(find: Find, holds_wiring: bool, before: str | None, after: str) -> str | None:
    old, new = (parse(text, JsoncDocument) or {} for text in (before or "{}", after))
    already = [path[:2] for path in find(old)]
    if added := [path[:2] for path in find(new) if path[:2] not in already]:
        return f"it sets {show_path(added[0])}, which turns warden's hooks off"
    was, now = ((own_entries(each, runs_launcher), each.get("version")) for each in (old, new))
    return "it changes warden's own hooks" if holds_wiring and was[0] and was != now else None
