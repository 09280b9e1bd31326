"""Which workstream an event belongs to: by its channel or its folder, never by what the model says."""

import contextlib
import glob
import os
from fnmatch import fnmatchcase
from pathlib import Path

from rollback.links import real_path
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.config.policy import Policy
from warden.coordination.entries import main_run, run_id
from warden.coordination.runs import RunLogs
from warden.coordination.state import StateRecord
from warden.model.event import Event

DEFAULT_WORKSTREAM = "default"


def bound_workstream(event: Event, policy: Policy, paths: Paths, coordination_dir: Path) -> str:
    """By the folder in which the conversation started: harnesses report the one that its shell is in now."""
    if not policy.workstreams:
        return DEFAULT_WORKSTREAM
    # The place is kept and not the name, so that a change to the config reaches a running conversation.
    record, kept = StateRecord(coordination_dir, "started", event.conversation_key), {}
    with contextlib.suppress(OSError, WardenError):
        kept = record.read()
    # If that record is lost or damaged, the run's origin has the folder too.
    start = kept or {"folder": RunLogs(coordination_dir).origin(main_run(run_id(event))).get("root", "")}
    if (place := _place(event, start)) != kept:
        with contextlib.suppress(OSError, WardenError), record.changing() as fields:
            fields.update(place := _place(event, fields or start))
    # Where no event has given the agent's own folder, the call's has to do, and is not kept.
    folder = place["folder"] or event.folder
    return _workstream_on(place["channel"], policy) or workstream_at(folder, policy, paths)


def _place(event: Event, kept: dict[str, str]) -> dict[str, str]:
    channel = None if event.agent_id and kept.get("channel") else event.channel
    return {"folder": kept.get("folder") or event.project, "channel": channel or kept.get("channel", "")}


def channel_of(event: Event, coordination_dir: Path) -> str:
    """A sub-agent's events may not name it."""
    with contextlib.suppress(OSError, WardenError):
        kept = StateRecord(coordination_dir, "started", event.conversation_key).read()
        return _place(event, kept)["channel"]
    return event.channel or ""


def workstreams_on(channel: str, policy: Policy) -> list[str]:
    return [
        name
        for name, workstream in policy.workstreams.items()
        if channel and any(_is_channel(channel, each) for each in workstream["channels"])
    ]


def sharing(channel: str, policy: Policy) -> list[str]:
    """The workstreams of a channel that has several, all with cues. It then belongs to none of them."""
    names = workstreams_on(channel, policy)
    return names if len(names) > 1 and all(policy.workstreams[name].get("cues") for name in names) else []


def _workstream_on(channel: str, policy: Policy) -> str | None:
    if sharing(channel, policy):
        return DEFAULT_WORKSTREAM
    names = workstreams_on(channel, policy)
    return min(names, key=lambda name: bool(policy.workstreams[name].get("cues")), default=None)


def _is_channel(channel: str, pattern: str) -> bool:
    """A channel is "platform:chat". A pattern with no colon may name either part."""
    channel, pattern = channel.lower(), ":".join(map(str.strip, pattern.lower().split(":")))
    names = [channel] if ":" in pattern else [channel, *channel.split(":", 1)]
    return any(fnmatchcase(name, pattern) for name in names)


def places_of(path: str, paths: Paths) -> list[str]:
    """The real paths that an entry of `paths` stands for. `~/project/**` is the folder itself."""
    place = paths.expand(path)
    while place.name in ("*", "**") and not os.path.lexists(place):
        place = place.parent
    if os.path.lexists(place) or not any(mark in path for mark in "*?["):
        return [real_path(place)]
    if "**" in str(place):  # each call would have to walk the whole tree
        return []
    # Only what the user wrote is a pattern, and not the home folder's name.
    root = Path("/") if os.path.isabs(path) else paths.home
    pattern = os.path.relpath(place, root)
    found = glob.glob(pattern, root_dir=root, include_hidden=True)
    is_pattern = any(mark in pattern for mark in "*?")
    return [real_path(root / each) for each in found or ([] if is_pattern else [pattern])]


def workstream_at(folder: str, policy: Policy, paths: Paths) -> str:
    """The workstream with the deepest path that holds this folder."""
    here = os.path.join(real_path(folder), "") if os.path.isabs(folder) else ""
    roots = [
        (os.path.join(place, ""), name)
        for name, workstream in policy.workstreams.items()
        for path in workstream["paths"]
        for place in places_of(path, paths)
    ]
    holding = [(len(root), name) for root, name in roots if here.startswith(root)]
    return max(holding)[1] if holding else DEFAULT_WORKSTREAM
