"""Each adopted hook is there, can start, and gets its cases right. The step "present" heals a loss."""

import functools
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rollback import durable
from standing_orders import Finding, Order, order
from standing_orders.deadlines import LONG_PATIENCE_SECONDS, PATIENCE_SECONDS, isolated, stalled
from standing_orders.files import Signature, signature
from standing_orders.time_limit import Stalled, within
from warden.alerts.store import Alerts
from warden.harnesses.adopted_hooks import record_change
from warden.harnesses.hook_table_wiring import HookTableWiring
from warden.harnesses.installed import wirings
from warden.inventory import adopted
from warden.inventory.finding import find_hooks
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Fault, Found, Hook, Machine, Scope
from warden.inventory.proof.record import Prover
from warden.inventory.proof.standing import failing, tells_apart
from warden.state.adoption_notes import scripts_marker
from warden.state.installation import AdoptedHook, Installation
from warden.state.situation import Situation

_DUE_SECONDS = 30  # how often to see whether a proof is due
_SETTLING_SECONDS = 0.25  # for a save, a checkout or a heal to end
# In the user's own settings, other orders report and heal these.
_HEALED_ELSEWHERE = ("rejected", "off-switch")


def orders(situation: Situation) -> Iterator[Order]:
    installation = situation.require_installation()
    machine = adopted.machine_of(installation)
    finder = functools.cache(lambda project: _SharedSearch(machine, project))
    tables = {each.site.id: each for each in wirings(installation) if isinstance(each, HookTableWiring)}
    for record in installation.adopted:
        wiring = None if record.origin else tables.get(record.site)
        if wiring or record.origin:
            yield _Watch(record, installation, wiring, finder(adopted.project_of(record))).order()


class _SharedSearch:
    """A plugin can have twenty hooks, whose orders all come due at once."""

    def __init__(self, machine: Machine, project: Path | None) -> None:
        self._search = functools.partial(find_hooks, machine, project)
        self._lock, self._began, self._found = threading.Lock(), -1.0, Found()

    def __call__(self) -> Found:
        asked = time.monotonic()
        with self._lock:
            if self._began < asked:
                began = time.monotonic()
                self._found, self._began = self._search(), began
            return self._found


class _Look(NamedTuple):
    files: list[Path]
    faults: list[Fault]
    hook: Hook | None = None
    among: Sequence[Hook] = ()
    prover: Prover | None = None
    causes: Sequence[Fault] = ()  # what reading finds. Where there are cases, it only explains their failure.


