"""Every hook in the home and in each project that calls came from, and what is to be said of them."""

import dataclasses
import functools
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from standing_orders.deadlines import PATIENCE_SECONDS
from standing_orders.time_limit import within
from warden.harnesses.claude.switches import PROJECT_FILE
from warden.inventory import disappeared, dismissals, observed, troubles
from warden.inventory.adopted import is_told_by_its_order
from warden.inventory.model import Checked, Machine
from warden.inventory.place import Place, Reading, is_disabled
from warden.inventory.protections import Protection
from warden.inventory.troubles import Trouble
from warden.state import evidence, seen
from warden.state.evidence import Failure
from warden.state.installation import Installation
from warden.state.situation import Situation

_SETTLE_SECONDS = 0.2  # an editor, an installer and git each take several steps


class Survey:
    """One place that does not answer hides nothing of the others. The home is the place None."""

    def __init__(self, situation: Situation, folders: Sequence[Path] = (), *, patient: bool = False) -> None:
        self._patient = patient
        self._situation, self._paths, self._folders = situation, situation.paths, folders
        environment = self._paths.environment() | {"PATH": situation.require_installation().search_path}
        self._machine = Machine(self._paths, environment)
        self._lock = threading.Lock()
        self._places: dict[Path | None, Place] = {}
        self._readings: dict[Path | None, Reading] = {}
        self._found: dict[Path | None, list[Trouble]] = {}
        self._settled: set[tuple[str, frozenset[str]]] = set()
        self._unstored: list[Trouble] | None = None
        self._files: list[Path] = []

    def watched(self) -> list[Path]:
        paths = self._paths
        return [paths.seen_dir, evidence.folder(paths), dismissals.folder(paths), *self._files]

    def standing(self) -> list[Trouble]:
        """Those that are not dismissed."""
        found, dismissed = self.settled(), dismissals.load(self._paths)
        return [each for each in found if not each.is_among(dismissed)]

    def settled(self) -> list[Trouble]:
        """A patient survey looks twice at what is new and would raise an alert."""
        with self._lock:
            found = self._take()
            if _alerting(found) - self._settled and self._patient:
                age = time.time() - max(place.changed_at for place in self._places.values())
                time.sleep(_SETTLE_SECONDS - min(max(age, 0), _SETTLE_SECONDS))
                found = self._take(self._calm_places())
            self._settled, self._unstored = _alerting(found), found
            return found

    def remember(self) -> None:
        """Store what protects the user now."""
        self.settled()
        self.store_last_look()

    def store_last_look(self) -> None:
        """A dismissal ends with its fault, so that a relapse is told."""
        with self._lock:
            if self._unstored is None:
                return
            found, self._unstored = {each.cause: each.kinds for each in self._unstored}, None
            for project, reading in self._readings.items():
                disappeared.save(self._paths, project, reading.memory)
            hooks = {each.hook.id for reading in self._readings.values() for each in reading.hooks}
            files = {each.file for reading in self._readings.values() for each in reading.memory.known}
            in_sight = hooks | set(map(troubles.loss_id, files))
            for id, kinds in dismissals.load(self._paths).items():
                if id in in_sight and (left := kinds & {observed.KIND, *found.get(id, ())}) != kinds:
                    dismissals.save(self._paths, id, left)

    def _calm_places(self) -> dict[Path | None, list[Trouble]]:
        """Those that need no second look. The home does after a loss, since a guard may be moving there."""
        new = _alerting([each for part in self._found.values() for each in part]) - self._settled
        calm = {place: part for place, part in self._found.items() if new.isdisjoint(_alerting(part))}
        if any(each.losses and _alerting([each]) <= new for part in self._found.values() for each in part):
            calm.pop(None, None)
        return calm

    def _take(self, known: Mapping[Path | None, list[Trouble]] = {}) -> list[Trouble]:
        harnesses = {site.harness for site in self._situation.sites}
        recent = [each for name in sorted(harnesses) for each in seen.recent_folders(self._paths, name)]
        projects = list(dict.fromkeys([*self._folders, *recent]))
        self._places = {
            each: self._places.get(each) or Place(self._situation, self._machine, each)
            for each in (None, *projects)
        }
        self._readings = {each: self._readings[each] for each in self._places if each in self._readings}
        failures = evidence.failures(self._paths)
        found = {place: known[place] for place in self._places if place in known}
        if None not in found:
            found[None] = self._look(None, (), failures)
        due = [each for each in projects if each not in found]
        at_home = self._readings[None].memory.known if None in self._readings else []
        with ThreadPoolExecutor(len(due) or 1) as pool:
            looks = pool.map(lambda project: self._look(project, at_home, failures), due)
            found.update(zip(due, looks, strict=True))
        self._found = found = {place: found[place] for place in self._places}
        files = [file for reading in self._readings.values() for file in reading.files]
        # One that has never answered is watched too, to see it come back.
        files += [each / PROJECT_FILE for each in projects if each not in self._readings]
        self._files = list(dict.fromkeys([*files, *(evidence.file_of(self._paths, e) for e in failures)]))
        every = [
            *map(troubles.of_overruled, evidence.overruled(self._paths)),
            *(each for part in found.values() for each in part),
            *self._unlisted(failures),
        ]
        return sorted({each.cause: each for each in every}.values(), key=lambda each: each.warning)

    def _look(
        self, project: Path | None, at_home: Sequence[Protection], failures: list[Failure]
    ) -> list[Trouble]:
        installation = self._situation.require_installation()
        read = functools.partial(_read, self._places[project], at_home, failures, installation)
        try:
            self._readings[project], found = within(PATIENCE_SECONDS, (troubles.ORDER, project), read)
        except Exception as error:
            earlier = [each for each in self._found.get(project, ()) if each.kinds]
            return [*earlier, troubles.of_unread(f"the hooks in {project or 'the home'}", error)]
        return found

    def _unlisted(self, failures: list[Failure]) -> Iterator[Trouble]:
        """Failures of hooks that came from the command line, say. One that was since edited is left out."""
        hooks = [each.hook for reading in self._readings.values() for each in reading.hooks]
        for failure in failures:
            folder = Path(failure.folder)
            near = (each for name, each in self._places.items() if not name or folder.is_relative_to(name))
            is_listed = any(observed.is_of(failure, hook) and not hook.is_wardens for hook in hooks)
            if not is_listed and all(place.edited_at < failure.time for place in near):
                is_own = any(observed.is_of(failure, hook) for hook in hooks)
                yield troubles.of_unlisted(failure, is_own=is_own)


