"""warden's own launcher and client, and the link that leads to them: checked, and restored."""

import dataclasses
from collections.abc import Iterator

from rollback import durable
from standing_orders import Finding, Order, order
from standing_orders.files import read_bytes
from standing_orders.rules import NO_FOLDER_SECONDS
from standing_orders.stillness import Stillness
from warden.analysis.ledger import load_ledger
from warden.base.paths import Paths
from warden.base.records import encode_record
from warden.config.policy import Policy
from warden.harnesses.installed import wirings
from warden.launcher.script import client_script, launcher_script
from warden.state import own_files, state_link
from warden.state.installation import Installation
from warden.state.managed import Shared
from warden.state.own_files import OwnFile
from warden.state.situation import Situation

# Carrying out a change of config is no incident, so a heal for this cause raises no alert.
CONFIG_CHANGED = "config-changed"
REINSTALL = "Reinstall warden, then run `warden install`."

_BY_CONFIG = b'on_failure = "allow"\n'


def launcher_files(installation: Installation) -> list[OwnFile]:
    paths = installation.paths
    return [
        OwnFile(paths.client, client_script(), 0o644 if paths.is_managed else 0o600),
        OwnFile(paths.launcher, launcher_script(installation), 0o755 if paths.is_managed else 0o700),
    ]


def shared_files(installation: Installation, policy: Policy) -> list[OwnFile]:
    """What each account's call reads of a managed installation's config."""
    paths = installation.paths
    if not paths.is_managed:
        return []
    hooks = {each.site.harness: str(each.files()[0].file.path) for each in wirings(installation)}
    ledger = load_ledger(paths, store=False).ledger
    return [
        OwnFile(paths.shared_policy, Shared(installation, policy, hooks).encode(), 0o644),
        OwnFile(paths.shared_ledger, encode_record(ledger.as_json()), 0o644),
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
        if any(own_files.findings(shared_files(installation, situation.policy))):
            yield Finding(CONFIG_CHANGED, "The accounts do not have the policy as it is now.")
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
    watched += [paths.shared_policy, paths.shared_ledger] if paths.is_managed else []
    yield order("launcher", check, heal, watch=watched, holds="The launcher and the client are intact.")


def put_in_place(installation: Installation, policy: Policy) -> None:
    paths = installation.paths
    durable.remove_tree(paths.old_compiled_client)
    files = [*shared_files(installation, policy), *launcher_files(installation)]
    own_files.put_in_place(files, paths.history_dir)
    state_link.put_in_place(paths)
    if not _marker_agrees(paths, policy):
        if policy.on_failure == "allow":
            durable.write(paths.fail_open_marker, _BY_CONFIG)
        else:
            durable.remove(paths.fail_open_marker)


def _marker_agrees(paths: Paths, policy: Policy) -> bool:
    return (read_bytes(paths.fail_open_marker) == _BY_CONFIG) == (policy.on_failure == "allow")
