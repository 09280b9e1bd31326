"""Alerts about hooks. All that is found at one time shares one, so that a first look floods nobody."""

from collections.abc import Iterable
from pathlib import Path

from standing_orders import Finding
from warden.alerts.delivery import send_detached
from warden.alerts.store import Alerts, Kind
from warden.base.records import short_hash
from warden.inventory.survey import Survey
from warden.inventory.troubles import ORDER, Trouble
from warden.state.situation import Situation

_MOST_TOLD = 3
_MOST_SHARING = 400  # an alert's cause lists them, and its length is limited


def keep_in_step(alerts: Alerts, findings: Iterable[Finding]) -> bool:
    """True if an alert was raised. One stays open while any of its findings stands."""
    untold = {short_hash(key, 8): each for each in findings for key in _keys(each)}
    causes = []
    for alert in alerts.open_of(ORDER):
        if left := {key: untold.pop(key) for key in alert.cause.split("+") if key in untold}:
            causes.append("+".join(left))
            alerts.narrow(alert, causes[-1], *_wording(left))
    alerts.resolve(ORDER, keep=causes)
    cause = "+".join(list(untold)[:_MOST_SHARING])
    return bool(untold) and alerts.opened(Kind.UNWIRED, ORDER, cause, *_wording(untold))


def alert_alone(situation: Situation, folder: str) -> None:
    """For a hook call that no supervisor answered."""
    if situation.sites and not situation.stood_down:
        found = Survey(situation, [Path(folder)] if Path(folder).is_absolute() else []).standing()
        if keep_in_step(Alerts(situation.paths.alerts_dir), found):
            send_detached(situation.paths, situation.policy)


def _keys(finding: Finding) -> list[str]:
    """Each further loss from a file is news. A dead guard's further faults are not."""
    if not isinstance(finding, Trouble):  # the check itself failed
        return [finding.cause]
    keys = [f"{finding.cause} {each.protection.id}" for each in finding.losses] or [finding.cause]
    return keys[:_MOST_SHARING] if finding.alerts else []


def _wording(by_key: dict[str, Finding]) -> tuple[str, str]:
    findings = list({each.cause: each for each in by_key.values()}.values())
    if len(findings) == 1:
        return findings[0].detail, findings[0].remedy
    details = [each.detail for each in findings[:_MOST_TOLD]]
    more = [f"And {len(findings) - _MOST_TOLD} more."] * (len(findings) > _MOST_TOLD)
    remedy = "`warden status` has the fix for each, and the id for `warden dismiss`."
    return " ".join([f"{len(findings)} findings about your guards.", *details, *more]), remedy
