"""Keeps `restore` from giving back a hook whose script is missing: `python3 gone.py` refuses every call."""

from pathlib import Path

from standing_orders import Document
from warden import harnesses
from warden.harnesses.hook_table import Entry, entries, label, remove_entries, runs_launcher
from warden.harnesses.successors import key
from warden.inventory.adopted import fatal_at_start, machine_of
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Hook, Scope
from warden.state.situation import Situation


class Scriptless:
    """For one settings file."""

    def __init__(self, situation: Situation, path: Path) -> None:
        self._situation, self._path = situation, path
        self.notes: dict[str, None] = {}  # for the user, one for each hook that was left out

    def left_out(self, before: Document, after: Document) -> Document:
        """`after`, without those of its new entries whose script is missing."""
        present = set(map(key, entries(before.value)))
        return remove_entries(after, lambda entry: key(entry) not in present and self._lacks_script(entry))

    def _lacks_script(self, entry: Entry) -> bool:
        folder = self._path.parent
        at_home = [site.harness for site in self._situation.sites if Path(site.home) == folder]
        in_project = [each.name for each in harnesses.KNOWN if each.home == folder.name]
        if runs_launcher(entry.handler) or not (at_home or in_project):
            return False
        scope, project = (Scope.USER, None) if at_home else (Scope.PROJECT, folder.parent)
        where = ([*at_home, *in_project][0], scope, self._path)
        hook = Hook("", *where, event=entry.event, handler=entry.handler, project=project)
        check = HookCheck(hook, machine_of(self._situation.require_installation()))
        if entry.event in (check.protocol.after_tool, *check.protocol.cannot_block):
            return False  # it can lock nobody out, and `status` says that it is dead
        missing = [fault.detail for fault in fatal_at_start(check) if fault.kind == "missing"]
        if missing:
            lead = f"{self._path}: left out the {entry.event} hook {label(entry.handler)}."
            self.notes[f"{lead} {missing[0]} Put the script back, then run this again."] = None
        return bool(missing)
