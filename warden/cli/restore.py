import shlex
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
from warden.inventory import dismissals
from warden.inventory.disappeared import Loss, Memory
from warden.inventory.protections import PLUGIN
from warden.inventory.troubles import Trouble, names_of, of_losses
from warden.orders.declared import settings_files
from warden.setup import lost_protections, lost_settings
from warden.setup.lost_settings import unanswered
from warden.setup.restore import restore_broken_save, restore_file
from warden.setup.scriptless import Scriptless
from warden.state.current import current_folders, current_situation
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
    """Give back a guard that is gone, what a wipe took, or a save that did not parse. Later changes stay."""
    if dismiss and dry_run:
        raise UsageError("Give --dismiss or --dry-run, not both. Nothing was changed.")
    situation = current_situation()
    situation.require_installation()
    kept = {real_path(each.path): each for each in settings_files(situation).values()}
    gone = lost_protections.by_file(situation, current_folders())
    if file and real_path(file) not in {*kept, *gone}:
        known = ", ".join(dict.fromkeys([*(str(each.path) for each in kept.values()), *gone]))
        raise UsageError(f"warden keeps no history of {file}. It has: {known}.")
    pending = [each for path, each in kept.items() if not file or path == real_path(file)]
    gone = {path: each for path, each in gone.items() if not file or path == real_path(file)}
    if dismiss:
        _dismiss(situation.paths, pending, list(gone.values()))
        return
    for each in pending:
        _restore(situation, each, dry_run, has_more=real_path(each.path) in gone)
        for included in settings_files(situation).values():  # what came back may name more files
            if kept.setdefault(real_path(included.path), included) is included:
                pending.append(included)
    dismissed = dismissals.load(situation.paths)
    for trouble in gone.values():
        wanted = list(trouble.losses) if file else _unless_meant(trouble, dismissed)
        if wanted:
            _give_back(situation, wanted, dry_run)


def _unless_meant(trouble: Trouble, dismissed: dict[str, frozenset[str]]) -> list[Loss]:
    """Without what the user took out on purpose, as they have come for something else."""
    meant = [each for each in trouble.losses if each.protection.id in dismissed.get(trouble.cause, ())]
    respelt = [each for each in trouble.losses if each.is_respelt and each not in meant]
    way = f"`warden restore {shlex.quote(trouble.losses[0].protection.file)}` gives it back."
    for losses, why in ((meant, "You dismissed that."), (respelt, "That was left as it is.")):
        for each in of_losses(Memory([], losses)):
            say(f"{each.detail} {why} {way}")
    return [each for each in trouble.losses if each not in (*meant, *respelt)]


def _give_back(situation: Situation, losses: list[Loss], dry_run: bool) -> None:
    path = losses[0].protection.file
    scriptless = Scriptless(situation, Path(path))
    change = lost_protections.give_back(situation, losses, scriptless, write=not dry_run)
    if change and dry_run:
        print_diff(change.diff())
        losses = []
    elif change:  # only another look shows whether a plugin's switch has brought its guard back
        still = lost_protections.by_file(situation, current_folders()).get(real_path(path))
        if given := [each for each in losses if not (still and each.protection.id in still.kinds)]:
            say(f"{path}: gave back {names_of(given)}.")
        losses = [each for each in losses if each not in given]
    beyond = [each for each in losses if each.protection.kind == PLUGIN or not each.protection.path]
    for trouble in of_losses(Memory([], beyond)):
        say(f"{trouble.detail} {trouble.remedy}")
    for note in scriptless.notes:
        say(note)


def _restore(situation: Situation, file: SettingsFile, dry_run: bool, *, has_more: bool) -> None:
    scriptless = Scriptless(situation, file.path)
    # Nothing can be added to a text that does not parse, so a wipe's losses come first.
    if not unanswered(file) and (change := restore_broken_save(situation, file, write=not dry_run)):
        left_over = None
        gave = (
            "your save. It does not parse, so the file guards nothing until you have mended it. "
            "A second `warden restore` goes back to the last good version"
        )
    else:
        change, lost = restore_file(situation, file, write=not dry_run, scriptless=scriptless)
        left_over, gave = file.broken_save.text(), ", ".join(lost) or "the last good version"
        change = change if lost or not scriptless.notes else None
    if change and dry_run:
        print_diff(change.diff())
    elif change:
        say(f"{file.path}: gave back {gave}.")
    elif not (left_over or has_more or scriptless.notes):
        say(f"{file.path}: nothing was lost.")
    for note in scriptless.notes:
        say(note)
    if left_over:
        copy = file.broken_save.copy
        say(f"{file.path} has changed since your save that did not parse. That text is in {copy}.")


def _dismiss(paths: Paths, files: list[SettingsFile], gone: list[Trouble]) -> None:
    with wiring_lock(paths):
        dismissed = {file.path: lost for file in files if (lost := lost_settings.dismiss(file))}
    for path, lost in dismissed.items():
        say(f"{path}: left without {', '.join(lost)}. `warden restore` can still give that back.")
    for each in gone:
        dismissals.save(paths, each.cause, each.kinds)
        say(f"{each.detail} Dismissed. `warden dismiss --undo {each.cause}` undoes that.")
    if not (dismissed or gone):
        say("There was no note to dismiss.")
