"""What the commands that run a trial share: consent, progress, the report, and recovery."""

import contextlib
import dataclasses
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

import typer

from rollback import Change, Manifest, Outcome, Report, releases
from rollback.errors import Busy, ChangedSince, Damaged, RollbackError
from rollback.report import LIVE
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.cli.terminal import complain, print_json, require_consent, say
from warden.guards.store import store_of
from warden.orders import bundles, trial
from warden.state.current import installed_paths
from warden.state.situation import Situation

_MOST_LISTED = 40
_COLOURS = {"+": "green", "-": "red", "~": "yellow"}
_DOING = {
    "check": "Checking the new files",
    "stage": "Storing the new release",
    "bundle": "Backing up the old files",
    "switch": "Putting the change in place",
    "compare": "Verifying the files",
    "restart": "Restarting",
    "health": "Waiting for the health check to pass",
    "prove": "Testing the live change",
    "protect": "Checking that protected files are unchanged",
    "commit": "Making it final",
    "restore": "Putting the old files back",
}
_NEXT_COMMANDS = {
    ChangedSince: "Run the same `warden rollback` with --force.",
    Damaged: "`warden bundles verify` shows what is sound.",
    Busy: "`warden status` shows a trial that is under way.",
}


def explain(error: RollbackError) -> str:
    advice = _NEXT_COMMANDS.get(type(error), "")
    if not advice and store_of(Paths.from_environment()).journal.exists():
        advice = trial.WAY_OUT
    return f"{error} {advice}".strip()


def recover_first(*, retry: bool = False) -> None:
    """Roll back a trial whose process died."""
    paths = installed_paths()
    if report := store_of(paths).recover(retry=retry, progress=show_progress):
        complain(trial.describe(report))
        trial.alert(paths, report)


def asking(yes: bool, about: Sequence[str] = (), *, is_default: bool = False) -> Callable[[Manifest], bool]:
    def confirm(manifest: Manifest) -> bool:
        folder = (
            f" in {manifest.root}" if manifest.undoes and not (manifest.release or manifest.group) else ""
        )
        for line in (f"{manifest.label}{folder}:", *about, *_preview(manifest)):
            say(line, _COLOURS.get(line[2:3]))
        require_consent("Go ahead?", yes, manifest.undoes if is_default and manifest.undoes else "")
        return True

    return confirm


def show_progress(step: str, seconds: float) -> None:
    if not seconds:
        typer.echo(f"{_DOING[step]} ...", err=True)
    elif sys.stderr.isatty() or int(seconds) % 10 == 0:
        end = "\r" if sys.stderr.isatty() else "\n"
        typer.echo(f"{seconds:6.0f} s{end}", err=True, nl=False)


def conclude(
    situation: Situation, report: Report, as_json: bool, *, undoable: bool = True, done: str = LIVE
) -> NoReturn:
    if report.needs_person:
        trial.alert(situation.paths, report)
    elif report.bundle and not situation.policy_problem:
        with contextlib.suppress(RollbackError, OSError):  # the supervisor tries again
            bundles.apply_retention(situation)
    if as_json:
        failures = {"failure": report.failure, "way_back_failure": report.way_back_failure}
        print_json(
            dataclasses.asdict(report)
            | {"ok": report.ok, "needs_person": report.needs_person}
            | {"bundle": report.bundle and report.bundle.name, "path": report.bundle and str(report.bundle)}
            | {key: failure and failure._asdict() for key, failure in failures.items()}
            | {"stale_processes": [each._asdict() for each in report.stale_processes]}
        )
    else:
        say(trial.describe(report).replace(LIVE, done), None if report.ok else "red")
        if report.outcome is Outcome.COMMITTED and report.bundle and undoable:
            command = "sudo warden rollback --managed" if situation.paths.is_managed else "warden rollback"
            say(f"To undo this: {command} {report.bundle.name}")
    raise typer.Exit(0 if report.ok else WardenError.exit_status)


def _preview(manifest: Manifest) -> Iterator[str]:
    if not manifest.releases:
        yield from listed(manifest.changes)
    for name in manifest.releases:
        old, new = releases.switched(manifest.changes, name)
        if old and new:
            yield f"  The guard {name} goes from release {old} to {new}."
        elif old or new:
            yield f"  The guard {name} is turned {'on' if new else 'off'} (release {old or new})."
    if manifest.protected:
        yield f"  Protected paths: {len(manifest.protected)}"
    for step in ("check", "restart", "health", "prove"):
        if isinstance(command := getattr(manifest.steps, step), str):
            yield f"  {step}: {command}"


def listed(changes: dict[str, Change]) -> Iterator[str]:
    for name, (before, after) in sorted(changes.items())[:_MOST_LISTED]:
        yield f"  {'~' if before and after else '+' if after else '-'} {name}"
    if len(changes) > _MOST_LISTED:
        yield f"  and {len(changes) - _MOST_LISTED} more"
