"""The last run of a hook's cases: whether it still counts, and when the next is due."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from standing_orders.files import last_change
from warden.base.locks import try_lock
from warden.base.paths import Paths
from warden.inventory.calling import calling_faults
from warden.inventory.model import Hook, Machine
from warden.inventory.proof.ingredients import Ingredients, digest_of
from warden.inventory.proof.running import Case, Result, run_cases
from warden.state import adoption_notes, seen

AUDIT_SECONDS = 600
_FIRST_RETRY_SECONDS = 30  # it doubles. A busy machine can make a sound hook time out once.
_LOCK_SECONDS = 60
_ATTEMPTS = 3


class Proof(NamedTuple):
    time: float = 0.0  # when it began
    cases: str = ""
    ingredients: str = ""
    projects_own: str = ""  # the part of them that comes with the project
    written: Sequence[str] = ()
    failures: Sequence[str] = ()
    failed_runs: int = 0  # in a row


class Prover:
    """For one hook as it is now. Making one reads the hook's files, and runs nothing."""

    def __init__(self, hook: Hook, machine: Machine, cases: Sequence[Case]) -> None:
        self.hook, self._machine, self._cases, self._paths = hook, machine, cases, machine.paths
        self._ingredients, self.last = Ingredients.of(hook, machine), _stored(machine.paths, hook.id)
        # The harness would not run it, or not wait for it. So warden does not run it either.
        self.obstacles = [fault for fault in calling_faults(hook) if fault.dead]

    @property
    def is_current(self) -> bool:
        last = self.last
        return (last.cases, last.ingredients) == (
            digest_of(self._cases),
            self._ingredients.digest(last.written),
        )

    def watched(self) -> list[Path]:
        watched = self._ingredients.watched(self.last.written)
        if self._is_due() and self.hook.project:  # these change with every call
            watched += [self._paths.seen_dir, *(each.file for each in self._visits(self.hook.project))]
        return watched

    def waits_for_agent(self) -> bool:
        """A checkout can bring anyone's code. Once the agent has worked there, its harness has run that."""
        project, last = self.hook.project, self.last
        if project is None:
            return False
        files = [*self._ingredients.scripts, *self._ingredients.data, *self._ingredients.programs]
        own = [
            self.hook.file,
            *self.hook.loaded_by,
            *(each for each in files if str(each) not in last.written),
        ]
        # git's log tells of changes to files that warden does not know the hook to use.
        changes = [file.stat().st_ctime for file in [project / ".git/logs/HEAD"] if file.exists()]
        if self._ingredients.digest(last.written, project) != last.projects_own:
            inside = (file for file in own if file.is_relative_to(project))
            changes.append(last_change(self.hook.file, *filter(Path.exists, inside)))
        elif max(changes, default=0) < last.time:
            return False
        return all(visit.time <= max(changes) for visit in self._visits(project))

    def run_if_due(self) -> None:
        if self.obstacles or not self._is_due() or self.waits_for_agent():
            return
        with contextlib.ExitStack() as held:
            with contextlib.suppress(OSError):
                lock = adoption_notes.file(self._paths, self.hook.id, "lock")
                held.enter_context(try_lock(lock, _LOCK_SECONDS))
            self.last = _stored(self._paths, self.hook.id)  # `status` and the supervisor may both be here
            if self._is_due():
                self.run()

    def run(self) -> list[Result]:
        for _ in range(_ATTEMPTS):
            before, began = self._ingredients, time.time()
            results = run_cases(self.hook, self._machine, self._cases)
            self._ingredients = after = Ingredients.of(self.hook, self._machine)
            if before.scripts == after.scripts or self.hook.project:  # or it was run in mid-save
                break
        changed = (file for file in before.data | after.data if before.data.get(file) != after.data.get(file))
        written = sorted({*self.last.written, *map(str, changed)})
        failures = [each.failure for each in results if each.failure]
        self.last = Proof(
            began,
            digest_of(self._cases),
            before.digest(written),
            before.digest(written, self.hook.project),
            written,
            failures,
            (self.last.failed_runs * self.is_current + 1) if failures else 0,
        )
        with contextlib.suppress(OSError):  # the order "state" reports a full disk
            adoption_notes.write(self._paths, self.hook.id, "proof", self.last._asdict())
        return results

    def _is_due(self) -> bool:
        last = self.last
        retry = _FIRST_RETRY_SECONDS * 2 ** min(last.failed_runs - 1, 5) if last.failures else AUDIT_SECONDS
        is_recent = 0 <= time.time() - last.time < min(retry, AUDIT_SECONDS)
        return not (self.is_current and is_recent)

    def _visits(self, project: Path) -> list[seen.Sighting]:
        found = seen.sightings(self._paths, self.hook.harness)
        return [each for each in found if Path(each.folder).is_relative_to(project)]


def _stored(paths: Paths, id: str) -> Proof:
    with contextlib.suppress(TypeError):
        return Proof(**adoption_notes.read(paths, id, "proof"))
    return Proof()
