"""doctor."""

import contextlib
import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from rollback.links import real_path
from warden.base.errors import UsageError, WardenError
from warden.base.paths import Paths
from warden.cli.doctor_screen import print_hooks
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, print_diff, print_json, require_consent, say
from warden.guards.store import store_of
from warden.inventory import fixing
from warden.inventory.calling import calling_faults
from warden.inventory.checking import check_hook
from warden.inventory.finding import find_here, find_in_repository
from warden.inventory.model import Checked, Fault, Hook, Machine, State
from warden.inventory.observed import with_failures
from warden.inventory.proof.standing import with_proof
from warden.setup.file_edits import FileEdit
from warden.state import evidence, state_link
from warden.state.current import current_folders
from warden.state.installation import Installation

_NOT_INSTALLED = Fault(
    "not-installed",
    "warden is not installed on this machine, so its entries let every call through.",
    "Run `warden install`.",
    dead=False,
)


@examples(
    "warden doctor  # all that an agent would load here",
    "warden doctor --fix  # shows a diff, then repairs",
    "warden doctor . --json  # one repository or plugin, for CI",
)
def doctor(
    path: Annotated[
        Path | None, typer.Argument(help="Check only this repository, plugin or marketplace.")
    ] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Make the mechanical repairs.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Show which of your agents' hooks do not guard, why, and the fix. It needs no install, and runs none."""
    if path and not path.is_dir():
        raise UsageError(f"{path} is not a folder. Name a repository, a plugin or a marketplace.")
    folder = Path(real_path(path)) if path else None
    machine = Machine(state_link.followed(Paths.from_environment()), os.environ, anywhere=bool(path))
    checked = _examine(machine, folder)
    if fix and _repair(machine.paths, fixing.planned(checked, folder), yes):
        checked = _examine(machine, folder)
    ok = all(each.state is not State.DEAD for each in checked)
    if as_json:
        print_json({"ok": ok, "hooks": list(map(_as_json, checked))})
    else:
        print_hooks(checked, machine, path, repairable=len(fixing.planned(checked, folder)))
    raise typer.Exit(0 if ok else WardenError.exit_status)


def _examine(machine: Machine, folder: Path | None) -> list[Checked]:
    here = next(iter(current_folders()), machine.paths.home)
    hooks = find_in_repository(folder) if folder else find_here(machine, here).hooks
    machine = dataclasses.replace(machine, readings={})
    checked = (_own(hook, machine) if hook.is_wardens else _theirs(hook, machine) for hook in hooks)
    if folder is None:
        with contextlib.suppress(WardenError, OSError):  # `status` reports a damaged record
            installation = Installation.load(machine.paths)
            checked = (with_proof(each, installation) for each in checked)
        failures = evidence.failures(machine.paths)
        checked = (each if each.hook.is_wardens else with_failures(each, failures) for each in checked)
    # A plugin that was turned off loads nothing, and is worth a word only if it holds a guard.
    return [each for each in checked if each.is_guard or not any(f.of_guards for f in each.hook.obstacles)]


def _theirs(hook: Hook, machine: Machine) -> Checked:
    """A plugin that was turned off on purpose is a warning, whatever else is wrong in it."""
    checked = check_hook(hook, machine)
    off = tuple(dataclasses.replace(fault, dead=False) for fault in checked.faults if fault.chosen)
    # What might happen in some other folder is worth a word only of a guard.
    rest = tuple(fault for fault in checked.faults if checked.is_guard or fault.kind != "unquoted-variable")
    return dataclasses.replace(checked, faults=off[:1] or rest)


def _own(hook: Hook, machine: Machine) -> Checked:
    """`warden heal` mends these, and `warden status` runs them."""
    faults = [dataclasses.replace(fault, repair=None) for fault in calling_faults(hook)]
    if not (
        machine.anywhere or any(map(os.path.lexists, (machine.paths.state_link, machine.paths.launcher)))
    ):
        faults.append(_NOT_INSTALLED)
    return Checked(hook, tuple(faults), is_guard=True)


def _repair(paths: Paths, mends: Sequence[fixing.Mend], yes: bool) -> bool:
    if not mends:
        say("There is nothing that warden can repair by itself.\n")
        return False
    for mend in mends:
        if mend.after != mend.before:
            print_diff(FileEdit(mend.path, mend.before, mend.after).diff())
        if mend.mode != mend.old_mode:
            say(f"chmod +x {mend.path}", "green")
    require_consent("Make these changes?", yes)
    report = fixing.carry_out(store_of(paths), list(mends))
    if not report.ok:
        raise WardenError(str(report))
    if report.bundle:
        say(f"Repaired. To undo this: warden rollback {report.bundle.name}\n")
    return True


def _as_json(checked: Checked) -> dict[str, Any]:
    hook = checked.hook
    return {
        "id": hook.id,
        "harness": hook.harness,
        "scope": hook.scope,
        "file": str(hook.file),
        "event": hook.event,
        "command": hook.command,
        "state": checked.state,
        "findings": [{"kind": each.kind, "detail": each.detail, "fix": each.fix} for each in checked.faults],
    }
