"""`warden uninstall`."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping

from rollback import durable
from rollback.links import read_link, real_path
from standing_orders import CannotHeal, ParseError, ShapeError
from standing_orders.files import read_bytes
from warden import service
from warden.base.errors import WardenError
from warden.base.locks import wiring_lock
from warden.base.paths import Paths
from warden.harnesses.base_wiring import WiredFile
from warden.harnesses.installed import wirable, wired_files, wiring_class, wirings
from warden.inventory import disappeared
from warden.launcher.script import mentions_launcher
from warden.orders.launcher import launcher_files
from warden.setup import file_edits
from warden.setup.file_edits import FileEdit
from warden.state import own_files, pause, state_link
from warden.state.installation import Installation, Runtime, Site


def what_is_installed(paths: Paths, environment: Mapping[str, str]) -> Installation | None:
    """The record, with what it lacks: another machine's entries, or those of a deleted state folder."""
    recorded = Installation.load(paths) or Installation(paths.environment(), Runtime.current())
    known = {(site.harness, real_path(site.home)) for site in (*recorded.sites, *recorded.leftovers)}
    sites = [
        Site(name, name, str(place.home))
        for name in wirable(paths)
        for place in wiring_class(name, paths).places(paths, environment)
        if place.present and (name, real_path(place.home)) not in known
    ]
    leftovers = [*recorded.leftovers, *(site for site in sites if _has_entries(site, paths))]
    found = recorded.sites or leftovers or recorded.service or read_link(paths.state_link)
    return recorded._replace(leftovers=leftovers) if found else None


def unrestored(installation: Installation) -> Iterator[str]:
    for file in (target.file for target in _targets(installation)):
        if lost := file.lost():
            yield (
                f"A wipe took {', '.join(lost)} from {file.path}. Until you uninstall, `warden restore` "
                f"gives that back. Afterwards, copy it from {file.history.folder / 'before-loss'}."
            )


def plan_uninstall(installation: Installation) -> list[FileEdit]:
    planned = []
    for target in _targets(installation):
        with contextlib.suppress(WardenError, OSError), file_edits.explained(target, "uninstall") as data:
            if (after := file_edits.unwired(target, data)) != data:
                planned.append(FileEdit(target.file.path, data, after))
    return planned


def uninstall(installation: Installation) -> list[str]:
    """Unwire first, and remove the launcher last. Returns what could not be done: the rest is, regardless."""
    paths, problems, left = installation.paths, [], []
    emptied = installation._replace(sites=[], adopted=[], service=None, leftovers=[])
    with wiring_lock(paths):
        # From here no supervisor wires anything back.
        everything = [*installation.sites, *installation.leftovers]
        emptied._replace(service=installation.service, leftovers=everything).save(paths)
        for wiring in wirings(emptied._replace(sites=everything)):
            for target in wiring.files():
                if problem := _unwire(target):
                    problems.append(problem)
                    left.append(wiring.site)
            if wiring.site not in left:  # settings that name a missing plugin can stop a harness starting
                own_files.take_away(wiring.own_files())
                wiring.clean_up()
    if installation.service:
        try:
            service.manager_named(installation.service, paths).remove()
        except WardenError as error:
            problems.append(str(error))
    # A running agent keeps its hooks for a while, or until it is restarted. The marker lets its calls pass.
    durable.write(paths.fail_open_marker, b"uninstalled\n")
    for file in (paths.old_compiled_client, paths.shared_policy, paths.shared_ledger):
        durable.remove_tree(file)
    own_files.take_away(launcher_files(installation))
    if not left:  # settings that are left may reach a plugin through the link
        state_link.take_away(paths)
    pause.end(paths)
    durable.remove_tree(disappeared.folder(paths))  # what goes while nobody watches is not lost
    emptied._replace(leftovers=list(dict.fromkeys(left))).save(paths)
    return problems


def _has_entries(site: Site, paths: Paths) -> bool:
    wiring = wiring_class(site.harness, paths)(site, paths)
    for file in wiring.own_files():
        with contextlib.suppress(OSError):
            if mentions_launcher((read_bytes(file.path) or b"").decode(errors="replace")):
                return True
    for target in wiring.files():
        with contextlib.suppress(OSError):
            try:
                document = target.file.read()
                found = target.unwire(document).data != document.data
            except (ParseError, ShapeError):  # so that uninstall names the file, and says what is wrong
                found = bool(re.search(rb"/warden/(bin|plugins)/", read_bytes(target.file.path) or b""))
            if found:
                return True
    return False


def _targets(installation: Installation) -> list[WiredFile]:
    everything = installation._replace(sites=[*installation.sites, *installation.leftovers], adopted=[])
    return list(wired_files(everything).values())


def _unwire(target: WiredFile) -> str | None:
    try:
        with file_edits.explained(target, "uninstall") as data:
            if file_edits.unwired(target, data) != data:
                target.file.wait_until_free()
            target.file.rewrite(functools.partial(file_edits.unwired, target))
    except CannotHeal as error:
        return f"{error} Take warden's entries out of whatever generates it."
    except (WardenError, OSError) as error:
        return str(error)
    file_edits.forget_original(target)
    return None
