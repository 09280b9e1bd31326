"""Puts one event to the live guards, side by side."""

import json
import os
from collections.abc import Sequence

from rollback.store import Release
from warden.alerts.raising import raise_alert
from warden.alerts.store import Kind
from warden.base.administrator import for_administrator
from warden.gate.context import Context
from warden.gate.effects import shell_effect
from warden.guards import live, stops
from warden.guards.manifest import Guard
from warden.guards.payloads import Call
from warden.guards.rules.matching import Scene
from warden.guards.rules.ruling import Ruling
from warden.guards.runner import Opinion, consult, side_by_side
from warden.guards.store import store_of
from warden.model.event import Event, Moment
from warden.model.verdict import Decision, Verdict, combine
from warden.state.doubts import raise_doubt
from warden.state.situation import Situation


def judge(
    situation: Situation,
    releases: Sequence[Release],
    lost: Sequence[str],
    event: Event,
    original: bytes,
    deadline: float,
    is_denied: bool = False,
    context: Context | None = None,
) -> Verdict:
    """`is_denied`: a gate has refused the call, so there is nothing to keep."""
    store, call = store_of(situation.policy_paths), Call(event, original, _run_by_trials(event, context))
    releases = [each for each in releases if not live.is_judged_above(situation, each)]
    releases = live.in_project(
        situation, releases, lambda: Scene(situation, event, call.project, context).touched()
    )
    guards = {release: live.guard_for_calls(situation, release) for release in releases}
    due = [each for each, guard in guards.items() if not guard.is_only_rules and call.payloads_for(guard)]
    opinions = side_by_side(lambda each: _opinion(situation, each, call, deadline), due, len(due))
    verdicts = [opinion.verdict for opinion in opinions]
    # Rules come from a guard.toml whose checksum is right, so they hold while a damaged release is healed.
    ruling = Ruling.of(situation, guards.values(), event, call.project, context)
    ruling = ruling.relaxed(situation.policy.rules)
    verdicts.append(ruling.verdict(situation.policy_paths))
    worded = for_administrator if situation.policy_paths.is_managed else str
    for release, opinion in zip(due, opinions, strict=True):
        if opinion.lacks_program:
            raise_doubt(situation.paths, release.name)
        if opinion.trouble:
            # It stands until the cases next pass. The guard's own words may quote secrets, and stay out.
            message = f"guard broken: {release.name} {opinion.trouble}."
            remedy = worded(way_out(release.name))
            raise_alert(situation, Kind.UNWIRED, f"guard.{release.name}.cases", "broken", message, remedy)
            verdicts.append(_failure(guards[release], event, opinion, remedy))
    for name in lost:
        message, remedy = map(worded, deleted(name))
        raise_alert(situation, Kind.UNWIRED, f"guard.{name}.files", "deleted", message, remedy)
        if call.payloads_for(guard := live.remembered(store, name)):
            verdicts.append(_failure(guard, event, Opinion(trouble="was deleted"), remedy))
    if not (is_denied or combine(verdicts).decision is Decision.DENY):
        verdicts.append(ruling.keep(situation))
    return stops.bounded(combine(verdicts), event, situation.paths)


def opinion_as_json(
    situation: Situation, release: Release, event: Event, original: bytes, deadline: float
) -> str:
    """What one guard makes of the event, for `cases` to read."""
    guard, call = live.guard_of(store_of(situation.policy_paths), release), Call(event, original)
    opinion = Opinion() if guard.is_only_rules else _opinion(situation, release, call, deadline)
    opinion = with_rules(opinion, situation, guard, call)
    fields = {"outcomes": opinion.outcomes, "trouble": opinion.trouble, "said": opinion.said}
    return json.dumps({"release": release.id, **fields})


def with_rules(opinion: Opinion, situation: Situation, guard: Guard, call: Call) -> Opinion:
    """For a case: the program's opinion and the rules' together. No rule is relaxed, and nothing is kept."""
    ruling = Ruling.of(situation, [guard], call.event, call.project)
    thens = tuple(match.rule.then for match in ruling.matches)
    names = ", ".join(dict.fromkeys(match.rule.id for match in ruling.matches))
    verdict = combine([opinion.verdict, ruling.verdict(situation.policy_paths)])
    return opinion._replace(
        verdict=verdict, thens=thens, said=opinion.said or (names and f"{names} matched.")
    )


def way_out(name: str) -> str:
    return (
        "In a terminal, run `warden heal`. If that does not help, `warden rollback` undoes the last publish, "
        f"and `warden guard remove {name}` takes the guard out."
    )


def deleted(name: str) -> tuple[str, str]:
    """A message and a remedy."""
    return (
        f"The guard {name} was deleted, or the links to it were, and no longer runs.",
        f"Publish it again, or run `warden guard remove {name}` if it is meant to be gone.",
    )


def _run_by_trials(event: Event, context: Context | None) -> list[tuple[str, str]]:
    """A guard's program could not tell that `--restart` takes a command, nor see what a rollback reruns."""
    if not (context and event.moment is Moment.BEFORE_TOOL and event.tool and event.tool.command):
        return []
    trials = (step.trial for step in shell_effect(event.tool.command, event.folder, context).steps)
    return [(text, os.path.normpath(each.folder)) for each in trials if each for text in each.commands]


def _opinion(situation: Situation, release: Release, call: Call, deadline: float) -> Opinion:
    store = store_of(situation.policy_paths)
    guard = live.guard_for_calls(situation, release)
    if problems := live.damage(store, release):
        return Opinion(trouble=f"is not as it was published ({problems[0].rstrip('.')})")
    if not guard.command:
        return Opinion(trouble="has no guard.toml that this warden can read")
    return consult(situation, guard, release.folder, call, deadline)


def _failure(guard: Guard, event: Event, opinion: Opinion, remedy: str) -> Verdict:
    said = f" It said: {opinion.said}" if opinion.said else ""
    broken = f"warden: guard broken: {guard.name} {opinion.trouble}"
    if guard.fails_closed(event.moment):
        reason = f"{broken}, so this was held back unjudged. {remedy}{said}"
        return Verdict(Decision.DENY, f"guard {guard.name}", reason)
    notice = f"{broken}, so this went ahead unjudged."
    return Verdict(notice=notice, observed=(f"{notice}{said}",))
