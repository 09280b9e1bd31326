"""Puts a past hook call to the gates and the rules. No program is run, and no work is kept."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from warden import harnesses
from warden.coordination.workstreams import workstream_at
from warden.gate.context import Context
from warden.gate.failures import broken
from warden.gate.gates import hand_back, verdicts
from warden.guards import live
from warden.guards.rules.matching import Scene
from warden.guards.rules.ruling import Ruling
from warden.guards.store import store_of
from warden.hook.answer import context_for
from warden.model.event import Event, Moment
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.state.pause import Pause
from warden.state.situation import Situation

_HOME = re.compile(r"/(?:Users|home)/[^/]+")


class Opinion(NamedTuple):
    by: str  # the gate's name, or `guard NAME`
    verdict: Verdict
    rule: str = ""


class Judge:
    """For the conversations of one home. What the gates store goes to `scratch`."""

    def __init__(self, situation: Situation, home: Path, scratch: Path) -> None:
        paths = situation.paths._replace(home=home)
        policy = situation.policy._replace(coordination_dir=str(scratch))
        self._situation = situation._replace(paths=paths, policy=policy, pause=Pause(), store=False)
        store = store_of(situation.paths)
        guards = {release: live.guard_of(store, release) for release in store.live_releases()}
        self._guards = {release: guard for release, guard in guards.items() if guard.rules}

    def context_in(self, folder: str, harness: str) -> Context:
        situation, paths = self._situation, self._situation.paths
        context = context_for(situation, workstream_at(folder, situation.policy, paths))
        if not situation.sites:  # as if warden were installed for this harness
            known = harnesses.KNOWN.by_name[harness]
            switches = [harnesses.off_switches(harness, paths, paths.home / known.home)]
            context = context._replace(
                agent_programs=frozenset(known.programs), get_off_switches=lambda: switches
            )
        return context._replace(rehearsal=True)

    def opinions(self, event: Event, context: Context, began_in: str) -> list[Opinion]:
        context = context._replace()  # a new one, since it remembers what it has read of a call
        found = [Opinion(*each) for each in verdicts(event, context).items()]
        if event.moment is Moment.BEFORE_TOOL:
            try:
                found += self._of_rules(event, context, began_in)
            except Exception as error:
                found.append(Opinion("warden", broken(event.moment, context.policy, error)))
        dialect = harnesses.dialect(event.harness)
        found = [
            each._replace(verdict=dialect.sayable(event, each.verdict))
            if each.verdict.decision is Decision.ASK
            else each
            for each in found
            if each.verdict != ABSTAIN
        ]
        if event.tool and any(each.verdict.decision is Decision.DENY for each in found):
            hand_back(event, context.coordination_dir)
        return found

    def _of_rules(self, event: Event, context: Context, began_in: str) -> Iterator[Opinion]:
        situation = self._situation
        due = live.in_project(
            situation, self._guards, lambda: Scene(situation, event, began_in, context).touched()
        )
        ruling = Ruling.of(situation, map(self._guards.__getitem__, due), event, began_in, context)
        for match in ruling.relaxed(situation.policy.rules).matches:
            verdict = ruling._replace(matches=[match]).verdict(situation.paths)
            yield Opinion(verdict.gate, verdict, match.rule.id)


def home_around(folder: str, own: Path) -> Path:
    """A transcript may come from another machine, where the agent kept its plans in another home."""
    other = None if Path(folder).is_relative_to(own) else _HOME.match(folder)
    return Path(other[0]) if other else own


def guards_with_programs(situation: Situation) -> list[str]:
    store = store_of(situation.paths)
    return [each.name for each in store.live_releases() if not live.guard_of(store, each).is_only_rules]
