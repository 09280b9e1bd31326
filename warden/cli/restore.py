"""restore."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rollback.links import real_path
from warden.cli import terminal
from warden.cli.terminal import DryRun, say
from warden.errors import UsageError

if TYPE_CHECKING:
    from standing_orders import SettingsFile
    from warden.paths import Paths


def restore(
    file: Annotated[
        Path | None, typer.Argument(help="One settings file. The default is all of them.")
    ] = None,
    dry_run: DryRun = False,
    dismiss: Annotated[
        bool, typer.Option("--dismiss", help="Give nothing back, and end the note in `warden status`.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
) -> None:
    """Give back what a wipe took from a settings file. Whatever was written since stays."""
    from warden.orders.declared import settings_files
    from warden.setup.restore import restore_file

    if dismiss and dry_run:
        raise UsageError("Give --dismiss or --dry-run, not both. Nothing was changed.")
    situation = terminal.situation()
    situation.require_installation()
    kept = {real_path(each.path): each for each in settings_files(situation).values()}
    if file and real_path(file) not in kept:
        known = ", ".join(str(each.path) for each in kept.values())
        raise UsageError(f"warden keeps no history of {file}. It has: {known}.")
    pending = [kept[real_path(file)]] if file else list(kept.values())
    if dismiss:
        _dismiss(situation.paths, pending)
        return
    for each in pending:
        change, lost = restore_file(situation, each, write=not dry_run)
        for included in settings_files(situation).values():  # what came back may name more files
            if kept.setdefault(real_path(included.path), included) is included:
                pending.append(included)
        if change is None:
            say(f"{each.path}: nothing was lost.")
        elif dry_run:
            terminal.print_diff(change.diff())
        else:
            say(f"{each.path}: gave back {', '.join(lost) or 'the last good version'}.")


def _dismiss(paths: "Paths", files: "list[SettingsFile]") -> None:
    from warden.locks import wiring_lock
    from warden.setup import losses

    with wiring_lock(paths):
        dismissed = {file.path: lost for file in files if (lost := losses.dismiss(file))}
    for path, lost in dismissed.items():
        say(f"{path}: left without {', '.join(lost)}. `warden restore` can still give that back.")
    if not dismissed:
        say("There was no note to dismiss.")
