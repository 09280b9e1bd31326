"""`warden install`."""

import functools
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rollback import durable
from rollback.links import real_path
from standing_orders import reconcile
from standing_orders.files import last_change, read_bytes
from warden import harnesses, service
from warden.analysis.ledger import load_ledger
from warden.base.errors import UsageError, WardenError
from warden.base.locks import wiring_lock
from warden.base.paths import Paths
from warden.config.policy import load_policy
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.former_entries import stop_keeping
from warden.harnesses.installed import wirable, wired_files, wiring_class, wirings
from warden.harnesses.managed_wiring import FOLDER_MODE
from warden.orders import launcher, managed, present
from warden.orders.plugins import behind_links
from warden.service import units
from warden.setup import file_edits
from warden.setup.file_edits import FileEdit
from warden.state import own_files, own_records, reserve, state_link
from warden.state.installation import Installation, Runtime, Site
from warden.state.own_files import OwnFile
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status

_HEARTBEAT_SECONDS = 15.0


@dataclass(frozen=True)
class InstallPlan:
    installation: Installation
    settings: list[FileEdit]  # to the harnesses' files
    own_files: list[FileEdit]
    manager: service.Manager | None
    no_service_because: str
    renewed: list[Path]  # files whose entries work, but have the form of release 0.1.0


def plan_install(
    paths: Paths, environment: Mapping[str, str], names: Sequence[str], *, with_service: bool
) -> InstallPlan:
    """Work out what would change. This writes nothing, and refuses whatever the real run would refuse."""
    configured = Situation(paths, None, *load_policy(paths, store=False))
    if problem := configured.config_problem:
        raise UsageError(f"{problem} Nothing was changed.")
    if state_link.is_in_the_way(paths):
        raise WardenError(
            f"warden needs {paths.state_link} for a link to its state folder, and something else is there. "
            "Nothing was changed. Move it away, then run `warden install` again."
        )
    previous = Installation.load(paths)
    if previous is None or previous.paths.home != paths.home:
        previous = Installation(paths.environment(), Runtime.current())
    manager, reason = _manager(paths, previous) if with_service else (None, "")
    if paths.is_managed:  # an account may bring its own copy of any of them
        names = names or [site.harness for site in previous.sites] or wirable(paths)
        environment = units.environment(paths)
    installation = previous._replace(
        environment=paths.environment(),
        runtime=Runtime.current(),
        search_path=environment.get("PATH", os.defpath),
        sites=_sites(paths, environment, names, [*previous.sites, *previous.leftovers]),
        leftovers=[],
        service=manager.name if manager else previous.service,
    )
    if paths.is_managed:
        managed.require_root_only(installation)
    settings, working = [], _working_files(installation)
    for target in renewed_files(installation):
        with file_edits.explained(target, "install") as data:
            if (after := file_edits.wired(target, data)) != data and not target.file.read_only():
                if not target.file.removed_link():
                    target.file.wait_until_free()
                settings.append(FileEdit(target.file.path, data, after))
    files = [*launcher.launcher_files(installation), *launcher.shared_files(installation, configured.policy)]
    wanted = {file.path: file.data for file in (*files, *_plugins(installation))}
    if manager:
        wanted[manager.unit_file] = manager.render(installation.runtime.command("run"))
    own = [
        FileEdit(path, read_bytes(path), data) for path, data in wanted.items() if read_bytes(path) != data
    ]
    renewed = [change.path for change in settings if change.path in working]
    return InstallPlan(installation, settings, own, manager, reason, renewed)


def renewed_files(installation: Installation) -> list[WiredFile]:
    """With rules that ask for the current form of warden's entries."""
    targets = list(wired_files(installation).values())
    stop_keeping(rule for target in targets for rule in target.rules)
    return targets


def wire(plan: InstallPlan) -> Situation:
    """First the launcher, or a hook would point at nothing; then the record, for uninstall to go by."""
    installation, paths = plan.installation, plan.installation.paths
    if paths.is_managed:
        for folder in (paths.config_dir, paths.bin_dir):
            durable.make_folder(folder, FOLDER_MODE)
    with wiring_lock(paths):
        own_records.accept_losses(paths)
        policy = load_policy(paths, store=True).policy
        load_ledger(paths, store=True)
        launcher.put_in_place(installation, policy)
        state_link.put_in_place(paths, take_over=True)
        if launcher.marker_is_the_users(paths):
            durable.remove(paths.fail_open_marker)
        if not Installation.is_recorded(paths) or installation != Installation.load(paths):
            installation.save(paths)
        durable.remove(paths.move_record)
        for target in wired_files(installation).values():
            _put_link_back(target)
        own_files.put_in_place(_plugins(installation), paths.history_dir)
        for wiring in wirings(installation):
            wiring.prepare()
        for target in renewed_files(installation):
            if not target.file.read_only():
                _wire_file(target, was_working=target.file.path in plan.renewed)
    reserve.set_aside(paths)
    situation = Situation(paths, installation, policy)
    if paths.is_managed:
        managed.share(situation)
    for order in present.orders(situation):
        reconcile(order, heal=False)  # records the last good version
    return situation


