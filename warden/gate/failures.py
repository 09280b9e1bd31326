"""The verdict when warden cannot judge."""

from collections.abc import Callable

from warden.base.administrator import for_administrator
from warden.config.policy import Policy
from warden.model.event import Moment
from warden.model.verdict import Decision, Verdict
from warden.state.managed import Account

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


def with_managed_way_out(verdict: Verdict, account: Account) -> Verdict:
    """No pause or config of the account's sets the managed policy aside."""
    managed, reason = account.policy_paths, verdict.reason
    way_out = (
        f"If {account.paths.state_dir} is damaged or full, the user can move it away in a terminal. "
        + for_administrator("If not, an administrator has to run `warden status`.")
    )
    reason = reason.replace(WAY_OUT, way_out)
    if verdict.gate == "capabilities":
        reason += f" What {managed.config_file} sets, only an administrator can change."
    return verdict._replace(reason=reason)
