"""`warden adopt` and `warden disown`."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from standing_orders import ParseError, reconcile
from warden.base.errors import WardenError
from warden.base.locks import wiring_lock
from warden.harnesses.adopted_hooks import record_change
from warden.harnesses.installed import wirings
from warden.inventory import adopted
from warden.inventory.finding import find_here, find_hooks
from warden.inventory.model import Hook, Scope
from warden.orders import present
from warden.state import adoption_notes
from warden.state.installation import AdoptedHook, Installation
from warden.state.situation import Situation
from warden.supervisor.protocol import ask_status


class Candidate(NamedTuple):
    record: AdoptedHook
    hook: Hook | None  # None if it is not to be found just now
    among: Sequence[Hook] = ()  # the hooks of its file or its plugin


def candidates(situation: Situation) -> list[AdoptedHook]:
    """Those that `--all` takes: the user's own, and those of the plugins that the user has turned on."""
    installation = situation.require_installation()
    taken = {hook.id for hook in installation.adopted}
    offered = [
        each.record
        for each in _in_sight(installation, find_hooks(adopted.machine_of(installation)).hooks)
        if not each.record.origin or (each.hook and _is_turned_on_for_all(each.hook))
    ]
    wired = {site.id for site in installation.sites}
    return [hook for hook in offered if hook.id not in taken and hook.site in wired]


def _is_turned_on_for_all(hook: Hook) -> bool:
    """Copilot CLI keeps a user's hooks in files of their own."""
    return not hook.obstacles and (bool(hook.plugin) or (hook.harness, hook.scope) == ("copilot", Scope.USER))


def named(situation: Situation, names: Sequence[str], folders: Sequence[Path]) -> dict[str, list[Candidate]]:
    """The hooks that each name stands for: an id that `doctor` shows in that folder, or a plugin's name."""
    installation = situation.require_installation()
    machine = adopted.machine_of(installation)
    projects = {adopted.project_of(each) for each in installation.adopted if any(map(each.is_called, names))}
    # A hook of the home is proven as it runs in any project, and so without this one's settings.
    found = [hook for project in {None, *projects} for hook in find_hooks(machine, project).hooks]
    for folder in (folder for folder in folders if os.path.isdir(folder)):
        found += [hook for hook in find_here(machine, folder).hooks if hook.project]
    known = {
        each.record.id: each for each in _in_sight(installation, list({h.id: h for h in found}.values()))
    }
    for record in installation.adopted:
        near = [each for each in known.values() if each.record.place == record.place and each.among]
        among = list(near[0].among) if near else []
        hook = adopted.locate(record, installation, among)
        known.pop(hook.id if hook else "", None)
        known[record.id] = Candidate(adopted.updated(record, hook, machine) if hook else record, hook, among)
    return {name: [each for each in known.values() if each.record.is_called(name)] for name in names}


def adopt_hooks(situation: Situation, hooks: Sequence[AdoptedHook], among: Sequence[Hook] = ()) -> Situation:
    """`among` has the hooks that stand beside those of projects and plugins."""
    for hook in (hook for hook in hooks if hook.origin):
        beside = map(adopted.entry_of, adopted.neighbours(hook, among, None))
        list(record_change(situation.paths, hook, hook, beside))
    former = dict.fromkeys(id for hook in hooks for id in hook.former_ids)
    situation = _change(situation, former | {hook.id: hook for hook in hooks})
    for order in present.orders(situation):
        reconcile(order, heal=False)  # records the last good version
    return situation


def disown_hooks(situation: Situation, ids: Collection[str]) -> None:
    _change(situation, dict.fromkeys(ids))
    for id in ids:
        adoption_notes.forget(situation.paths, id)


def _in_sight(installation: Installation, hooks: Sequence[Hook]) -> list[Candidate]:
    try:
        own = {hook.id for wiring in wirings(installation) for hook in wiring.adoptable()}
    except ParseError as error:
        raise WardenError(f"A settings file does not parse ({error}). Run `warden heal` first.") from error
    found = []
    for hook in (hook for hook in hooks if hook.event and not hook.is_wardens):
        record = adopted.record_of(hook, installation, in_own_settings=hook.id in own)
        found.append(Candidate(record, hook, adopted.neighbours(record, hooks, hook.file)))
    return found


def _change(situation: Situation, changes: Mapping[str, AdoptedHook | None]) -> Situation:
    """Reads the record again: another command may have changed it while this one was asking."""
    with wiring_lock(situation.paths):
        situation = situation._replace(installation=Installation.load(situation.paths))
        installation = situation.require_installation().with_adopted(changes)
        installation.save(situation.paths)
    ask_status(situation.paths, 0.5)
    return situation._replace(installation=installation)
