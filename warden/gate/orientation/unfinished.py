"""The run whose work a new conversation may have been opened to go on with."""

import contextlib
import time

from warden.base.errors import WardenError
from warden.coordination.entries import main_run, run_id, timestamp
from warden.coordination.recall import Recalled, Unavailable, recall
from warden.coordination.runs import RunLogs
from warden.coordination.workstreams import DEFAULT_WORKSTREAM
from warden.gate.context import Context
from warden.gate.contract import store
from warden.gate.exchange import last_exchange
from warden.gate.orientation import wording
from warden.model.event import Event

_RECENT_SECONDS = 7 * 86400
_MOST_RUNS = 5


def pointer(event: Event, context: Context) -> str:
    """A sentence that names the newest such run, and holds none of its words. Empty if there is none."""
    logs = RunLogs(context.coordination_dir)
    with contextlib.suppress(OSError, WardenError):
        looked = 0
        for run in logs.all(time.time() - _RECENT_SECONDS):
            if run.workstream != context.workstream or run.id != main_run(run.id):
                continue
            # Unrelated projects share the default workstream.
            if run.workstream == DEFAULT_WORKSTREAM and logs.origin(run.id).get("root") != event.project:
                continue
            with contextlib.suppress(Unavailable):
                if why := _why_unfinished(recall(logs, run.id, lock=False), event, context):
                    return wording.pointer(run.id, timestamp(run.changed), why)
            if (looked := looked + 1) == _MOST_RUNS:
                break
    return ""


def _why_unfinished(known: Recalled, event: Event, context: Context) -> str:
    root, state, handoff = context.coordination_dir, known.state, known.handoff
    if state and not (handoff and handoff["at"] > state["at"]):
        return "it noted a state and no hand-off after that"
    if handoff and (handoff.get("next") or handoff.get("questions")):
        return "its hand-off has next steps or open questions"
    if known.run == run_id(event):  # a chat that was cleared keeps its run, but only its notes
        return ""
    contract = store.contract_of(root, known.conversation) if context.policy.contract == "enforce" else None
    if contract and contract.status == "open":
        return "its contract is open"
    return "its last request has no reply" if last_exchange(root, known.conversation).answered_in else ""
