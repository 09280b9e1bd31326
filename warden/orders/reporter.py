"""Turns the outcome of a pass into alerts."""

import errno
from collections.abc import Iterable

from rollback.errors import listing
from standing_orders import Finding, Order, Outcome
from standing_orders.rules import FROM_GIT
from warden.alerts.store import EPISODE_GAP_SECONDS, Alerts, Kind
from warden.base.administrator import for_administrator
from warden.harnesses.versions import UNTESTED
from warden.inventory import alerting, troubles
from warden.orders import file_alerts, sealed
from warden.orders.declared import settings_files
from warden.orders.launcher import CONFIG_CHANGED
from warden.state import reserve
from warden.state.own_files import OUTDATED
from warden.state.situation import Situation

_MOST_NAMES = 12
_NO_INCIDENTS = (CONFIG_CHANGED, OUTDATED)
_WHILE_PAUSED = "Healing is paused. `warden resume` ends the pause."


class Reporter:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._alerts = Alerts(situation.paths.alerts_dir)
        self._files = settings_files(situation)
        self._worded = for_administrator if situation.paths.is_managed else str

    def report(self, outcome: Outcome) -> bool:
        """True if an alert may have been stored."""
        try:
            return self._store(outcome)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
        reserve.spend(self._situation.paths)
        return self._store(outcome)

    def _store(self, outcome: Outcome) -> bool:
        order = outcome.order
        if order.id == troubles.ORDER:
            return not self._situation.stood_down and alerting.keep_in_step(self._alerts, outcome.findings)
        # A doubt is only a note in status. But a harness that does reject the file gives no sign of it.
        standing = [each for each in outcome.findings if not each.warning or each.cause.startswith(UNTESTED)]
        if outcome.wait and order.id in self._files:
            standing = [file_alerts.while_waiting(self._files[order.id], standing)]
        healed = [each for each in outcome.healed if each.cause not in _NO_INCIDENTS and each not in standing]
        if healed:
            gap = file_alerts.BETWEEN_SAVES_SECONDS if self._took_a_save(outcome) else EPISODE_GAP_SECONDS
            self._alerts.healed(order.id, _cause(healed), *self.describe_heal(outcome), gap=gap)
        for news in outcome.news:
            self._alerts.notice(order.id, news.cause, news.detail, news.remedy)
        if self._situation.stood_down:
            return bool(healed or outcome.news)  # the user is at work, and has asked for quiet
        causes = {
            finding.cause: [each for each in standing if each.cause in (finding.cause, FROM_GIT)]
            for finding in standing
            if finding.cause != FROM_GIT  # it only says where the others came from
        }
        otherwise = _WHILE_PAUSED if order.heal and self._situation.paused else "Run `warden status`."
        opened = False
        for cause, findings in causes.items():
            message = _join([*(finding.detail for finding in findings), outcome.error])
            remedy = self._worded(_join(finding.remedy for finding in findings) or otherwise)
            opened |= self._alerts.opened(_kind(order, cause, findings), order.id, cause, message, remedy)
        self._alerts.resolve(order.id, keep=causes)
        return bool(healed or outcome.news or opened)

    def describe_heal(self, outcome: Outcome) -> tuple[str, str]:
        """A message and a remedy."""
        details = [finding.detail for finding in outcome.healed]
        remedies = [finding.remedy for finding in outcome.healed]
        file = self._files.get(outcome.order.id)
        if self._took_a_save(outcome):
            details.append("Your save was replaced by the last good version.")
            remedies.append("`warden restore` gives your text back.")
        elif file and any(finding.cause == "broken" for finding in outcome.healed):
            details.append(
                f"Healed with the last good version. The broken one is in {file.history.replaced}."
            )
        else:
            details.append("Healed.")
        if file and (lost := file.lost()):
            details.append(f"Also lost: {listing(lost, _MOST_NAMES)}.")
            remedies.insert(0, "`warden restore` gives that back.")
        return _join(details), self._worded(_join([*remedies, *file_alerts.advice(outcome.healed)]))

    def _took_a_save(self, outcome: Outcome) -> bool:
        file = self._files.get(outcome.order.id)
        broken = any(finding.cause == "broken" for finding in outcome.healed)
        return bool(broken and file and file.broken_save.text())


def _kind(order: Order, cause: str, findings: list[Finding]) -> Kind:
    if cause.startswith(UNTESTED):
        return Kind.NOTICE
    if isinstance(findings[0], sealed.Change):
        return Kind.CHANGED
    return Kind.CANNOT_HEAL if order.heal and order.auto_heal else Kind.UNWIRED


def _cause(findings: list[Finding]) -> str:
    return "+".join(sorted({finding.cause for finding in findings}))


def _join(sentences: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, sentences)))
