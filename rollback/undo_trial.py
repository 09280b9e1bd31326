"""Undoes an unfinished trial: the same steps whether it failed a moment ago or its process died."""

import contextlib
from dataclasses import replace
from pathlib import Path

from rollback import durable, journal, protection
from rollback.bundles import Bundle, set_committed
from rollback.entries import Entries, differences, inside
from rollback.errors import Damaged, RollbackError, listing
from rollback.journal import Journal
from rollback.layout import Layout
from rollback.report import Failure, Outcome, Progress, Report
from rollback.steps import Runner, StepFailed
from rollback.switching import keep_displaced, remove_temporaries, survey, switch

_DIED = Failure("trial", "its process ended before the trial did.")


def recover(store: Layout, retry: bool, progress: Progress | None) -> Report | None:
    """For the holder of the lock, who thereby knows that the trial's owner is gone."""
    try:
        trial = journal.read(store)
    except Damaged as error:
        return Report(Outcome.STUCK, "unfinished trial", None, _DIED, Failure("restore", str(error)))
    if trial is None:
        return None
    bundle = Bundle(store.bundles / trial.bundle)
    report = Report(Outcome.STUCK, "unfinished trial", bundle.path, _DIED)
    if trial.given_up and not retry:
        return replace(report, way_back_failure=Failure("restore", trial.problem))
    with contextlib.suppress(Damaged):
        report = replace(report, label=bundle.manifest.label)
    return go_back(store, trial, report, progress)


def go_back(store: Layout, trial: Journal, report: Report, progress: Progress | None) -> Report:
    bundle = Bundle(store.bundles / trial.bundle)
    store.clear_work()  # On a full disk, this is the room that restoring needs.
    try:
        bundle.require_sound()
        runner = Runner(bundle.manifest.steps, bundle.manifest.target, progress)
        runner.begin("restore")
        notes = _restore(bundle)
        set_committed(bundle, False)
        failure = _revive(store, trial, bundle, runner)
        # The restart that harmed a protected file has just run again.
        notes += _restore_protected(bundle)
    except (OSError, RollbackError) as error:
        _note(store, trial._replace(failed_restores=trial.failed_restores + 1, problem=str(error)))
        return replace(report, outcome=Outcome.STUCK, way_back_failure=failure_of("restore", error))

    try:
        durable.remove(store.journal)
    except OSError as error:
        notes.append(f"{error} The next recovery will confirm this one.")
    outcome = Outcome.UNHEALTHY if failure else Outcome.ROLLED_BACK
    return replace(report, outcome=outcome, way_back_failure=failure, notes=(*report.notes, *notes))


def failure_of(step: str, error: Exception) -> Failure:
    return Failure(step, str(error), error.output if isinstance(error, StepFailed) else "")


def _restore(bundle: Bundle) -> list[str]:
    manifest = bundle.manifest
    remove_temporaries(manifest.root, manifest.changes, bundle.id)
    notes = _restore_from(bundle.path / "files", bundle.path, manifest.root, manifest.before, manifest.after)
    return notes + _restore_protected(bundle)


def _restore_protected(bundle: Bundle) -> list[str]:
    return restore_protected(bundle.manifest.protected, bundle.path / "protected", bundle.path)


def restore_protected(protected: Entries, copies: Path, owner: Path) -> list[str]:
    if not protected:
        return []
    remove_temporaries(protection.ROOT, protected, owner.name)
    return _restore_from(copies, owner, protection.ROOT, protection.expected(protected), {})


def _restore_from(copies: Path, owner: Path, root: Path, originals: Entries, published: Entries) -> list[str]:
    """`owner` is the folder that keeps what someone else wrote."""
    wanted, found = survey(root, originals)
    strangers = {
        name: entry for name, entry in found.items() if entry not in (wanted[name], published.get(name))
    }
    notes = keep_displaced(root, strangers, owner)
    occupied = switch(root, wanted, found, inside(copies), owner.name)
    if wrong := sorted(set(differences(root, wanted)).difference(occupied)):
        raise RollbackError(f"After restoring, these differ from the originals in {root}: {listing(wrong)}.")
    return notes + [f"{root / name} stays, because it holds other files." for name in occupied]


def _revive(store: Layout, trial: Journal, bundle: Bundle, runner: Runner) -> Failure | None:
    steps = bundle.manifest.steps
    if not (steps.restart or steps.health):
        return None
    # Counted beforehand: a restart that kills whoever runs it must not be run for ever.
    if trial.restarts >= journal.TRIES:
        return Failure("restart", f"it was cut short {trial.restarts} times, and is not tried again.")
    _note(store, trial._replace(restarts=trial.restarts + 1))
    try:
        runner.restart_and_confirm_health()
    except (OSError, StepFailed) as error:
        return failure_of(runner.step, error)
    return None


def _note(store: Layout, trial: Journal) -> None:
    """The counts are only a brake. A disk too full to hold them must not block the way back."""
    with contextlib.suppress(OSError):
        journal.write(store, trial)
