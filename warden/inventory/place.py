"""The hooks of the home or of one project. It reads again only what has changed."""

import dataclasses
import math
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from standing_orders import ParseError, SettingsFile
from standing_orders.files import Signature, last_change, read_bytes, signature
from warden.harnesses.claude.switches import LOCAL_FILE, PROJECT_FILE
from warden.harnesses.installed import wired_files
from warden.inventory import disappeared
from warden.inventory.checking import check_hook
from warden.inventory.disappeared import Memory
from warden.inventory.finding import find_hooks
from warden.inventory.model import Checked, Hook, Machine
from warden.inventory.protections import Protection, protections
from warden.inventory.repairs import SYNTAXES
from warden.state.situation import Situation

_TRUSTED_SECONDS = 300.0  # less than the time between audits, so that each of them reads afresh
_CLOCK_TICK_NS = 20_000_000


class Reading(NamedTuple):
    hooks: list[Checked]
    memory: Memory
    files: list[Path]  # to watch


class _Stamp:
    """Whether files are as they were when a read of them began."""

    def __init__(self, files: Iterable[Path], began_ns: int) -> None:
        self._signatures: dict[Path, Signature] = {file: signature(file) for file in files}
        changes = (at for marks in self._signatures.values() for at in marks[4::5])
        raced = any(began_ns - _CLOCK_TICK_NS < at <= time.time_ns() for at in changes)
        self._until = -math.inf if raced else time.monotonic() + _TRUSTED_SECONDS

    def holds(self) -> bool:
        stored = self._signatures.items()
        return time.monotonic() < self._until and all(signature(file) == marks for file, marks in stored)


class Place:
    """`read` may block for ever, as on a dead network share."""

    def __init__(self, situation: Situation, machine: Machine, project: Path | None) -> None:
        self._situation, self._machine, self._project = situation, machine, project
        self._checks: dict[str, tuple[Checked, _Stamp]] = {}
        self._stamp: _Stamp | None = None
        self._hooks: list[Checked] = []
        self._present: list[Protection] = []
        self._files: list[Path] = []
        self.changed_at = 0.0  # when any of its files last changed
        self.edited_at = 0.0  # when a file with entries last changed

    def read(self, at_home: Sequence[Protection]) -> Reading:
        if self._project and not os.path.isdir(self._project):  # deleted, or on a disk that is away
            return Reading([], Memory([], []), [self._project / PROJECT_FILE, *self._files])
        if not (self._stamp and self._stamp.holds()):
            self._read_afresh()
        before, files = disappeared.load(self._machine.paths, self._project), list(self._files)
        # A script that is missing shows nothing of what it was for.
        guards = {key for each in before.known if each.guards for key in (each.id, each.file)}
        hooks = [_with_past(each, guards) for each in self._hooks]
        faulty = {key for each in hooks if each.faults for key in (each.hook.id, each.hook.plugin_id)}
        present = [e._replace(guards=True) if e.id in guards & faulty else e for e in self._present]

        def is_undecided(protection: Protection) -> bool:
            file = Path(protection.file)
            busy = disappeared.busy_repositories(file)
            files.extend(each.git_dir for each in busy)
            if busy or not _parses(file) or self._awaits_heal(file):
                return True
            # Only now, as a heal writes the file first, and then notes what the wipe took.
            pending = [wired.pending_loss] if (wired := self._wired(file)) else []
            files.extend(pending)
            return any(map(os.path.exists, pending))

        memory = disappeared.compared(before, present, at_home, is_undecided)
        lost = [each for each in memory.lost if not self._is_told_elsewhere(each.protection)]
        return Reading(hooks, memory._replace(lost=lost), files)

    def _read_afresh(self) -> None:
        began, found = time.time_ns(), find_hooks(self._machine, self._project)
        self._checks = {hook.id: self._checked(hook) for hook in found.hooks}
        self._hooks = [checked for checked, _ in self._checks.values()]
        homes = [
            Path(site.home, "settings.json") for site in self._situation.sites if site.harness == "claude"
        ]
        own = [self._project / name for name in (PROJECT_FILE, LOCAL_FILE)] if self._project else []
        settings = [file for file in own if file not in homes] if self._project else homes
        self._present = protections([each for each in self._hooks if not is_disabled(each)], settings)
        depended_on = (file for each in self._hooks for file in each.depends_on)
        self._files = list(dict.fromkeys([*settings, *found.looked_at, *depended_on]))
        self._stamp = _Stamp(self._files, began)
        self.changed_at = last_change(*self._files) if self._files else 0.0
        with_entries = filter(os.path.exists, {*settings, *(hook.file for hook in found.hooks)})
        self.edited_at = max(map(last_change, with_entries), default=0.0)

    def _checked(self, hook: Hook) -> tuple[Checked, _Stamp]:
        earlier, began = self._checks.get(hook.id), time.time_ns()
        if earlier and earlier[0].hook == hook and earlier[1].holds():
            return earlier
        checked = Checked(hook) if hook.is_wardens else check_hook(hook, self._machine)
        return checked, _Stamp(set(checked.depends_on) - {hook.file, *hook.loaded_by}, began)

    def _wired(self, path: Path) -> SettingsFile | None:
        files = (each.file for each in wired_files(self._situation.installation).values())
        return next((file for file in files if file.path == path), None)

    def _awaits_heal(self, file: Path) -> bool:
        """A wipe took warden's entries too. The heal will say what else went."""
        wired = wired_files(self._situation.installation).values()
        rules = [(each.file, rule) for each in wired if each.file.path == file for rule in each.rules]
        return any(not found.warning for its, rule in rules for found in rule.check(its.read()))

    def _is_told_elsewhere(self, protection: Protection) -> bool:
        file = self._wired(Path(protection.file))
        notes = file.history.notes() if file else {}
        is_wipe = file and notes.get("lost_at") and file.had_lapsed_at(notes["lost_at"], within=math.inf)
        return bool(is_wipe) and protection.is_in(notes.get("lost", {}))


def is_disabled(checked: Checked) -> bool:
    return any(fault.kind == "plugin-disabled" for fault in checked.hook.obstacles)


def _with_past(checked: Checked, guards: set[str]) -> Checked:
    hook = checked.hook
    names = {hook.id} if hook.event else {hook.plugin_id, str(hook.file)}
    return dataclasses.replace(checked, is_guard=True) if checked.faults and names & guards else checked


def _parses(file: Path) -> bool:
    """A file that is missing or empty holds nothing, beyond doubt."""
    try:
        data = read_bytes(file)
        if data and data.strip() and file.suffix in SYNTAXES:
            SYNTAXES[file.suffix].parse(data)
    except (OSError, ParseError):
        return False
    return True
