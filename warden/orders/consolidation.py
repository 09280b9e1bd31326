"""Memory is consolidated every night, if that is switched on, or as soon after as the machine is awake."""

import dataclasses
import os
from collections.abc import Iterator
from datetime import datetime, timedelta

from standing_orders import Finding, Order, order
from standing_orders.deadlines import with_deadline
from warden.base.errors import WardenError
from warden.coordination import directory
from warden.coordination.memory.consolidation import consolidate, last_finished
from warden.coordination.memory.extraction import Proposer
from warden.orders.coordination import is_usable
from warden.state.situation import Situation

_HOUR = 3
_LOOK_SECONDS = 600


def orders(situation: Situation) -> Iterator[Order]:
    if not situation.policy.memory_nightly:
        return
    root = situation.coordination_dir
    tried: datetime | None = None  # a command that fails may cost money, so it gets one try a night

    def has_run_since(moment: datetime) -> bool:
        finished = last_finished(root)
        return bool(finished) and datetime.fromisoformat(finished) >= moment

    def check() -> Iterator[Finding]:
        if is_usable(root) and last_finished(root) and not has_run_since(_last_night() - timedelta(days=1)):
            detail = f"Memory was last consolidated on {last_finished(root)[:10]}."
            yield Finding("overdue", detail, "Run `warden memory consolidate`.", warning=True)

    def run_if_due() -> Iterator[Finding]:
        nonlocal tried
        night = _last_night()
        if situation.paused or tried == night or not is_usable(root) or has_run_since(night):
            return
        tried = night
        try:
            left_out = consolidate(root, proposer(situation)).left_out
        except directory.Busy:
            tried = None
        except WardenError as error:
            yield Finding("failed", f"The nightly consolidation stopped: {error}")
        else:
            if left_out:
                detail = f"The nightly consolidation left out {len(left_out)} of the proposed items."
                yield Finding("left-out", detail, "`warden memory list --left-out` says why.")

    nightly = order(
        "coordination.memory",
        check,
        every=_LOOK_SECONDS,
        slow=True,
        holds="The nightly consolidation is not overdue.",
    )
    # The consolidation itself has its command's time-out.
    yield dataclasses.replace(with_deadline(nightly, f"{root} (for its memory)"), remember=run_if_due)


def proposer(situation: Situation) -> Proposer | None:
    """Its environment is the same from a terminal as from the service, so that both come to one result."""
    policy, installation = situation.policy, situation.installation
    if not policy.memory_command:
        return None
    environment = {name: os.environ[name] for name in ("PATH", "LANG", "USER") if name in os.environ}
    environment |= situation.paths.environment() | (
        {"PATH": installation.search_path} if installation else {}
    )
    return Proposer(policy.memory_command, environment, policy.memory_command_seconds)


def _last_night() -> datetime:
    day = datetime.now() - timedelta(hours=_HOUR)
    return day.replace(hour=_HOUR, minute=0, second=0, microsecond=0).astimezone()