class _Watch:
    def __init__(
        self,
        record: AdoptedHook,
        installation: Installation,
        wiring: HookTableWiring | None,
        find: Callable[[], Found],
    ) -> None:
        self._record, self._installation, self._wiring, self._find = record, installation, wiring, find
        self._machine, self._what = adopted.machine_of(installation), f"the script of {record.id}"
        self._look = _Look([], [])
        self._watched: list[Path] = []
        self._read_at: list[Signature] | None = None
        self._lacked_script: bool | None = None
        self._was_recorded = False

    def order(self) -> Order:
        cases = self._record.cases
        holds = f"It gets its {len(cases)} case{'s' * (len(cases) > 1)} right." if cases else "It can start."
        every = _DUE_SECONDS if cases else None
        made = order(self._record.id, self._check, every=every, remember=self._remember, holds=holds)
        return isolated(made, lambda: self._watched)

    def _check(self) -> Iterator[Finding]:
        try:
            within(PATIENCE_SECONDS, self._what, self._look_again)
        except Stalled:
            yield stalled(self._what)
            return
        id, prover = self._record.id, self._look.prover
        for fault in self._look.faults:
            yield Finding(fault.kind, f"{id} {fault.detail}", fault.fix, warning=not fault.dead)
        if prover and not prover.obstacles:
            prover.run_if_due()
            self._watched = [*self._look.files, *prover.watched()]
            if not prover.is_current:
                detail = (
                    f"{id} has changed. Its cases are run again once the agent has worked in its project."
                )
                yield Finding("unproven", detail, f"`warden adopt {id}` runs them now.", warning=True)
            elif prover.last.failures:
                fault = failing(self._record, prover.last.failures)
                yield Finding(fault.kind, f"guard broken: {id}. {fault.detail}", fault.fix)
            if prover.last.failures or not prover.is_current or not tells_apart(self._record):
                yield from (Finding("cases", f"{id} {e.detail}", e.fix) for e in self._look.causes)

    def _remember(self) -> None:
        within(LONG_PATIENCE_SECONDS, self._what, self._record_change)

    def _record_change(self) -> None:
        record, hook = self._record, self._look.hook
        now = adopted.updated(record, hook, self._machine) if hook and not self._was_recorded else None
        # In the site's own settings, the step "present" follows edits.
        if now and (
            record.origin or (now != record and now.id == record.id and now.handler == record.handler)
        ):
            paths = self._machine.paths
            for news in record_change(paths, record, now, map(adopted.entry_of, self._look.among)):
                # The new record replaces this order, and the outcome of a replaced order is dropped.
                Alerts(paths.alerts_dir).notice(now.id, news.cause, news.detail, news.remedy)
        self._was_recorded = True

    def _look_again(self) -> None:
        """Scripts are parsed again only after a change."""
        if (now := list(map(signature, self._watched))) == self._read_at:
            return
        look = self._read()
        if self._read_at is not None and (look.hook is None or look.hook.obstacles):
            time.sleep(_SETTLING_SECONDS)
            look = self._read()
        self._look, self._read_at, self._was_recorded = look, now, False
        self._watched = [*look.files, *(look.prover.watched() if look.prover else ())]
        if self._wiring:
            lacks = self._wiring.adopted_rule.lacks_script(self._record)
            if self._lacked_script not in (None, lacks):
                durable.write(scripts_marker(self._machine.paths), b"")
            self._lacked_script = lacks

    def _read(self) -> _Look:
        record, wiring, found = self._record, self._wiring, self._find()
        among = adopted.neighbours(record, found.hooks, wiring.users_hooks.path if wiring else None)
        hook, files = adopted.locate(record, self._installation, among), list(map(Path, record.scripts))
        if hook is None and wiring is None:
            return _Look([*found.looked_at, Path(record.file)], [self._loss()])
        if hook is None:  # a heal is on its way, unless the script is missing too
            assert wiring
            where = (wiring.harness.name, Scope.USER, wiring.users_hooks.path)
            check = HookCheck(
                Hook(record.id, *where, event=record.event, handler=record.handler), self._machine
            )
            faults = [self._loss()] if wiring.adopted_rule.lacks_script(record) else _starting(check)
            return _Look([wiring.users_hooks.path, *files, *check.files()], faults)
        check = HookCheck(hook, self._machine)
        prover = Prover(hook, self._machine, record.cases) if record.cases else None
        files += [hook.file, *hook.loaded_by, *check.files()]
        if prover is None:
            return _Look(files, _starting(check), hook, among)
        faults = [
            _said("does not guard:", each, dead=not (wiring and each.kind in _HEALED_ELSEWHERE))
            for each in prover.obstacles
        ]
        return _Look(files, faults, hook, among, prover, _starting(check))

    def _loss(self) -> Fault:
        record = self._record
        way_out = f"If it is meant to be gone, run `warden disown {record.id}`."
        if not record.origin:
            return Fault("missing", "is gone, and is not put back, since its script is missing too.", way_out)
        if record.project and not os.path.isdir(record.project):
            return Fault("gone", f"was in {record.project}, which is gone.", way_out, dead=False)
        # The order "hooks" raises the alarm for what reads as a guard. Cases show it to be one in any event.
        detail = f"is no longer loaded from {record.file}."
        return Fault("gone", detail, f"Put it back. {way_out}", dead=bool(record.cases))


def _starting(check: HookCheck) -> list[Fault]:
    return [_said("cannot run:", each, dead=True) for each in adopted.fatal_at_start(check)]


def _said(lead: str, fault: Fault, *, dead: bool) -> Fault:
    return Fault(fault.kind, f"{lead} {fault.detail}", fault.fix, dead)
