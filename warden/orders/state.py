"""warden's own records are there, and there is room to add to them."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

from rollback import durable
from standing_orders import Finding, Order, order
from standing_orders.deadlines import isolated, with_deadline
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden.alerts.store import Alerts
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import keep_spare, spare_of
from warden.coordination import directory
from warden.orders.present import is_at_home
from warden.state import reserve, seen
from warden.state.installation import Installation
from warden.state.own_records import deletion_marker
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    installation, paths = situation.require_installation(), situation.paths
    record, is_near = Stillness(paths.installation_file), is_at_home(situation.coordination_dir, situation)

    def check() -> Iterator[Finding]:
        if not Installation.is_recorded(paths):
            yield Finding("record", f"{paths.installation_file} is missing or damaged.")
        yield from _check_room(paths, paths.state_dir)
        if is_near:
            yield from _check_coordination(situation)

    def heal() -> None:
        record.wait_for(NO_FOLDER_SECONDS)
        record.reset()
        if not any(map(os.path.lexists, (paths.installation_file, spare_of(paths.installation_file)))):
            durable.write(deletion_marker(paths), b"")
        installation.save(paths)

    def tidy() -> None:
        reserve.set_aside(paths)
        keep_spare(paths.installation_file)
        Alerts(paths.alerts_dir).prune()
        for site in installation.sites:
            seen.prune(paths, site.harness)

    yield order(
        "state",
        check,
        heal,
        watch=[paths.installation_file],
        every=60,
        remember=tidy,
        holds="Records can be written.",
    )
    yield order(
        "state-folder",
        functools.partial(_check_not_deleted, paths),
        watch=[deletion_marker(paths)],
        holds="It has not been deleted.",
    )
    if not is_near:
        looking = functools.partial(_check_coordination, situation)
        moved = order("coordination.folder", looking, every=60, holds="Records can be written.")
        yield isolated(with_deadline(moved, situation.coordination_dir))


def _check_coordination(situation: Situation) -> Iterator[Finding]:
    yield from _check_room(situation.paths, situation.coordination_dir)
    try:
        directory.check_format(situation.coordination_dir)
    except WardenError as error:
        yield Finding("coordination", f"Decisions are not logged: {error}", healable=False)


def _check_room(paths: Paths, folder: Path) -> Iterator[Finding]:
    if trouble := _why_not_writable(paths, folder):
        detail = f"{folder} {trouble}, so warden cannot keep logs, copies or alerts there."
        yield Finding("no-room", detail, "Free some space, or make it writable.", healable=False)


def _check_not_deleted(paths: Paths) -> Iterator[Finding]:
    if os.path.lexists(deletion_marker(paths)):
        detail = (
            f"{paths.state_dir} was deleted, with the guards, bans, contracts, logs and copies in it. "
            "The supervisor has made it anew, and calls are judged."
        )
        yield Finding(
            "deleted", detail, "Repeat any ban that should hold. `warden install` ends this report."
        )


def _why_not_writable(paths: Paths, folder: Path) -> str | None:
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return "is not a writable folder"
    return "is on a full disk" if reserve.disk_is_full(paths, nearest) else None
