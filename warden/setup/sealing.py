"""Which places `warden seal` covers, and turning the seal on and off."""

import contextlib
import os
from collections.abc import Iterator, Sequence

from rollback import durable
from warden.base.errors import UsageError
from warden.base.records import DamagedRecord, read_record
from warden.harnesses.installed import wirings
from warden.seal.scanning import Place, Scan, is_within, located
from warden.seal.store import Seal, Store
from warden.state.situation import Situation

_SHARED_SKILLS = ".agents/skills"  # in the user's home, for every harness


def turn_on(situation: Situation, named: Sequence[str], ignored: Sequence[str]) -> None:
    store = Store(situation.paths)
    with store.locked():
        store.save(_widened(situation, store.load() if store.file.exists() else Seal(), named, ignored))
        durable.write(store.marker, b"")
    _tell_supervisor(situation)


def _widened(situation: Situation, seal: Seal, named: Sequence[str], ignored: Sequence[str]) -> Seal:
    """With the places that are new sealed as they are now. A change in the others stays a change."""
    for path in named:
        if not os.path.lexists(path):
            raise UsageError(f"There is no {path}, so nothing was sealed.")
    own = [place for place in seal.places if not (place.harness or place.below or place.root in ignored)]
    places = list(dict.fromkeys([*_usual(situation), *own, *map(Place, named)]))
    left_out = {*seal.ignored, *ignored, *map(located, ignored), located(str(situation.paths.state_dir))}
    after = Seal(places, sorted(left_out - {*named, *map(located, named)}))
    # Only what is ignored in both is skipped, so that a path which is named again counts as new.
    earlier = seal._replace(ignored=[*seal.ignored, *after.ignored]).scan()
    pending = seal.changes(earlier)
    now = Scan(places, after.ignored, lambda path, _: path not in pending)
    entries = {path: entry for path, entry in now.entries.items() if path not in pending}
    has_new_link = any(each.before and each.before.kind == "link" for each in pending.values())
    for path, entry in seal.entries.items():
        is_kept = path in now.entries or path in pending or has_new_link
        if is_kept and not is_within(after.ignored, path, earlier.names.get(path, path)):
            entries[path] = entry
    return after._replace(entries=entries)


def turn_off(situation: Situation) -> None:
    """What reverts have replaced stays."""
    store = Store(situation.paths)
    with store.locked():
        with contextlib.suppress(DamagedRecord):
            read_record(store.file)  # a newer warden's is left as it is
        durable.remove(store.marker)
        store.save(Seal())
        durable.remove(store.asked)
        durable.remove(store.file)
    _tell_supervisor(situation)


def _tell_supervisor(situation: Situation) -> None:
    """It makes its orders anew when this file changes."""
    os.utime(situation.paths.installation_file)


def _usual(situation: Situation) -> Iterator[Place]:
    yield Place(str(situation.paths.home), _SHARED_SKILLS)
    for wiring in wirings(situation.installation):
        harness = wiring.harness
        folders = [(str(wiring.home), below) for below in harness.memory]
        for root, below in [*folders, *((str(each), "") for each in wiring.workspaces())]:
            for name in (*harness.instructions, *harness.records):
                yield Place(root, os.path.join(below, name), harness.name)
