"""Publishing a guard: a trial whose check and proof are the guard's own cases."""

import dataclasses
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import rollback
from rollback import Report, Steps, byproducts
from rollback.entries import scan
from rollback.operations import Confirm
from rollback.report import Progress
from rollback.steps import Runner, StepFailed
from warden import harnesses
from warden.base.errors import WardenError
from warden.gate.unknown_tools import unknown_tools
from warden.guards import cases
from warden.guards.manifest import Guard
from warden.guards.origin import ORIGIN_NAME
from warden.guards.rules.schema import unknown_tools_of
from warden.guards.store import MANIFEST_NAME, SECONDS, store_of
from warden.guards.time_outs import short_time_outs
from warden.harnesses.installed import wirings
from warden.state.situation import Situation

# A release is looked over before each call that it judges.
MOST_FILES = 2000
MOST_BYTES = 64 * 2**20

_WHERE_TO_WRITE = (
    "If that is a log, end its name in .log or .jsonl, and keep no copy of it in the guard's source. "
    'Keep anything else in a folder under "$HOME".'
)


def publish_guard(
    situation: Situation,
    guard: Guard,
    source: Path,
    steps: Steps,
    *,
    protect: Iterable[Path] = (),
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> Report:
    """The user's own `check` and `prove` in `steps` run after the cases."""
    store = store_of(situation.paths)
    commands = wired_commands(situation)

    def checked_failures(folder: Path) -> list[str]:
        if Guard.parse((folder / MANIFEST_NAME).read_bytes()) != guard:
            return [f"{source / MANIFEST_NAME} changed during the publish."]
        return staged_failures(situation, guard, folder, str(source))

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
        steps,
        check=step("check", checked_failures),
        prove=step("prove", live_failures),
        timeout=steps.timeout + slow_seconds(guard),
    )
    report = rollback.publish_release(
        store, guard.name, source, ours, protect=protect, confirm=confirm, progress=progress
    )
    return with_notes(report, situation, [guard])


def wired_commands(situation: Situation) -> dict[str, list[str]]:
    wired = ((each.site.harness, each.wired_command()) for each in wirings(situation.installation))
    return {harness: command for harness, command in wired if command}


def staged_failures(situation: Situation, guard: Guard, folder: Path, shown: str) -> list[str]:
    """What keeps a guard from going live. `folder` is a copy of the one that the user knows as `shown`."""
    before = scan(folder)
    found = cases.failures(situation, guard, folder)
    after = byproducts.scan_without(folder, before)
    if written := sorted(name for name in before | after if before.get(name) != after.get(name)):
        found.append(
            f"The guard writes {folder / written[-1]}, but a release cannot change. {_WHERE_TO_WRITE}"
        )
    return [each.replace(str(folder), shown) for each in found]


def slow_seconds(guard: Guard) -> float:
    """What its cases may take on top of a step's usual time."""
    return guard.seconds * len(guard.cases) if guard.seconds > SECONDS else 0


def with_notes(report: Report, situation: Situation, guards: Iterable[Guard]) -> Report:
    if not report.ok:
        return report
    wired = wirings(situation.installation)
    unwired = dict.fromkeys(each.harness.title for each in wired if not each.wired_command())
    notes = [f"{title}'s hook is not wired, so it was not tried. Run `warden heal`." for title in unwired]
    for guard in guards:
        unknown = unknown_tools("`tools`", guard.tools, harnesses.KNOWN.tools())
        found = itertools.chain(
            unknown, *map(unknown_tools_of, guard.rules), short_time_outs(situation, guard)
        )
        notes += [f"{each.detail} {each.remedy}" for each in found]
    if not wired:
        notes.append("No harness is wired, so nothing calls this guard yet. Run `warden install`.")
    return dataclasses.replace(report, notes=(*report.notes, *notes))


def _run_own_step(runner: Runner, name: str, command: str, folder: Path) -> None:
    runner.begin(name)
    try:
        runner.run(command, folder)
    except StepFailed as failure:
        raise WardenError(f"{failure}\n{failure.output}") from failure


def require_publishable(source: Path) -> None:
    sizes = list(itertools.islice(_sizes(source), MOST_FILES + 1))
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise WardenError(
            f"{source} is past a guard's limit of {MOST_FILES} files and {MOST_BYTES // 2**20} MiB. "
            "Nothing was changed. Install its dependencies outside its folder."
        )
    if os.path.lexists(source / ORIGIN_NAME):
        raise WardenError(f"{source / ORIGIN_NAME} belongs to a release. Nothing was changed. Delete it.")
    if (source / MANIFEST_NAME).is_symlink():
        raise WardenError(
            f"{source / MANIFEST_NAME} is a link. Nothing was changed. Put a copy in its place."
        )


def _sizes(source: Path) -> Iterator[int]:
    for folder, below, names in os.walk(source):
        below[:] = [
            name for name in below if name != ".git" and not byproducts.is_left_out(Path(folder), name)
        ]
        published = (name for name in names if not byproducts.is_left_out(Path(folder), name))
        yield from (os.lstat(os.path.join(folder, name)).st_size for name in published)
