"""The capability gate. With no agent and no workstream in the config, it loads nothing more than this."""

from pathlib import Path

from warden.gate.context import Context
from warden.model.event import Event
from warden.model.verdict import ABSTAIN, Decision, Verdict

NAME = "capabilities"


def judge(event: Event, context: Context) -> Verdict:
    policy = context.policy
    if policy.capabilities == "off" or not (policy.agents or policy.workstreams):
        return ABSTAIN
    from warden.gate.capabilities import dispatch, limits

    reason = limits.refusal(event, context) or dispatch.follow(event, context)
    verdict = Verdict(Decision.DENY, NAME, reason) if reason else ABSTAIN
    return verdict if policy.capabilities == "enforce" else verdict.as_observed()


def hand_back(event: Event, coordination_dir: Path) -> None:
    """Call it when a tool call is denied after all, so that a dispatch that never ran does not count."""
    from warden.gate.capabilities import dispatch

    dispatch.hand_back(event, coordination_dir)
