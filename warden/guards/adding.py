"""Puts several guards live, and takes others out, in one trial: all or none."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import Report, Steps, releases
from rollback.operations import Confirm, switch_releases
from rollback.report import Progress
from warden.base.errors import WardenError
from warden.guards import cases, live
from warden.guards.publishing import slow_seconds, staged_failures, wired_commands, with_notes
from warden.guards.staging import Staged
from warden.guards.store import store_of
from warden.state.situation import Situation


class Addition(NamedTuple):
    situation: Situation
    label: str
    staged: Sequence[Staged]
    removed: Sequence[str] = ()

    def without_unchanged(self) -> "Addition":
        """A guard that is live just so is neither shown nor tried again."""
        store = store_of(self.situation.paths)
        sound = {each.id for each in store.live_releases() if not live.damage(store, each)}
        changed = [
            each for each in self.staged if releases.id_of(releases.read_source(each.folder)) not in sound
        ]
        return self._replace(staged=changed)

    def publish(self, confirm: Confirm | None = None, progress: Progress | None = None) -> Report:
        situation, store = self.situation, store_of(self.situation.paths)
        commands, guards = wired_commands(situation), [each.guard for each in self.staged]

        def checked_failures(each: Staged, folder: Path) -> list[str]:
            return staged_failures(situation, each.guard, folder / each.guard.name, each.shown)

        def live_failures(each: Staged, _: Path) -> list[str]:
            release = store.release_link(each.guard.name).resolve()
            return cases.wired_failures(situation, each.guard, release, commands) if commands else []

        def step(failures: Callable[[Staged, Path], list[str]]) -> Callable[[Path], None]:
            def run(folder: Path) -> None:
                found = [
                    f"{each.guard.name}: {text}" for each in self.staged for text in failures(each, folder)
                ]
                if found:
                    raise WardenError("\n".join(found))

            return run

        seconds = situation.policy.step_seconds + sum(map(slow_seconds, guards))
        steps = Steps(step(checked_failures), prove=step(live_failures), timeout=seconds)
        sources = {each.guard.name: each.folder for each in self.staged} | dict.fromkeys(self.removed)
        report = switch_releases(store, self.label, sources, steps, confirm=confirm, progress=progress)
        return with_notes(report, situation, guards)
