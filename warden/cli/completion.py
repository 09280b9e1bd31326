"""The values that a shell offers at a Tab. A fault offers none: the command itself will explain it."""

import contextlib

from warden.base.errors import WardenError
from warden.cli import terminal


def harness_names() -> list[str]:
    from warden.harnesses import TITLES

    return list(TITLES)


def adopted_ids() -> list[str]:
    from warden.state.installation import Installation

    with contextlib.suppress(WardenError, OSError):
        if installation := Installation.load(terminal.installed_paths()):
            return [hook.id for hook in installation.adopted]
    return []


def guard_names() -> list[str]:
    from warden.guards.store import store_of

    with contextlib.suppress(WardenError, OSError):
        return [release.name for release in store_of(terminal.installed_paths()).live_releases()]
    return []


def bundle_ids() -> list[str]:
    import rollback
    from warden.guards.store import store_of

    with contextlib.suppress(WardenError, OSError):
        return [bundle.id for bundle in rollback.list_bundles(store_of(terminal.installed_paths()))]
    return []
