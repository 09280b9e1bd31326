"""Publishing a guard: a trial whose check and proof are the guard's own cases."""

import dataclasses
import os
from collections.abc import Callable
from pathlib import Path

import rollback
from rollback import Report, Steps
from rollback.operations import Confirm
from rollback.report import Progress
from rollback.steps import Runner, StepFailed
from warden import harnesses
from warden.errors import WardenError
from warden.guards import cases
from warden.guards.manifest import MANIFEST_NAME, Guard
from warden.guards.store import store_of
from warden.orders.present import wirings
from warden.situation import Situation

# A release is looked over before each call that it judges.
MOST_FILES = 2000
MOST_BYTES = 64 * 2**20

_SKIPPED = (".git", "__pycache__")


def publish_guard(
    situation: Situation,
    guard: Guard,
    source: Path,
    steps: Steps,
    *,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """The user's own `check` and `prove` in `steps` run after the cases."""
    store = store_of(situation.paths)
    wired = [(each.site.harness, each.wired_command()) for each in wirings(situation.installation)]
    commands = {harness: command for harness, command in wired if command}

    def staged_failures(folder: Path) -> list[str]:
        if Guard.parse((folder / MANIFEST_NAME).read_bytes()) != guard:
            return [f"{source / MANIFEST_NAME} changed during the publish."]
        before = _files(folder)
        found = cases.failures(situation, guard, folder)
        if written := sorted(_files(folder).keys() - before.keys()):
            found.append(
                f"The guard writes {written[0]}, but a release cannot change. Have it write under $HOME."
            )
        return [each.replace(str(folder), str(source)) for each in found]

    def live_failures(folder: Path) -> list[str]:
        return cases.wired_failures(situation, guard, folder, commands) if commands else []

    def step(name: str, failures: Callable[[Path], list[str]]) -> Callable[[Path], None]:
        def run(folder: Path) -> None:
            if found := failures(folder):
                raise WardenError("\n".join(found))
            if command := getattr(steps, name):
                _run_own_step(Runner(steps, store.release_link(guard.name), None), name, command, folder)

        return run

    ours = dataclasses.replace(
        steps, check=step("check", staged_failures), prove=step("prove", live_failures)
    )
    report = rollback.publish_release(store, guard.name, source, ours, confirm=confirm, progress=progress)
    unwired = dict.fromkeys(harnesses.TITLES[harness] for harness, command in wired if not command)
    notes = [f"{title}'s hook is not wired, so it was not tried. Run `warden heal`." for title in unwired]
    if not wired:
        notes.append("No harness is wired, so nothing calls this guard yet. Run `warden install`.")
    return dataclasses.replace(report, notes=(*report.notes, *notes)) if report.ok else report


def _run_own_step(runner: Runner, name: str, command: str, folder: Path) -> None:
    runner.begin(name)
    try:
        runner.run(command, folder)
    except StepFailed as failure:
        raise WardenError(f"{failure}\n{failure.output}") from failure


def require_publishable(source: Path) -> None:
    sizes = _files(source)
    if len(sizes) > MOST_FILES or sum(sizes.values()) > MOST_BYTES:
        raise WardenError(
            f"{source} is past a guard's limit of {MOST_FILES} files and {MOST_BYTES // 2**20} MiB. "
            "Nothing was changed. Install its dependencies outside its folder."
        )
    if (source / MANIFEST_NAME).is_symlink():
        raise WardenError(
            f"{source / MANIFEST_NAME} is a link. Nothing was changed. Put a copy in its place."
        )


def _files(root: Path) -> dict[str, int]:
    """Their sizes, but no more of them than shows that the limit is passed."""
    sizes: dict[str, int] = {}
    for folder, below, names in os.walk(root):
        below[:] = [name for name in below if name not in _SKIPPED]
        files = [os.path.join(folder, name) for name in names]
        sizes |= {file: os.lstat(file).st_size for file in files}
        if len(sizes) > MOST_FILES:
            break
    return sizes
