"""The one engine for every change:

check -> bundle -> journal -> switch -> compare -> restart -> health -> prove -> protect -> commit
                             \\____________ from here, anything but success takes the way back ____/
"""

import contextlib
import signal
import threading
from collections.abc import Iterator
from dataclasses import replace

from rollback import bundling, durable, journal, preview, protection, releases, stale_processes, undo_trial
from rollback.bundles import Bundle, set_committed
from rollback.entries import Source, differences, inside
from rollback.errors import RollbackError, listing
from rollback.journal import Journal
from rollback.plans import Plan, bundle_contents
from rollback.report import Outcome, Progress, Report
from rollback.steps import Probe, Runner, StepFailed
from rollback.store import Store
from rollback.switching import switch


class _Interrupted(RollbackError):
    pass


class Trial:
    """Its caller holds the lock."""

    def __init__(self, store: Store, plan: Plan, progress: Progress | None) -> None:
        self._store = store
        self._plan = plan
        self._manifest = plan.manifest
        self._source = plan.source
        self._progress = progress
        self._runner = Runner(plan.manifest.steps, plan.manifest.target, progress, self._stop_if_signalled)
        self._report = Report(Outcome.REJECTED, plan.manifest.label, notes=plan.notes)
        self._journal: Journal | None = None
        self._signal: signal.Signals | None = None

    def run(self) -> Report:
        with self._noting_signals():
            try:
                return self._forward()
            except (OSError, RollbackError) as error:
                failure = undo_trial.failure_of(self._runner.step, error)
                self._report = replace(self._report, failure=failure, interrupted=self._signal is not None)
                return self._back(self._progress)
            except BaseException:
                self._back(None)
                raise

    def _forward(self) -> Report:
        manifest, runner = self._manifest, self._runner
        if manifest.steps.check:
            runner.begin("check")
            with self._protecting():
                self._check(manifest.steps.check)
        if self._plan.new_releases:
            runner.begin("stage")
        for name, (below, entries) in self._plan.new_releases.items():
            releases.install(self._store, name, entries, self._source_below(below))
        # A rollback with nothing left to restore still restarts, and still marks its publish as undone.
        if not manifest.changes and not manifest.undoes:
            return replace(self._report, outcome=Outcome.UNCHANGED)

        runner.begin("bundle")
        bundle = bundling.create(self._store, *bundle_contents(self._store, manifest, self._source))
        self._report = replace(self._report, bundle=bundle.path)
        earlier = stale_processes.running_now()
        runner.begin("switch")
        self._require(differences(manifest.root, manifest.before), "changed while the trial was prepared")
        protected = [f"/{name}" for name in protection.outermost(manifest.protected)]
        self._journal = Journal(bundle.id, manifest.paths(), protected)
        journal.write(self._store, self._journal)
        occupied = switch(manifest.root, manifest.after, manifest.before, self._source, bundle.id)
        self._add_notes(
            *(f"{manifest.root / name} stays, because it holds other files." for name in occupied)
        )

        runner.begin("compare")
        installed = {name: entry for name, entry in manifest.after.items() if name not in occupied}
        self._require(differences(manifest.root, installed), "not as they were checked")
        self._exercise()
        if (manifest.steps.restart or manifest.steps.prove) and (
            altered := differences(manifest.root, installed)
        ):
            self._add_notes(f"Changed again after the switch: {listing(altered)}.")
        folders = [self._store.releases / name for name in manifest.releases] or [manifest.root]
        stale = stale_processes.still_running_from(earlier, folders, set(manifest.paths()))
        self._commit(bundle)
        outcome = Outcome.UNHEALTHY if self._report.failure else Outcome.COMMITTED
        return replace(self._report, outcome=outcome, stale_processes=stale)

    def _source_below(self, folder: str) -> Source:
        return lambda path: self._source(folder + path)

    def _check(self, check: str | Probe) -> None:
        folder, staged = self._store.work / "check", self._plan.staged
        if not self._manifest.releases:
            preview.copy_unchanged(self._manifest.root, staged, folder, self._store.folder, self._runner.tick)
        preview.add_staged(staged, self._source, folder)
        self._runner.run(check, folder)
        self._require(differences(folder, staged), "changed by the check itself")
        self._source = inside(folder)

    @contextlib.contextmanager
    def _protecting(self) -> Iterator[None]:
        """For the check, which comes before there is a bundle to restore from."""
        protected, copies = self._manifest.protected, self._store.work / "protected"
        protection.copy(protected, copies)
        try:
            yield
        finally:
            if changed := protection.changed(protected):
                self._add_notes(*undo_trial.restore_protected(protected, copies, self._store.folder))
        self._require(changed, "protected, but changed")

    def _exercise(self) -> None:
        manifest, runner = self._manifest, self._runner
        try:
            runner.restart_and_confirm_health()
        except StepFailed as error:
            if not manifest.undoes:
                raise
            # These commands were written for the files that are being undone, and must not keep them live.
            self._report = replace(self._report, failure=undo_trial.failure_of(runner.step, error))
        if manifest.steps.prove:
            runner.begin("prove")
            runner.run(manifest.steps.prove)
        if manifest.protected:
            runner.begin("protect")
            self._require(protection.changed(manifest.protected), "protected, but changed")

    def _commit(self, bundle: Bundle) -> None:
        self._runner.begin("commit")
        set_committed(bundle, True)
        try:
            durable.remove(self._store.journal)
        except OSError as error:
            if self._store.journal.exists():
                raise
            # With the journal gone, going back would no longer be safe against a crash.
            self._add_notes(f"{error} After a power cut, this change may be rolled back.")

    def _back(self, progress: Progress | None) -> Report:
        if self._journal is None:
            return self._report
        if not self._store.journal.exists() and self._runner.step == "switch":
            return self._report
        return undo_trial.go_back(self._store, self._journal, self._report, progress)

    def _add_notes(self, *notes: str) -> None:
        self._report = replace(self._report, notes=(*self._report.notes, *notes))

    @staticmethod
    def _require(offenders: list[str], complaint: str) -> None:
        if offenders:
            raise StepFailed(f"these files were {complaint}: {listing(offenders)}.")

    def _stop_if_signalled(self) -> None:
        if self._signal:
            raise _Interrupted(f"interrupted by {self._signal.name}.")

    @contextlib.contextmanager
    def _noting_signals(self) -> Iterator[None]:
        """A signal is only noted, and acted on between writes. The way back is not interrupted at all."""

        def note(number: int, _frame: object) -> None:
            self._signal = signal.Signals(number)

        with contextlib.ExitStack() as handlers:
            if threading.current_thread() is threading.main_thread():
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    if signal.getsignal(number) != signal.SIG_IGN:
                        handlers.callback(signal.signal, number, signal.signal(number, note))
            yield
