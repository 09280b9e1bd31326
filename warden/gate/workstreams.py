"""Which workstream an event belongs to: by its channel or its folder, never by what the model says."""

import contextlib
import os
from fnmatch import fnmatchcase
from pathlib import Path

from rollback.links import real_path
from warden.coordination.state import StateRecord
from warden.errors import WardenError
from warden.gate.event import Event
from warden.paths import Paths
from warden.policy import Policy

DEFAULT_WORKSTREAM = "default"


def bound_workstream(event: Event, policy: Policy, paths: Paths, coordination_dir: Path) -> str:
    """By the folder in which the conversation started: harnesses report the one that its shell is in now."""
    if not policy.workstreams:
        return DEFAULT_WORKSTREAM
    # The place is kept and not the name, so that a change to the config reaches a running conversation.
    record, place = StateRecord(coordination_dir, "started", event.conversation_key), _place(event, {})
    with contextlib.suppress(OSError, WardenError):  # then the present place has to do
        kept = record.read()
        if (place := _place(event, kept)) != kept:
            with record.changing() as fields:
                fields.update(place := _place(event, fields))
    # Where no event has given the agent's own folder, the call's has to do, and is not kept.
    folder = place["folder"] or event.folder
    return _workstream_on(place["channel"], policy) or workstream_at(folder, policy, paths)


def _place(event: Event, kept: dict[str, str]) -> dict[str, str]:
    channel = None if event.agent_id and kept.get("channel") else event.channel
    return {"folder": kept.get("folder") or event.project, "channel": channel or kept.get("channel", "")}


def _workstream_on(channel: str, policy: Policy) -> str | None:
    for name, workstream in policy.workstreams.items():
        if channel and any(fnmatchcase(channel.lower(), each.lower()) for each in workstream["channels"]):
            return name
    return None


def workstream_at(folder: str, policy: Policy, paths: Paths) -> str:
    """The workstream with the deepest path that holds this folder."""
    here = os.path.join(real_path(folder), "") if os.path.isabs(folder) else ""
    roots = [
        (os.path.join(real_path(paths.expand(path)), ""), name)
        for name, workstream in policy.workstreams.items()
        for path in workstream["paths"]
    ]
    holding = [(len(root), name) for root, name in roots if here.startswith(root)]
    return max(holding)[1] if holding else DEFAULT_WORKSTREAM
