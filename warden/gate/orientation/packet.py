"""The packet, as data: what `warden orient --json` prints."""

import contextlib
import itertools
from pathlib import Path
from typing import Any

from warden.base.errors import WardenError
from warden.config.policy import Policy
from warden.coordination.directory import escape
from warden.coordination.entries import brief, main_run, run_id, timestamp
from warden.coordination.memory.items import Kind
from warden.coordination.memory.standing import standings
from warden.coordination.recall import Recalled, Unavailable, last_good_entries, recall
from warden.coordination.runs import RunLogs
from warden.gate.authority.state import present_authority
from warden.gate.context import Context
from warden.gate.contract import halts, store
from warden.gate.exchange import Exchange, last_exchange
from warden.model.event import Event, Moment, Speaker

Packet = dict[str, Any]


def for_run(root: Path, policy: Policy, run: str, transcript: str | None = None) -> Packet:
    logs = RunLogs(root)
    try:
        return _packet(logs, policy, recall(logs, run))
    except Unavailable as trouble:
        return unavailable(trouble, run) | {
            "last_good_entries": [brief(entry) for entry in last_good_entries(logs, run)],
            "transcript": transcript or logs.origin(run).get("transcript") or None,
        }


def for_event(event: Event, context: Context) -> Packet:
    logs, run = RunLogs(context.coordination_dir), run_id(event)
    if event.moment is Moment.SUBAGENT_START:
        # Its log begins with this event, so to have none is no loss.
        with contextlib.suppress(Unavailable, WardenError, OSError):
            if not (logs.find(run) or logs.origin(run)):
                workstream = logs.workstream_for(run, context.workstream)
                new = Recalled(run, workstream, event.folder, event.conversation_key)
                return _packet(logs, context.policy, new)
    found = for_run(logs.root, context.policy, run, event.transcript)
    # Memory comes from other conversations too, which a guest has no part in.
    return found | {"memory": []} if event.speaker is Speaker.GUEST else found


def unavailable(trouble: Unavailable, run: str | None) -> Packet:
    return {
        "available": False,
        "run": run,
        "error": "context unavailable",
        "cause": trouble.cause,
        "detail": str(trouble),
    }


def _packet(logs: RunLogs, policy: Policy, known: Recalled) -> Packet:
    if escape(known.conversation) != main_run(known.run):
        raise Unavailable("damaged", "The log does not say which conversation this run is part of.")
    try:
        bindings = _bindings(logs.root, policy, known.conversation)
        others = _other_workstreams(logs, known.workstream)
        remembered = _remembered(logs.root, policy, known)
    except (WardenError, OSError) as error:
        raise Unavailable("unreadable", str(error)) from error
    has_exchange = policy.logs_text and known.run == main_run(known.run)
    last = last_exchange(logs.root, known.conversation) if has_exchange else Exchange()
    return {
        "available": True,
        "run": known.run,
        "workstream": known.workstream,
        "root": known.root,
        **bindings,
        "state": brief(known.state),
        "handoff": brief(known.handoff),
        "request": last.request or None,
        "reply": last.reply or None,
        "answered": bool(last.reply and not last.answered_in),
        **remembered,
        "other_workstreams": others,
        **({} if policy.logs_text else {"text_kept": False}),
    }


def _bindings(root: Path, policy: Policy, conversation: str) -> Packet:
    """A gate that only observes binds nobody, and must not show in the conversation."""
    contract = halt = authority = None
    if policy.contract == "enforce":
        halt = halts.reason_for(root, conversation)
        if found := store.contract_of(root, conversation):
            contract = {"id": found.id, "status": found.status, "pinned": found.summary}
    if policy.authority == "enforce":
        authority = present_authority(root, conversation, policy.ban_seconds).authority
        if authority == "inform" and policy.inform == "log":  # it limits nothing, so the agent is not told
            authority = "execute"
    return {"contract": contract, "halt": halt, "authority": authority}


def _remembered(root: Path, policy: Policy, known: Recalled) -> Packet:
    """Once a decision is filed as memory, that item says whether it still stands."""
    items = standings(root, policy.memory_stale_seconds, known.workstream)
    filed = {receipt.entry for each in items for receipt in each.item.receipts}
    verified = [each for each in items if each.status == "verified"]
    verified.sort(key=lambda each: (each.item.kind == Kind.OPEN_LOOP, each.item.created), reverse=True)
    return {
        "decisions": [brief(entry) for entry in known.decisions if entry["id"] not in filed],
        "memory": [
            {"id": e.item.id, "kind": e.item.kind, "claim": e.item.claim, "quote": e.support[0][0].quote}
            for e in verified
        ],
    }


def _other_workstreams(logs: RunLogs, own: str) -> list[Packet]:
    """From the logs' names and times alone: none of them is opened."""
    runs = sorted(logs.active(), key=lambda run: run.workstream)
    groups = {name: list(group) for name, group in itertools.groupby(runs, lambda run: run.workstream)}
    return [
        {"workstream": name, "active_runs": len(group), "last_active": timestamp(group[0].changed)}
        for name, group in groups.items()
        if name != own
    ]
