"""Puts several guards live, and takes others out, in one trial: all or none."""

import dataclasses
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import Report, Steps
from rollback.operations import Confirm, switch_releases
from rollback.report import Progress
from warden.base.errors import WardenError
from warden.guards import cases
from warden.guards.sources import Staged
from warden.guards.store import store_of
from warden.harnesses.installed import wirings
from warden.state.situation import Situation


class Addition(NamedTuple):
    situation: Situation
    label: str
    staged: Sequence[Staged]
    removed: Sequence[str] = ()

    def publish(self, confirm: Confirm | None = None, progress: Progress | None = None) -> Report:
        situation, store = self.situation, store_of(self.situation.paths)
        wired = [(each.site.harness, each.wired_command()) for each in wirings(situation.installation)]
        commands = {harness: command for harness, command in wired if command}

        def staged_failures(each: Staged, folder: Path) -> list[str]:
            return cases.failures(situation, each.guard, folder / each.guard.name)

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

        steps = Steps(step(staged_failures), prove=step(live_failures), timeout=situation.policy.step_seconds)
        sources = {each.guard.name: each.folder for each in self.staged} | dict.fromkeys(self.removed)
        report = switch_releases(store, self.label, sources, steps, confirm=confirm, progress=progress)
        return dataclasses.replace(report)
