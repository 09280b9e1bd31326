"""Counts how often guards have kept an agent from stopping, so that they cannot do so for ever."""

import contextlib
import time
from pathlib import Path

from rollback import durable
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.base.records import read_record, short_hash, write_record
from warden.model.event import Event, Moment, Speaker
from warden.model.verdict import Decision, Verdict

MOST_BLOCKS = 3

_KEPT_SECONDS = 7 * 86400


def bounded(verdict: Verdict, event: Event, paths: Paths) -> Verdict:
    """The count starts afresh with each request, and not with a tool call or a reason that is echoed."""
    if event.moment is Moment.PROMPT and event.speaker is not Speaker.HARNESS:
        with contextlib.suppress(OSError):
            durable.remove(_file(event, paths))
    if event.moment is not Moment.STOP or verdict.decision is not Decision.DENY or _may_block(event, paths):
        return verdict
    notice = f"warden let the agent stop, though a guard still objects. {verdict.reason}"
    return Verdict(notice=f"{verdict.notice}\n{notice}".strip(), observed=(notice,))


def _may_block(event: Event, paths: Paths) -> bool:
    file = _file(event, paths)
    try:
        blocks = (read_record(file) or {}).get("blocks", [])
        if event.invocation not in blocks and len(blocks) < MOST_BLOCKS:
            blocks.append(event.invocation)
            write_record(file, {"blocks": blocks})
            _forget_old(file.parent)
    except (OSError, WardenError):
        return False  # a block that cannot be counted could be repeated without end
    return event.invocation in blocks


def _forget_old(folder: Path) -> None:
    with contextlib.suppress(OSError):
        for file in folder.iterdir():
            if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                durable.remove(file)


def _file(event: Event, paths: Paths) -> Path:
    key = f"{event.conversation_key} {event.agent_id}"
    return paths.state_dir / "guard-stops" / f"{short_hash(key, 32)}.json"
