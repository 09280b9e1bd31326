"""Making the mechanical repairs, all on one trial, so that a bundle is the way back."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

import rollback
from rollback import Manifest, Report, Store, durable
from rollback.links import real_path
from standing_orders import ParseError, ShapeError
from standing_orders.files import read_bytes
from warden.base.errors import WardenError
from warden.inventory.model import Checked, Fault, Hook, Repair, Scope


@dataclass(frozen=True)
class Mend:
    """What the repairs do to one file."""

    path: Path  # behind any link, so that the link stays
    before: bytes
    after: bytes
    old_mode: int
    mode: int


def planned(hooks: Iterable[Checked], inside: Path | None = None) -> list[Mend]:
    """An administrator's files are left alone, as are read-only ones and those outside `inside`."""
    checked, repairs = list(hooks), dict[Path, list[Repair]]()
    harmful = {_reach(each.hook, fault) for each in checked for fault in each.harmful}
    for each in checked:
        for fault in each.faults if each.hook.scope is not Scope.MANAGED else ():
            if fault.repair and _can_reach(each.hook, fault) and _reach(each.hook, fault) not in harmful:
                repairs.setdefault(Path(real_path(fault.repair.file)), []).append(fault.repair)
    files = (file for file in repairs if inside is None or file.is_relative_to(real_path(inside)))
    return [mend for file in files if (mend := _mend(file, repairs[file]))]


def carry_out(store: Store, mends: list[Mend]) -> Report:
    def still_as_shown(_: Manifest) -> bool:
        for mend in mends:
            if read_bytes(mend.path) != mend.before:
                raise WardenError(
                    f"{mend.path} has changed meanwhile, so nothing was repaired. Run the command again."
                )
        return True

    root = Path(os.path.commonpath([mend.path.parent for mend in mends]))
    with tempfile.TemporaryDirectory(prefix="warden-doctor-") as folder:
        for mend in mends:
            staged = folder / mend.path.relative_to(root)
            staged.parent.mkdir(parents=True, exist_ok=True)
            durable.write(staged, mend.after, mode=mend.mode)
        return rollback.publish(store, Path(folder), root, confirm=still_as_shown)


def _reach(hook: Hook, fault: Fault) -> Hashable:
    """The same for all the hooks that one repair would wake: of a script, a file, an event or a group."""
    file = fault.repair and fault.repair.file
    depth = {"event": 2, "matcher": 3, "matcher-part": 3}.get(fault.kind)
    return file, fault.kind, hook.place[:depth] if file == hook.file and fault not in hook.obstacles else ()


def _can_reach(hook: Hook, fault: Fault) -> bool:
    """No path leads to an entry that is misshapen or shadowed, so only its file or its script is repaired."""
    return bool(hook.place or fault in hook.obstacles or (fault.repair and fault.repair.file != hook.file))


def _mend(file: Path, repairs: list[Repair]) -> Mend | None:
    try:
        before, old_mode = read_bytes(file), stat.S_IMODE(file.stat().st_mode)
    except OSError:
        return None
    if before is None or not (old_mode & stat.S_IWUSR and os.access(file.parent, os.W_OK)):
        return None
    after, mode = before, old_mode
    for repair in sorted(repairs, key=lambda each: each.moves_entries):
        if repair.executable:
            mode |= (mode & 0o444) >> 2  # for whoever may read it
        with contextlib.suppress(ParseError, ShapeError):  # the file first needs a person
            after = repair.edit(after) if repair.edit else after
    return Mend(file, before, after, old_mode, mode) if (after, mode) != (before, old_mode) else None
