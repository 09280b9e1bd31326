"""Which workstream an event belongs to: by its channel or its folder, never by what the model says."""

import os
from fnmatch import fnmatchcase

from warden.gate.event import Event
from warden.paths import Paths
from warden.policy import Policy

DEFAULT_WORKSTREAM = "default"


def workstream_of(event: Event, policy: Policy, paths: Paths) -> str:
    if not policy.workstreams:
        return DEFAULT_WORKSTREAM
    channel = (event.channel or "").lower()
    for name, workstream in policy.workstreams.items():
        if channel and any(fnmatchcase(channel, each.lower()) for each in workstream["channels"]):
            return name
    return workstream_at(event.folder, policy, paths)


def workstream_at(folder: str, policy: Policy, paths: Paths) -> str:
    """The workstream with the deepest path that holds this folder."""
    here = os.path.join(os.path.realpath(folder), "") if os.path.isabs(folder) else ""
    roots = [
        (os.path.join(os.path.realpath(paths.expand(path)), ""), name)
        for name, workstream in policy.workstreams.items()
        for path in workstream["paths"]
    ]
    holding = [(len(root), name) for root, name in roots if here.startswith(root)]
    return max(holding)[1] if holding else DEFAULT_WORKSTREAM