def _read(
    place: Place, at_home: Sequence[Protection], failures: list[Failure], installation: Installation
) -> tuple[Reading, list[Trouble]]:
    reading = place.read(at_home)
    # What keeps warden's own hook from loading is told by the harness's step "loadable".
    own = [each.hook for each in reading.hooks if each.hook.is_wardens]
    told = [fault for hook in own for fault in hook.obstacles if fault.kind != "untrusted"]
    lost = {each.protection.id for each in reading.memory.lost}
    found = [_once(each, installation) for each in troubles.of_losses(reading.memory)]
    disabled: dict[str, Checked] = {}
    for each in (each for each in reading.hooks if not is_told_by_its_order(each, installation)):
        if is_disabled(each):
            id = each.hook.plugin_id
            disabled |= {id: each} if each.is_guard and id not in lost else {}
        elif not (each.hook.is_wardens or any(fault in told for fault in each.faults)):
            judged = observed.with_failures(_as_it_matters(each), failures)
            found += [troubles.of_hook(judged)] if judged.faults else []
    return reading, [*found, *map(troubles.of_disabled, disabled.values())]


def _as_it_matters(checked: Checked) -> Checked:
    """Without weaknesses that leave no call unguarded on this machine. `doctor` still shows them."""
    hook = checked.hook
    elsewhere = ("machine-path", "unquoted-variable") if hook.project and not hook.plugin else ()
    counts = checked.is_guard or not hook.event
    faults = (each for each in checked.faults if each.dead or (counts and each.kind not in elsewhere))
    return dataclasses.replace(checked, faults=tuple(faults))


def _once(trouble: Trouble, installation: Installation) -> Trouble:
    """Where a lost hook has cases, its own order fails and raises the alert."""
    with_cases = [each for each in installation.adopted if each.cases and each.origin]
    told = {each.id for each in with_cases} | {each.origin for each in with_cases}
    if all(each.protection.id in told for each in trouble.losses):
        return dataclasses.replace(trouble, warning=True, alerts=False)
    return trouble


def _alerting(found: list[Trouble]) -> set[tuple[str, frozenset[str]]]:
    return {(each.cause, each.kinds) for each in found if each.alerts}
