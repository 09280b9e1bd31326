"""heal, restore, pause and resume."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rollback.links import real_path
from warden.cli import terminal
from warden.cli.rows import print_rows
from warden.cli.terminal import AsJson, DryRun, say
from warden.errors import UsageError, WardenError
from warden.text import parse_duration, show_duration

if TYPE_CHECKING:
    from standing_orders import SettingsFile
    from warden.paths import Paths

_PARTIAL_PAUSE = "1h"


def heal(as_json: AsJson = False) -> None:
    """Make one pass over every order by hand, and mend what can be mended."""
    import dataclasses

    from warden.by_hand import heal_everything

    situation = terminal.situation(store=True)
    rows, healed = heal_everything(situation, terminal.current_folders())
    ok = all(row.ok for row in rows)
    if as_json:
        orders = [dataclasses.asdict(row) | {"healed": row.id in healed} for row in rows]
        terminal.print_json({"ok": ok, "orders": orders})
    else:
        print_rows([row for row in rows if row.id in healed or not row.ok])
        if ok and not healed:
            say("Nothing needed healing.")
    raise typer.Exit(UsageError.exit_status if situation.config_problem else 0 if ok else 1)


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


def pause(
    duration: Annotated[
        str | None,
        typer.Argument(
            help=f"How long, such as 90s, 15m or 2h. With an option, {_PARTIAL_PAUSE} by default."
        ),
    ] = None,
    healing: Annotated[
        bool, typer.Option("--healing", help="Only stop healing. Gates and guards go on judging.")
    ] = False,
    guard: Annotated[
        list[str] | None, typer.Option("--guard", metavar="NAME", help="Only turn this guard off.")
    ] = None,
) -> None:
    """Stand down for a time: gates and guards are off, nothing is healed, and self-protection stays on."""
    from warden import pause as pauses
    from warden.guards.store import guard_names
    from warden.supervisor.protocol import ask_status

    if duration is None and not (healing or guard):
        raise UsageError("warden is not paused: say for how long, as in `warden pause 15m`.")
    try:
        seconds = parse_duration(_PARTIAL_PAUSE if duration is None else duration)
    except ValueError as error:
        raise UsageError(f"warden is not paused: {error}.") from None
    if seconds > pauses.LONGEST_SECONDS:
        raise UsageError(
            f"A pause lasts at most {show_duration(pauses.LONGEST_SECONDS)}. For longer, uninstall."
        )
    situation = terminal.situation()
    situation.require_installation()
    paths = situation.paths
    for name in guard or ():
        if name not in (known := guard_names(paths)):
            others = f"The guards are: {', '.join(known)}." if known else "No guard is published."
            raise UsageError(f"There is no guard {name}, so nothing was paused. {others}")
    begun = pauses.begin(paths, seconds, healing=healing, guards=guard or ())
    ask_status(paths, 0.5)
    for sentence in begun.sentences():
        say(sentence)
    until = time.strftime("%a %H:%M:%S", time.localtime(time.time() + seconds))
    say(f"Paused until {until}. `warden resume` ends it sooner.")


def resume(
    conversation: Annotated[str | None, typer.Argument(help="End only this conversation's halt.")] = None,
) -> None:
    """End every pause, and every halt."""
    from rollback import durable
    from warden import pause as pauses
    from warden.gate.contract import halts
    from warden.policy import load_policy
    from warden.situation import Situation
    from warden.supervisor.protocol import ask_status

    paths = terminal.installed_paths()
    root = Situation(paths, None, load_policy(paths, store=False).policy).coordination_dir
    halted = {name: file for name, file in halts.halted(root).items() if conversation in (None, name)}
    for name, file in halted.items():
        durable.remove(file)
        say(f"{name} is no longer halted.")
    if conversation and not halted:
        raise WardenError(f"{conversation} is not halted. `warden contract` lists the halts.")
    if conversation:
        return
    ended = pauses.load(paths)
    was_paused = any(ended.sentences())
    pauses.end(paths)
    running = ask_status(paths, 0.5)
    if was_paused or not halted:
        say("Resumed." if was_paused else "warden was not paused.")
    if time.time() < ended.healing_resumes and not running:
        say("No supervisor is running. `warden heal` mends whatever changed meanwhile.", "yellow")
