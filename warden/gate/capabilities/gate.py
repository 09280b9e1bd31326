"""The capability gate: an agent's and a workstream's limits, and then the cap on sub-agents."""

import contextlib

from warden.gate.capabilities import calls, dispatch, limits, routing
from warden.gate.context import Context
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Decision, Verdict
from warden.state import seen

NAME = "capabilities"
STORES = (dispatch.DISPATCHES, calls.CALLS, routing.ROUTES)


def judge(event: Event, context: Context) -> Verdict:
    if not (context.policy.agents or context.policy.workstreams):
        return ABSTAIN
    if event.agent_name and context.policy.agents and not context.rehearsal:
        with contextlib.suppress(OSError):  # for the warning about a name that never appears
            seen.record_agent(context.paths, event.agent_name)
    told = routing.follow(event, context)
    groups = [[each] for each in limits.limits_on(event, context)]
    groups += [limits.of_workstreams(context, *names) for names in routing.added(event, context)]
    everyone = [each for group in groups for each in group]
    reason = (
        calls.follow(event, context, everyone)
        or limits.refusal(event, context, groups)
        or dispatch.follow(event, context, everyone)
    )
    return Verdict(Decision.DENY, NAME, reason) if reason else Verdict(context=told)
