"""The capability gate: an agent's and a workstream's limits, and then the cap on sub-agents."""

from warden.gate.capabilities import dispatch, limits
from warden.gate.context import Context
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Decision, Verdict

NAME = "capabilities"


def judge(event: Event, context: Context) -> Verdict:
    if not (context.policy.agents or context.policy.workstreams):
        return ABSTAIN
    reason = limits.refusal(event, context) or dispatch.follow(event, context)
    return Verdict(Decision.DENY, NAME, reason) if reason else ABSTAIN
