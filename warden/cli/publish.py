"""publish and rollback."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

import rollback as library
from rollback import Change, Store, releases
from warden.base.errors import UsageError
from warden.cli import trial_output
from warden.cli.bundles import bundle_ids
from warden.cli.guard import describe
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Yes, print_json, require_consent, say
from warden.guards.manifest import Guard
from warden.guards.publishing import publish_guard, require_publishable
from warden.guards.schema import read_guard
from warden.guards.store import store_of
from warden.orders import trial
from warden.state.current import current_situation


def _step(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="CMD", help=help, show_default=False)
    return option


@examples(
    "warden publish no-force-push",
    'warden publish fix.patch --into ~/agent --check "make test"',
    "warden publish update --into ~/agent --restart ./restart.sh",
)
def publish(
    source: Annotated[Path, typer.Argument(help="A guard's folder. With --into, a folder or a patch file.")],
    into: Annotated[Path | None, typer.Option(metavar="DIR", help="Lay SOURCE's files over DIR.")] = None,
    check: Annotated[str | None, _step("Runs on a staged copy, before anything changes.")] = None,
    restart: Annotated[str | None, _step("Runs after the switch, and again after a rollback.")] = None,
    health: Annotated[str | None, _step("Is tried until it passes, after each restart.")] = None,
    prove: Annotated[str | None, _step("Runs last, on the live files.")] = None,
    protect: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A file or folder that the trial must not change."),
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Put a guard, or changed files, live and test them. If a test fails, the old files come back."""
    situation = current_situation()
    if situation.policy_problem:
        raise UsageError(f"Nothing was published. {situation.policy_problem}")
    store, policy, progress = store_of(situation.paths), situation.policy, trial_output.show_progress
    steps = library.Steps(check, restart, health, prove, policy.step_seconds, policy.health_seconds)
    if into:
        confirm = trial_output.asking(yes)
        report = library.publish(
            store, source, into, steps, protect=protect or (), confirm=confirm, progress=progress
        )
    else:
        guard = read_guard(source)
        require_publishable(source)
        confirm = trial_output.asking(yes, list(_about(guard, source, store)))
        report = publish_guard(
            situation, guard, source, steps, protect=protect or (), confirm=confirm, progress=progress
        )
    trial_output.conclude(situation, report, as_json)


@examples("warden rollback  # undo the last publish", "warden rollback BUNDLE --force")
def rollback(
    bundle: Annotated[
        str | None,
        typer.Argument(
            help="An id from `warden bundles list`. The default is the last publish.",
            autocompletion=bundle_ids,
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Go on over files that have changed since.")] = False,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="Forget a stuck trial, and leave its files as they are.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Undo a publish. The rollback has a bundle of its own, so it can be undone too."""
    situation = current_situation()
    store = store_of(situation.paths)
    if abandon:
        if bundle or force:
            raise UsageError("--abandon takes no bundle and no --force. Nothing was changed.")
        _abandon(store, yes, as_json)
        trial.close_alerts(situation.paths)
        return
    if bundle:
        trial_output.recover_first(retry=True)
    unfinished = trial.is_orphaned(store)
    confirm = trial_output.asking(yes, is_default=not bundle)
    report = library.roll_back(
        store, bundle, force=force, confirm=confirm, progress=trial_output.show_progress
    )
    if unfinished and report.ok:
        trial.alert(situation.paths, report)
    trial_output.conclude(
        situation, report, as_json, undoable=not unfinished, done="The earlier files are back."
    )


def _abandon(store: Store, yes: bool, as_json: bool) -> None:
    unfinished = store.journal.exists()
    if unfinished:
        require_consent("Its files may be partly old and partly new. Forget the trial?", yes)
        store.abandon()
    if as_json:
        print_json({"ok": True, "abandoned": unfinished})
    elif unfinished:
        say("The trial is forgotten. Its files are as they were, and its bundle is in `warden bundles list`.")
    else:
        say("No trial is unfinished.")


def _about(guard: Guard, source: Path, store: Store) -> Iterator[str]:
    yield f"  {describe(guard)}"
    live = next((each.id for each in store.live_releases() if each.name == guard.name), None)
    old, new = releases.sound_entries(store, guard.name, live) or {}, releases.read_source(source)
    changed = (name for name in {*old, *new} if old.get(name) != new.get(name))
    yield from trial_output.listed({name: Change(old.get(name), new.get(name)) for name in changed})
