"""Why alerts are not arriving.

Loading apprise would double the time that status takes, so the sender records the URLs that it accepts.
"""

import contextlib
import time
from pathlib import Path

from warden.alerts.channels import apprise_services
from warden.alerts.outbox import Outbox
from warden.alerts.targets import Target, targets_of
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, write_record
from warden.config.policy import Policy

OVERDUE_SECONDS = 300


def delivery_problems(paths: Paths, policy: Policy) -> list[str]:
    """This may load apprise, so it is not for the supervisor."""
    outbox = Outbox(paths.alerts_dir, targets_of(paths, policy))
    problems, unproven = [], unproven_urls(paths, policy)
    for target in outbox.targets:
        queue = outbox.queues[target.key]
        if target in unproven and not _is_accepted(target):
            problem = f"apprise does not accept it. Correct it in {paths.config_file}."
        elif queue.problem and target.is_desktop:
            problem = f"{queue.problem}. If there is none, set alerts.desktop = false in {paths.config_file}."
        elif queue.problem and target.is_chat:
            problem = (
                f"{queue.problem}. {len(queue.waiting)} waiting; warden keeps trying. "
                f"To stop that, set alerts.chat = false in {paths.config_file}."
            )
        elif queue.problem:
            problem = f"{queue.problem}. {len(queue.waiting)} waiting; warden keeps trying."
        elif time.time() - outbox.due_at(target) > OVERDUE_SECONDS:
            problem = "nothing has sent what is due. Restart the supervisor, or run `warden run`."
        else:
            continue
        problems.append(f"Alerts do not reach {target.label}: {problem}")
    return problems


def no_route(paths: Paths, policy: Policy) -> str:
    """What to tell the user if alerts have nowhere to go, or ""."""
    if targets_of(paths, policy):
        return ""
    in_a_chat = ", or send your agent a direct message if it runs in a chat" * policy.alert_chat
    return f"No alert is sent to anyone. Set alerts.urls in {paths.config_file}{in_a_chat}."


def unproven_urls(paths: Paths, policy: Policy) -> list[Target]:
    """Those that apprise is not known to accept."""
    accepted = []
    with contextlib.suppress(WardenError, OSError, KeyError):
        accepted = (read_record(_record(paths)) or {})["accepted"]
    urls = [each for each in targets_of(paths, policy) if not (each.is_desktop or each.is_chat)]
    return [each for each in urls if each.key not in accepted]


def record_accepted(paths: Paths, policy: Policy) -> None:
    unproven = unproven_urls(paths, policy)
    refused = [each for each in unproven if not _is_accepted(each)]
    if refused != unproven:
        with contextlib.suppress(OSError):  # status then asks apprise itself
            write_record(
                _record(paths),
                {"accepted": [each.key for each in targets_of(paths, policy) if each not in refused]},
            )


def _is_accepted(target: Target) -> bool:
    return bool(apprise_services(target.address))


def _record(paths: Paths) -> Path:
    return paths.state_dir / "alert-urls.json"
