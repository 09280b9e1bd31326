"""The store of guards' releases, bundles and trials, and what a hook call needs with none published."""

import functools
from pathlib import Path

from rollback.store import Store
from warden.base.paths import Paths

MANIFEST_NAME = "guard.toml"
SHIPPED = Path(__file__).with_name("shipped")
SECONDS = 5.0  # for all the guards of one call: the client waits six for the supervisor


@functools.cache
def store_of(paths: Paths) -> Store:
    """One for each process, so that it remembers a recovery that failed and does not try it for ever."""
    return Store(paths.state_dir, keepsake=MANIFEST_NAME, shared=paths.is_managed)


def guard_names(paths: Paths) -> list[str]:
    """Every published guard, also one whose files are lost."""
    store = store_of(paths)
    return sorted({*(release.name for release in store.live_releases()), *store.lost_releases()})
