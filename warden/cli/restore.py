from pathlib import Path
from typing import Annotated

import typer

from rollback.links import real_path
from standing_orders import SettingsFile
from warden.base.errors import UsageError
from warden.base.locks import wiring_lock
from warden.base.paths import Paths
from warden.cli.registry import examples
from warden.cli.terminal import DryRun, print_diff, say
from warden.orders.declared import settings_files
from warden.setup import lost_settings
from warden.setup.lost_settings import unanswered
from warden.setup.restore import restore_broken_save, restore_file
from warden.state.current import current_situation
from warden.state.situation import Situation


@examples(
    "warden restore --dry-run",
    "warden restore ~/.claude/settings.json",
    "warden restore --dismiss  # it was meant to go",
)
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
    """Give back what a wipe took from a settings file, or a save that did not parse. Later changes stay."""
    if dismiss and dry_run:
        raise UsageError("Give --dismiss or --dry-run, not both. Nothing was changed.")
    situation = current_situation()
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
        _restore(situation, each, dry_run)
        for included in settings_files(situation).values():  # what came back may name more files
            if kept.setdefault(real_path(included.path), included) is included:
                pending.append(included)


def _restore(situation: Situation, file: SettingsFile, dry_run: bool) -> None:
    # Nothing can be added to a text that does not parse, so a wipe's losses come first.
    if not unanswered(file) and (change := restore_broken_save(situation, file, write=not dry_run)):
        left_over = None
        gave = (
            "your save. It does not parse, so the file guards nothing until you have mended it. "
            "A second `warden restore` goes back to the last good version"
        )
    else:
        change, lost = restore_file(situation, file, write=not dry_run)
        left_over, gave = file.broken_save.text(), ", ".join(lost) or "the last good version"
    if change and dry_run:
        print_diff(change.diff())
    elif change:
        say(f"{file.path}: gave back {gave}.")
    elif not left_over:
        say(f"{file.path}: nothing was lost.")
    if left_over:
        copy = file.broken_save.copy
        say(f"{file.path} has changed since your save that did not parse. That text is in {copy}.")


def _dismiss(paths: Paths, files: list[SettingsFile]) -> None:
    with wiring_lock(paths):
        dismissed = {file.path: lost for file in files if (lost := lost_settings.dismiss(file))}
    for path, lost in dismissed.items():
        say(f"{path}: left without {', '.join(lost)}. `warden restore` can still give that back.")
    if not dismissed:
        say("There was no note to dismiss.")
