"""The verdict when warden cannot judge."""

from collections.abc import Callable

from warden.config.policy import Policy
from warden.model.event import Moment
from warden.model.verdict import Decision, Verdict

WAY_OUT = "In a terminal, run `warden status`; `warden pause 1h` sets most gates aside."


def failure(moment: Moment, policy: Policy, reason: str) -> Verdict:
    """Closed before a tool call; open elsewhere, or the user is locked out or the agent loops."""
    if moment is Moment.BEFORE_TOOL and policy.on_failure == "deny":
        return Verdict(Decision.DENY, "warden", reason)
    return Verdict(observed=(reason,))


def broken(moment: Moment, policy: Policy, error: Exception) -> Verdict:
    return failure(moment, policy, f"warden is broken: {type(error).__name__}: {error}. {WAY_OUT}")


def contained(judge: Callable[[], Verdict], moment: Moment, policy: Policy) -> Verdict:
    """So that one gate's failure does not silence the others."""
    try:
        return judge()
    except Exception as error:
        return broken(moment, policy, error)
