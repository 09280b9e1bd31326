"""guard new, guard list and guard remove."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from warden.base.errors import UsageError, WardenError
from warden.cli import completion, terminal, trials
from warden.cli.terminal import AsJson, Yes, say

if TYPE_CHECKING:
    from warden.guards.manifest import Guard

app = typer.Typer(no_args_is_help=True, help="Write, list and remove your own guards.")


@app.command()
def new(name: Annotated[Path, typer.Argument(help="The guard's name, and the folder to make.")]) -> None:
    """Write a working guard to start from."""
    from warden.guards.schema import valid_name
    from warden.guards.starter import write_starter

    try:
        valid_name(name.name)
    except ValueError as error:
        raise UsageError(f"{name.name!r} cannot name a guard: {error}.") from None
    write_starter(name)
    say(f"Wrote {name}/guard.toml and {name}/guard.sh, which denies force pushes.")
    say(f"Edit them, then run: warden publish {shlex.quote(str(name))}")


@app.command("list")
def list_guards(as_json: AsJson = False) -> None:
    """List the live guards."""
    from warden.guards import live
    from warden.guards.store import store_of
    from warden.orders import guards

    situation = terminal.situation()
    store = store_of(situation.paths)
    found = [(each, live.guard_of(store, each), live.damage(store, each)) for each in store.live_releases()]
    if as_json:
        terminal.print_json(
            [
                {"name": release.name, "release": release.id, "path": str(release.folder), "ok": not damage}
                | {"events": guard.events, "tools": guard.tools, "cases": len(guard.cases)}
                | {"paused": situation.guard_is_off(release.name)}
                for release, guard, damage in found
            ]
        )
    elif not (found or store.lost_releases()):
        say("No guard is published. `warden guard new NAME` writes one to start from.")
    else:
        for release, guard, damage in found:
            say(f"{release.name}  {release.id}  {describe(guard)}")
            if situation.guard_is_off(release.name):
                say("  Off: it is paused. `warden resume` ends that.", "yellow")
            if damage:
                say(f"  {damage[0].rstrip('.')}. Run `warden heal`.", "red")
        for gone in map(guards.lost, store.lost_releases()):
            say(f"{gone.detail} {gone.remedy}", "red")


@app.command()
def remove(
    name: Annotated[
        str, typer.Argument(help="A name from `warden guard list`.", autocompletion=completion.guard_names)
    ],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Take a guard out. `warden rollback` puts it back."""
    import rollback
    from warden.alerts.store import Alerts
    from warden.guards.store import store_of

    situation = terminal.situation()
    store = store_of(situation.paths)
    if name in store.lost_releases():
        terminal.require_consent(f"The files of {name} are gone already. Forget it?", yes)
        store.forget_release(name)
        Alerts(situation.paths.alerts_dir).resolve(f"guard.{name}.files")
        trials.conclude(situation, rollback.Report(rollback.Outcome.COMMITTED, f"remove {name}"), as_json)
    if name not in (release.name for release in store.live_releases()):
        raise WardenError(f"There is no guard {name}. Nothing was changed. `warden guard list` names them.")
    confirm = trials.asking(yes)
    report = rollback.remove_release(store, name, confirm=confirm, progress=trials.show_progress)
    trials.conclude(situation, report, as_json)


def describe(guard: "Guard") -> str:
    tools = "" if guard.tools == ("*",) else f", for {', '.join(guard.tools)}"
    failing = "closed" if any(map(guard.fails_closed, guard.events)) else "open"
    return f"Runs {shlex.join(guard.command)} at {', '.join(guard.events)}{tools}; fails {failing}."
