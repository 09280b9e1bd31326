"""What a real call shows of the hooks around it, with nothing run."""

import contextlib
import threading
import time

from warden import harnesses
from warden.coordination.runs import RunLogs
from warden.model.event import Event, Moment
from warden.state import evidence
from warden.state.situation import Situation

_WRITTEN_OUT_SECONDS = 1.0


def gather(situation: Situation, event: Event, workstream: str, *, supervised: bool) -> None:
    """Call it before the event is logged. A supervisor sees the records change, and raises the alerts."""
    is_news = _note_overruling(situation, event, workstream) | _note_failures(situation, event)
    if supervised and event.moment is Moment.STOP and event.transcript:
        # The transcript is written late, and this may be the session's last call.
        later = threading.Timer(_WRITTEN_OUT_SECONDS, _note_failures, [situation, event])
        later.daemon = True
        later.start()
    if is_news and not supervised:
        from warden.inventory.alerting import alert_alone  # slow to import, and rarely needed

        alert_alone(situation, event.project)


def _note_failures(situation: Situation, event: Event) -> bool:
    with contextlib.suppress(OSError):
        latest = {each[:6]: each for each in harnesses.hook_failures(event)}
        return sum(evidence.record_failure(situation.paths, each) for each in latest.values()) > 0
    return False


def _note_overruling(situation: Situation, event: Event, workstream: str) -> bool:
    call = event.tool
    if not (event.moment is Moment.AFTER_TOOL and call and call.id):
        return False
    # A harness with no event for calls that ran and failed may report a blocked one as failed.
    if call.failed and (event.borrower or not harnesses.KNOWN.by_name[event.harness].failed_event):
        return False
    if not RunLogs(situation.coordination_dir).was_denied(event, workstream):
        return False
    overruled = evidence.Overruled(event.harness, call.name[:100], event.project, time.time())
    evidence.record_overruled(situation.paths, overruled)
    return True
