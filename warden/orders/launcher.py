"""warden's own launcher and client, and the link that leads to them: checked, and restored."""

import dataclasses
from collections.abc import Iterator

from rollback import durable
from standing_orders import Finding, Order, order
from standing_orders.files import read_bytes
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.launcher.script import client_script, launcher_script
from warden.state import own_files, state_link
from warden.state.installation import Installation
from warden.state.own_files import OwnFile
from warden.state.situation import Situation

# Carrying out a change of config is no incident, so a heal for this cause raises no alert.
CONFIG_CHANGED = "config-changed"
REINSTALL = "Reinstall warden, then run `warden install`."

_BY_CONFIG = b'on_failure = "allow"\n'


def launcher_files(installation: Installation) -> list[OwnFile]:
    paths = installation.paths
    return [
        OwnFile(paths.client, client_script()),
        OwnFile(paths.launcher, launcher_script(installation), 0o700),
    ]


def marker_is_the_users(paths: Paths) -> bool:
    return read_bytes(paths.fail_open_marker) not in (None, _BY_CONFIG)


def orders(situation: Situation) -> Iterator[Order]:
    installation, paths = situation.require_installation(), situation.paths
    files, folder = launcher_files(installation), Stillness(paths.state_dir)

    def check() -> Iterator[Finding]:
        found = list(own_files.findings(files))
        yield from found
        # Release 0.1.0 made no link, so its lack is a part of the upgrade.
        upgraded = any(each.cause == own_files.OUTDATED for each in found)
        for each in state_link.findings(paths):
            yield dataclasses.replace(each, cause=own_files.OUTDATED) if upgraded and each.healable else each
        if not _marker_agrees(paths, situation.policy):
            yield Finding(CONFIG_CHANGED, "The launcher does not follow on_failure yet.")
        for path in installation.runtime.essentials():
            if not path.exists():
                yield Finding("runtime", f"{path} is gone, and the hook needs it.", REINSTALL, healable=False)

    def heal() -> None:
        if not paths.bin_dir.is_dir():
            folder.wait_for(NO_FOLDER_SECONDS)
        folder.reset()
        put_in_place(installation, situation.policy)

    watched = [paths.launcher, paths.linked_launcher, paths.client, paths.fail_open_marker]
    watched += installation.runtime.essentials()
    yield order("launcher", check, heal, watch=watched, holds="The launcher and the client are intact.")


def put_in_place(installation: Installation, policy: Policy) -> None:
    paths = installation.paths
    durable.remove_tree(paths.old_compiled_client)
    own_files.put_in_place(launcher_files(installation), paths.history_dir)
    state_link.put_in_place(paths)
    if not _marker_agrees(paths, policy):
        if policy.on_failure == "allow":
            durable.write(paths.fail_open_marker, _BY_CONFIG)
        else:
            durable.remove(paths.fail_open_marker)


def _marker_agrees(paths: Paths, policy: Policy) -> bool:
    return (read_bytes(paths.fail_open_marker) == _BY_CONFIG) == (policy.on_failure == "allow")
