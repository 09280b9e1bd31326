"""`warden uninstall`."""

import contextlib
import functools
import json
from collections.abc import Iterator, Mapping

from rollback import durable
from standing_orders import CannotHeal, ParseError
from warden import harnesses, own_files, pause, service
from warden.errors import WardenError
from warden.harnesses.base_wiring import WiredFile
from warden.installation import Installation, Runtime, Site
from warden.locks import wiring_lock
from warden.orders import present
from warden.orders.launcher import launcher_files
from warden.paths import Paths
from warden.setup import changes
from warden.setup.changes import Change


def what_is_installed(paths: Paths, environment: Mapping[str, str]) -> Installation | None:
    """Someone who deletes warden's state folder is left with hooks that refuse every call, and no record."""
    if recorded := Installation.load(paths):
        return recorded if recorded.sites or recorded.leftovers or recorded.service else None
    sites = [
        Site(name, name, str(place.home))
        for name in harnesses.TITLES
        for place in harnesses.wiring(name).places(paths, environment)
        if place.present
    ]
    wired = [site for site in sites if _names_launcher(site, paths)]
    return Installation(paths.environment(), Runtime.current(), leftovers=wired) if wired else None


def unrestored(installation: Installation) -> Iterator[str]:
    for file in (target.file for target in _targets(installation)):
        if lost := file.lost():
            yield (
                f"A wipe took {', '.join(lost)} from {file.path}. Until you uninstall, `warden restore` "
                f"gives that back. Afterwards, copy it from {file.history.folder / 'before-loss'}."
            )


def plan_uninstall(installation: Installation) -> list[Change]:
    planned = []
    for target in _targets(installation):
        with contextlib.suppress(WardenError, OSError), changes.explained(target, "uninstall") as data:
            if (after := changes.unwired(target, data)) != data:
                planned.append(Change(target.file.path, data, after))
    return planned


def uninstall(installation: Installation) -> list[str]:
    """Unwire first, and remove the launcher last. Returns what could not be done: the rest is, regardless."""
    paths, problems, left = installation.paths, [], []
    emptied = installation._replace(sites=[], adopted=[], service=None, leftovers=[])
    with wiring_lock(paths):
        # From here no supervisor wires anything back.
        everything = [*installation.sites, *installation.leftovers]
        emptied._replace(service=installation.service, leftovers=everything).save(paths)
        for wiring in present.wirings(emptied._replace(sites=everything)):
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
    durable.remove_tree(paths.old_compiled_client)
    own_files.take_away(launcher_files(installation))
    pause.end(paths)
    emptied._replace(leftovers=list(dict.fromkeys(left))).save(paths)
    return problems


def _names_launcher(site: Site, paths: Paths) -> bool:
    launcher = json.dumps(str(paths.launcher))[1:-1]
    for target in harnesses.wiring(site.harness)(site, paths).files():
        with contextlib.suppress(ParseError, OSError):
            if launcher in json.dumps(target.file.read().value, default=str, skipkeys=True):
                return True
    return False


def _targets(installation: Installation) -> list[WiredFile]:
    everything = installation._replace(sites=[*installation.sites, *installation.leftovers], adopted=[])
    return list(present.wired_files(everything).values())


def _unwire(target: WiredFile) -> str | None:
    try:
        with changes.explained(target, "uninstall"):
            target.file.rewrite(functools.partial(changes.unwired, target))
    except CannotHeal as error:
        return f"{error} Take warden's entries out of whatever generates it."
    except (WardenError, OSError) as error:
        return str(error)
    changes.forget_original(target)
    return None
