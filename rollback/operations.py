"""The changes that a caller can ask for. Each is a plan and a trial, under the lock."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from rollback import journal, plans, releases, undo_trial
from rollback.bundles import find_bundle, last_publish
from rollback.errors import Damaged, Refused, RollbackError
from rollback.manifest import Manifest
from rollback.report import Outcome, Progress, Report
from rollback.steps import Steps
from rollback.store import Store
from rollback.trial import Trial

# Shown the change before any step runs. False declines it.
Confirm = Callable[[Manifest], bool]


def publish(
    store: Store,
    source: Path,
    into: Path,
    steps: Steps | None = None,
    *,
    protect: Iterable[Path] = (),
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """Lay a folder's files, or a patch, over the folder `into`."""
    plan = functools.partial(plans.for_overlay, store, source, into, steps or Steps(), protect)
    return _change(store, f"publish into {into}", plan, confirm, progress)


def publish_release(
    store: Store,
    name: str,
    source: Path,
    steps: Steps | None = None,
    *,
    protect: Iterable[Path] = (),
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """Copy a folder into an immutable release, and switch the `current` link of `name` to it."""
    plan = functools.partial(plans.for_release, store, name, source, steps or Steps(), protect)
    return _change(store, f"publish {name}", plan, confirm, progress)


def switch_releases(
    store: Store,
    label: str,
    sources: Mapping[str, Path | None],
    steps: Steps | None = None,
    *,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """Publish several releases, and remove those whose source is None, in one trial: all or none."""
    plan = functools.partial(plans.for_group, store, label, sources, steps or Steps())
    return _change(store, label, plan, confirm, progress)


def remove_release(
    store: Store,
    name: str,
    steps: Steps | None = None,
    *,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """Remove the `current` link of `name`. The release stays while a bundle can switch back to it."""
    plan = functools.partial(plans.for_removal, store, name, steps or Steps())
    return _change(store, f"remove {name}", plan, confirm, progress)


def roll_back(
    store: Store,
    bundle: str | None = None,
    steps: Steps | None = None,
    *,
    force: bool = False,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """Undo a bundle's change, by default the last publish. `steps` replaces the recorded ones."""
    unfinished = None
    with contextlib.suppress(Damaged):
        unfinished = journal.read(store) if bundle is None else None
    # If the last publish never finished, it is the one to undo, and not the one before it as well.
    if bundle is None and (recovered := store.recover(retry=True, progress=progress)):
        if recovered.needs_person:
            return recovered
        label = f"roll back the unfinished {recovered.label}"
        return replace(recovered, outcome=Outcome.COMMITTED, label=label, failure=None)

    def plan() -> plans.Plan:
        chosen = last_publish(store) if bundle is None else find_bundle(store, bundle)
        # Its owner, or a recovery, held the lock and took the way back meanwhile.
        if unfinished and not (chosen and chosen.id == unfinished.bundle):
            raise Refused(
                "The trial that was under way has ended meanwhile, so nothing more was rolled back."
            )
        if chosen is None:
            raise Refused("There is no publish to roll back. Nothing was changed.")
        return plans.for_rollback(store, chosen, force, steps)

    return _change(store, "rollback", plan, confirm, progress)


def _change(
    store: Store,
    purpose: str,
    make_plan: Callable[[], plans.Plan],
    confirm: Confirm | None,
    progress: Progress | None,
) -> Report:
    with store.lock(purpose):
        recovered = undo_trial.recover(store, retry=True, progress=progress)
        if recovered and store.journal.exists():
            raise Refused(f"An earlier trial is unfinished, so this one was not begun.\n{recovered}")
        store.clear_work()
        try:
            plan = _plan(make_plan)
            if confirm and not confirm(plan.manifest):
                raise Refused("Declined. Nothing was changed.")
            if recovered:
                plan = replace(plan, notes=(f"Before this, {recovered}", *plan.notes))
            for name in plan.manifest.releases:
                releases.expect_switch(store, name, plan.manifest.changes)
            report = Trial(store, plan, progress).run()
            for name in () if store.journal.exists() else plan.manifest.releases:
                with contextlib.suppress(OSError, RollbackError):  # the trial's outcome stands
                    releases.update_roster(store, name)
            return report
        finally:
            store.clear_work()


def _plan(make_plan: Callable[[], plans.Plan]) -> plans.Plan:
    try:
        return make_plan()
    except OSError as error:
        raise Refused(f"Could not use {error.filename}: {error.strerror}. Nothing was changed.") from error
