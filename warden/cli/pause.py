"""pause and resume."""

import time
from typing import Annotated

import typer

from warden.base.errors import UsageError, WardenError
from warden.base.text import parse_duration, show_duration
from warden.cli.registry import examples
from warden.cli.terminal import say
from warden.config.policy import load_policy
from warden.gate.contract import halts
from warden.guards.store import guard_names
from warden.state import pause as pauses
from warden.state.current import current_situation, installed_paths
from warden.state.managed import is_managed_here
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status

_PARTIAL_PAUSE = "1h"
_MANAGED = "This machine's managed policy and its guards stay in force: no pause sets them aside."


@examples(
    "warden pause 15m",
    "warden pause --healing 1h30m  # calls are still judged",
    "warden pause --guard no-force-push  # only this guard, for an hour",
)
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
    situation = current_situation()
    if is_managed_here(situation.paths):
        if not situation.sites:
            raise WardenError(f"{_MANAGED} You have no warden of your own, so nothing was paused.")
        say(_MANAGED, "yellow")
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


@examples("warden resume", "warden resume claude-SESSION  # end only this halt")
def resume(
    conversation: Annotated[str | None, typer.Argument(help="End only this conversation's halt.")] = None,
) -> None:
    """End every pause, and every halt."""
    paths = installed_paths()
    root = Situation(paths, None, load_policy(paths, store=False).policy).coordination_dir
    halted = {name: file for name, file in halts.halted(root).items() if conversation in (None, name)}
    for name, file in halted.items():
        halts.end(file)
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
