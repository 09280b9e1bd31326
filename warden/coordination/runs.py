"""An append-only log for each run: a conversation, or one sub-agent of it."""

import contextlib
import json
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rollback import durable
from warden.coordination import directory
from warden.coordination.redaction import redact
from warden.gate.event import Event
from warden.gate.verdict import Verdict

_LONGEST_TEXT = 2000
_LONGEST_ID = 300

Entry = dict[str, Any]


def run_id(event: Event) -> str:
    parts = [event.harness, event.conversation, *filter(None, [event.agent_id])]
    return ":".join(part[:_LONGEST_ID] for part in parts)


class RunLogs:
    def __init__(self, root: Path) -> None:
        self._root = root

    def record_verdict(self, event: Event, verdict: Verdict, workstream: str, answered_by: str) -> None:
        tool = event.tool
        subject = event.prompt
        if tool:
            subject = tool.command or " ".join(write.path for write in tool.writes)
        source = {
            "conversation": event.conversation,
            "turn": event.turn,
            "agent": event.agent_id,
            "call": tool and tool.id,
        }
        entry = {
            "id": event.id,
            "time": datetime.now(UTC).isoformat(timespec="microseconds"),
            "type": "verdict",
            "run": run_id(event),
            "harness": event.harness,
            "moment": event.moment,
            "source": {name: value[:_LONGEST_ID] for name, value in source.items() if value},
            "folder": event.folder[:_LONGEST_TEXT],
            "tool": tool and tool.name[:_LONGEST_ID],
            "subject": redact(subject or "", _LONGEST_TEXT),
            "decision": verdict.decision,
            "gate": verdict.gate,
            "reason": redact(verdict.reason, _LONGEST_TEXT) if verdict.reason else "",
            "observed": [redact(note, _LONGEST_TEXT) for note in verdict.observed],
            "answered_by": answered_by,
        }
        directory.prepare(self._root)
        name = directory.escape(run_id(event).replace(":", "-", 1)) + ".jsonl"
        file = directory.inside(self._root, "runs", directory.escape(workstream), name)
        # A verdict changes no state, so the call does not wait for the disk.
        durable.append(file, json.dumps(entry).encode() + b"\n", sync=False)

    def latest(self, count: int, wanted: Callable[[Entry], bool] = lambda entry: True) -> list[Entry]:
        """The last `count` entries of all runs, oldest first. Logs too old to matter are not read."""
        directory.check_format(self._root)
        newest: list[Entry] = []
        for changed, file in sorted(self._files(), reverse=True):
            if len(newest) >= count and changed + 1 < datetime.fromisoformat(newest[0]["time"]).timestamp():
                break
            entries = {entry["id"]: entry for entry in _entries(file) if wanted(entry)}
            newest = sorted([*newest, *entries.values()], key=lambda entry: entry["time"])[-count:]
        return newest

    def _files(self) -> Iterator[tuple[float, Path]]:
        for file in directory.inside(self._root, "runs").glob("*/*.jsonl"):
            if file.is_file() and not (file.is_symlink() or file.parent.is_symlink()):
                yield file.stat().st_mtime, file


def _entries(file: Path) -> Iterator[Entry]:
    with file.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError, TypeError, KeyError):  # a line that a crash tore
                entry = json.loads(line)
                if isinstance(entry["id"], str) and datetime.fromisoformat(entry["time"]):
                    yield entry
