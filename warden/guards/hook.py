"""Where guards join a hook call. With none published, nothing more is imported."""

import os

from warden.gate.context import Context
from warden.guards.store import store_of
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.state.situation import Situation

_PROOF_PREFIX = "warden-proof-"


def judge(
    situation: Situation,
    event: Event,
    payload: bytes,
    deadline: float,
    is_denied: bool = False,
    context: Context | None = None,
) -> Verdict:
    if situation.stood_down:  # before the store is read: a pause is the way out when it cannot be
        return ABSTAIN
    store = store_of(situation.policy_paths)
    releases = [each for each in store.live_releases() if not situation.guard_is_off(each.name)]
    lost = [name for name in store.lost_releases() if not situation.guard_is_off(name)]
    if not (releases or lost):
        return ABSTAIN
    from warden.guards import judging

    return judging.judge(situation, releases, lost, event, payload, deadline, is_denied, context)


def proof_conversation(name: str) -> str:
    """New each time, as a guard may keep state by session."""
    return f"{_PROOF_PREFIX}{name}-{os.urandom(6).hex()}"


def is_proof(event: Event) -> bool:
    """True for a call that puts a case to one guard. It meets no gate, and leaves no trace."""
    return event.conversation.startswith(_PROOF_PREFIX)


def prove(situation: Situation, event: Event, payload: bytes, deadline: float) -> Verdict:
    """Always a denial, with the guard's opinion for its reason: an agent gains nothing by posing as this."""
    from warden.guards import judging

    name = event.conversation.removeprefix(_PROOF_PREFIX).rpartition("-")[0]
    for release in store_of(situation.policy_paths).live_releases():
        if release.name == name:
            opinion = judging.opinion_as_json(situation, release, event, payload, deadline)
            return Verdict(Decision.DENY, "warden", opinion)
    return Verdict(Decision.DENY, "warden", f"There is no guard {name} to prove.")
