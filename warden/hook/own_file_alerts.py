"""With no supervisor to keep the orders, a hook call raises the alerts about warden's own files."""

import os

from warden.alerts.raising import raise_alert
from warden.alerts.store import Alerts, Kind
from warden.base.records import keep_spare, spare_of
from warden.config import validated
from warden.model.event import Moment
from warden.state import own_records
from warden.state.own_records import Trouble
from warden.state.situation import Situation


def report_own_files(situation: Situation, moment: Moment) -> None:
    paths, troubles = situation.paths, {}
    if situation.installation is None:
        detail = f"{paths.installation_file} is lost, so only the agents' usual folders are protected."
        remedy = "Move it away if it is there, then run `warden install` and `warden adopt`."
        troubles["state"] = [Trouble("record", detail, remedy)]
    elif not situation.sites:
        return
    elif not os.path.lexists(spare_of(paths.installation_file)):  # 0.1.0 kept none
        keep_spare(paths.installation_file)
    # The whole check loads the ledger, which most tool calls do not need.
    is_due = moment in (Moment.SESSION_START, Moment.PROMPT) or situation.policy_problem
    if is_due or validated.was_removed(paths.config_file, paths.policy_file):
        troubles["config"] = list(own_records.config_troubles(situation))
    for order, found in troubles.items():
        for trouble in found:
            raise_alert(situation, Kind.UNWIRED, order, *trouble)
        Alerts(paths.alerts_dir).resolve(order, keep=[trouble.cause for trouble in found])
