"""Each live guard is as it was published, and still gets its cases right."""

import contextlib
import functools
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path

import rollback
from rollback import Release, Store, releases
from rollback.errors import RollbackError, listing
from standing_orders import Finding, NotYet, Order, order
from standing_orders.deadlines import isolated
from standing_orders.files import Signature, read_bytes, signature
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden import harnesses
from warden.gate.unknown_tools import unknown_tools
from warden.guards import cases, live
from warden.guards.judging import deleted, way_out
from warden.guards.manifest import Guard
from warden.guards.mentions import code_of, files_named, folders_of, words_in
from warden.guards.runner import search_path
from warden.guards.store import MANIFEST_NAME, store_of
from warden.guards.time_outs import short_time_outs
from warden.state import doubts
from warden.state.situation import Situation

# Each watched path is polled. Damage to any other is found by the call that meets it, or by the audit.
_MOST_WATCHED = 100
_QUIET_SECONDS = 25


def orders(situation: Situation) -> Iterator[Order]:
    store = store_of(situation.paths)
    for release in store.live_releases():
        name, link = release.name, store.release_link(release.name)
        nearest_first = sorted(live.files_of(store, release), key=lambda path: len(path.parts))
        watched = [link, *nearest_first[:_MOST_WATCHED]]
        heal = functools.partial(_restore, store, release, Stillness(release.folder))
        yield order(
            f"guard.{name}.files",
            functools.partial(_check_files, store, name),
            heal,
            watch=[*watched, store.pristine / name / release.id / "manifest.json"],
            remember=functools.partial(_keep_roster, store, release),
            holds="Its files are as they were published.",
        )
        # Not its link or folders: a case that starts a new log there would set off the next run.
        files = [path for path in watched if path != link and not path.is_dir()]
        guard = live.guard_of(store, release)
        yield _cases_order(situation, release, guard, files)
        if any(map(guard.is_long_at, guard.events)):
            check = functools.partial(short_time_outs, situation, guard)
            yield order(f"guard.{name}.time", check, slow=True, holds="Each agent waits long enough for it.")
        if (tools := guard.tools) != ("*",):
            unknown = functools.partial(
                unknown_tools, f"The guard {name}'s `tools`", tools, harnesses.KNOWN.tools()
            )
            yield order(f"guard.{name}.tools", unknown, holds="Every listed tool is known.")
    for name in store.lost_releases():
        yield order(f"guard.{name}.files", functools.partial(_check_lost, store, name))


def _cases_order(situation: Situation, release: Release, guard: Guard, files: list[Path]) -> Order:
    """Besides its own files, it watches the programs that they name, and for word from a real call."""
    own = [*files, doubts.marker(situation.paths, release.name)]
    folders = folders_of(search_path(situation)) if guard.command else []
    code = [file for file in files if file.name != MANIFEST_NAME] if folders else []
    programs: list[Path] = []
    ran_at, ran_on, findings = -math.inf, list[tuple[Path, Signature]](), list[Finding]()

    def check() -> list[Finding]:
        nonlocal programs, ran_at, ran_on, findings
        programs = files_named(words_in(code_of(code, " ".join(guard.command))), folders)
        programs += [Path(word) for word in guard.command if os.path.isabs(word)]
        now = [(file, signature(file)) for file in (*own, *programs)]
        # A folder of the PATH changes with each program that is installed, and few of them matter.
        if now != ran_on or time.monotonic() - ran_at > _QUIET_SECONDS:
            findings = list(_check_cases(situation, release))
            ran_at, ran_on = time.monotonic(), now
        return findings

    made = order(f"guard.{release.name}.cases", check, holds=_cases_held(guard))
    return isolated(made, lambda: [*own, *programs[:_MOST_WATCHED], *folders])


def _cases_held(guard: Guard) -> str:
    if slow := len(guard.cases) - len(guard.without_slow_cases().cases):
        others = "" if slow == len(guard.cases) else " It gets the others right."
        return f"Slow cases were not tried ({slow}): `warden guard test {guard.name}` runs them.{others}"
    return "It gets all its cases right."


def _keep_roster(store: Store, release: Release) -> None:
    """A publish does this too, unless it was killed or its warden kept no copy of guard.toml."""
    with contextlib.suppress(OSError, RollbackError):  # the next pass tries again
        if read_bytes(store.roster / release.name) != read_bytes(release.folder / MANIFEST_NAME):
            with store.lock(f"recording {release.name}", timeout=0):
                if not store.journal.exists():
                    releases.update_roster(store, release.name)


def _check_lost(store: Store, name: str) -> Iterator[Finding]:
    if name in store.lost_releases():
        yield lost(name)


def lost(name: str) -> Finding:
    return Finding("deleted", *deleted(name))


def _check_files(store: Store, name: str) -> Iterator[Finding]:
    link = store.release_link(name)
    before = signature(link)
    release = next((each for each in store.live_releases() if each.name == name), None)
    if store.on_trial(link) or release is None:
        return
    problems = rollback.verify_release(store, name)
    has_copy = releases.sound_entries(store, name, release.id) is not None
    if store.on_trial(link) or signature(link) != before:
        return
    if not has_copy:
        detail = f"The pristine copy of the guard {name} is damaged, so the guard could not be restored."
        yield Finding("pristine", detail, "If a heal cannot mend the copy, publish the guard again.")
    if problems:
        detail = f"The guard {name} is not as it was published: {listing(problems, 3).rstrip('.')}."
        kept = f"A heal keeps what it replaces under {store.pristine / name}."
        yield Finding(
            "changed", detail, f"{kept} To change a guard, edit its source and run `warden publish`."
        )


def _restore(store: Store, release: Release, folder: Stillness) -> None:
    if not release.folder.is_dir():
        folder.wait_for(NO_FOLDER_SECONDS)  # it may be being removed
    folder.reset()
    releases.renew_pristine(store, release.name, release.id)
    try:
        rollback.restore_release(store, release.name)
    except rollback.Busy:
        raise NotYet(0.1) from None


def _check_cases(situation: Situation, release: Release) -> Iterator[Finding]:
    store = store_of(situation.paths)
    guard = live.guard_of(store, release).without_slow_cases()
    # Changed files are never run, and a change while the cases ran says nothing of the guard.
    failures = [] if live.damage(store, release) else cases.failures(situation, guard, release.folder)
    if live.damage(store, release):
        yield Finding("broken", "Not tried, since its files are not as they were published.", warning=True)
    elif failures and release in store.live_releases():
        yield Finding("broken", f"guard broken: {release.name}. {failures[0]}", way_out(release.name))
