"""Works out what makes the live guards those that warden.toml declares."""

from pathlib import Path

from warden.base.errors import WardenError
from warden.guards import live
from warden.guards.adding import Addition
from warden.guards.sources import Source, declared
from warden.guards.staging import Staged, stage
from warden.guards.store import store_of
from warden.state.situation import Situation


def plan_sync(situation: Situation, scratch: Path) -> Addition:
    """Only a guard that a sync put live is ever removed by one."""
    store = store_of(situation.paths)
    releases = {release.name: release for release in store.live_releases()}
    origins = {name: live.origin_of(store, release) for name, release in releases.items()}

    def live_from(source: Source) -> tuple[str, ...]:
        """A commit never changes, so one whose guards are all live and whole is not fetched again."""
        names = [name for name, each in origins.items() if each.table == source.table and source.gave(each)]
        is_whole = names and all(origins[name].together == tuple(names) for name in names)
        is_sound = is_whole and not any(live.damage(store, releases[name]) for name in names)
        return tuple(names) if source.is_git and is_sound else ()

    def is_the_users_own(new: Staged) -> bool:
        origin = origins.get(new.guard.name)
        if origin is None or origin.table or origin.source == new.origin.source:
            return False
        return live.differs_from(store, releases[new.guard.name], new.folder)

    sources = {source: live_from(source) for source in declared(situation.policy, situation.paths)}
    staged = stage([source for source, names in sources.items() if not names], scratch)
    settled = {name for names in sources.values() for name in names}
    for each in staged:
        name, table = each.guard.name, f"[guards.{each.origin.table}]"
        if name in settled:
            raise WardenError(
                f"{table} and [guards.{origins[name].table}] both have a guard named {name}. "
                "Nothing was changed. Rename one, or leave it out."
            )
        if is_the_users_own(each):
            raise WardenError(
                f"{table} has a guard named {name}, and you added another of that name by hand. Nothing was "
                f"changed. To take the declared one, run `warden guard remove {name}`, then sync again."
            )
    wanted = settled | {each.guard.name for each in staged}
    removed = [name for name, origin in origins.items() if origin.table and name not in wanted]
    return Addition(situation, "sync the guards", staged, removed)