def start_service(manager: service.Manager, installation: Installation) -> tuple[int, list[str]]:
    """The supervisor's process id, once it has answered, and the manager's hints."""
    earlier = ask_status(installation.paths, 0.5) or {}
    hints = manager.start(installation.runtime.command("run"))
    deadline = time.monotonic() + _HEARTBEAT_SECONDS
    while time.monotonic() < deadline:
        answer = ask_status(installation.paths)
        if answer and answer["pid"] != earlier.get("pid"):
            return answer["pid"], hints
        time.sleep(0.1)
    raise WardenError(
        f"The hooks are wired, but the supervisor did not answer within {_HEARTBEAT_SECONDS:.0f} s, "
        f"so nothing is healed. `{manager.log_hint}` says why. Meanwhile, `warden run` runs it by hand."
    )


def _plugins(installation: Installation) -> list[OwnFile]:
    return behind_links(file for wiring in wirings(installation) for file in wiring.own_files())


def _working_files(installation: Installation) -> set[Path]:
    """Those that a heal would leave as they are."""
    working = set()
    for target in wired_files(installation).values():
        with file_edits.explained(target, "install") as data:
            if file_edits.wired(target, data) == data:
                working.add(target.file.path)
    return working


def _put_link_back(target: WiredFile) -> None:
    """This comes before any folder is made, which could stand where the link belongs."""
    file = target.file
    with file_edits.explained(target, "install"):
        if link := file.removed_link():
            if file.history.notes().get("installed") and not link.dead_end(file.path):
                file.put_link_back()
            else:
                file.forget_place()


def _wire_file(target: WiredFile, *, was_working: bool) -> None:
    with file_edits.explained(target, "install") as data:
        was_installed = target.file.history.notes().get("installed")
        if was_installed and data == file_edits.wired(target, data):
            return
        since = last_change(target.file.path, *target.also_watch) if was_installed else 0.0
        if was_installed:  # again, after a wipe
            target.file.record_loss(file_edits.parse(target, data), None if was_working else since)
        else:
            target.file.forget()
        file_edits.keep_original(target, data)
        target.file.rewrite(functools.partial(file_edits.wired, target))
        if read_bytes(target.file.path) != data and not was_working:
            target.file.record_lapse(since)


def _manager(paths: Paths, previous: Installation) -> tuple[service.Manager | None, str]:
    running = ask_status(paths, 0.5)
    if running and not previous.service:
        return None, f"A supervisor runs already (process {running['pid']}). End it to install the service."
    try:
        return service.find_manager(paths), ""
    except service.NoManager as error:
        return None, str(error)


def _sites(
    paths: Paths, environment: Mapping[str, str], names: Sequence[str], known: list[Site]
) -> list[Site]:
    """Those wired before, and those found now. A harness that is named is wired even if it is not found."""
    wirings = [wiring_class(site.harness, paths)(site, paths) for site in known]
    kept = [each.site for each in wirings if not each.is_profile or each.home.is_dir()]
    sites = {(site.harness, real_path(site.home)): site for site in kept}
    for name in names or harnesses.TITLES:
        for place in wiring_class(name, paths).places(paths, environment):
            key = name, real_path(place.home)
            program = str(place.program) if place.program else None
            if key in sites:
                sites[key] = sites[key]._replace(program=program or sites[key].program)
            elif names or place.present:
                sites[key] = Site(_free_id(name, list(sites.values())), name, str(place.home), program)
    if not sites:
        raise WardenError(
            f"No agent was found, so nothing was changed. warden knows: {', '.join(harnesses.TITLES)}. "
            "To wire one that is not installed yet, run `warden install --harness claude`."
        )
    return list(sites.values())


def _free_id(harness: str, sites: list[Site]) -> str:
    ids = [harness, *(f"{harness}-{number + 2}" for number in range(len(sites)))]
    return next(id for id in ids if all(site.id != id for site in sites))
