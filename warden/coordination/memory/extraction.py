"""Where proposals for items come from: typed notes, and a command of the user's. Neither is trusted."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rollback import process_runner
from warden.base.errors import WardenError
from warden.base.text import show_duration
from warden.coordination.entries import text_of
from warden.coordination.log import Entry
from warden.coordination.memory.items import Kind

Proposal = dict[str, Any]


def from_notes(entries: Sequence[Entry]) -> Iterator[Proposal]:
    for entry in entries:
        cited = {"entry": entry["id"], "name": entry.get("name")}
        if entry["type"] in (Kind.DECISION, Kind.PREFERENCE):
            yield {"kind": entry["type"], "claim": text_of(entry), "quote": text_of(entry), **cited}
        for question in entry.get("questions", ()):
            # Named by its words, since an open question is repeated from one hand-off to the next.
            yield {
                "kind": Kind.OPEN_LOOP,
                "claim": question,
                "quote": question,
                **cited,
                "name": question[:100],
            }


@dataclass(frozen=True)
class Proposer:
    command: str
    environment: Mapping[str, str]
    seconds: float

    def __call__(self, workstream: str, entries: Sequence[Entry]) -> list[Proposal]:
        shown = [
            {key: entry.get(key) for key in ("id", "run", "time", "type", "speaker")}
            | {"text": text_of(entry)}
            for entry in entries
        ]
        given = json.dumps({"version": 1, "workstream": workstream, "entries": shown}).encode()
        finished = process_runner.run(["/bin/sh", "-c", self.command], self.environment, self.seconds, given)
        if finished.status is None:
            raise _failure(f"did not finish in {show_duration(self.seconds)}")
        if finished.status:
            raise _failure(f"exited with status {finished.status}")
        try:
            proposals = json.loads(finished.output)["items"]
        except (ValueError, TypeError, KeyError, RecursionError):
            proposals = None
        if not (isinstance(proposals, list) and all(isinstance(each, dict) for each in proposals)):
            raise _failure('did not print {"items": [{...}, ...]} in at most 1 MiB of JSON')
        return proposals


def _failure(ending: str) -> WardenError:
    """The command and its output may hold secrets, so only the way it ended is told."""
    return WardenError(
        f"memory.command {ending}. Its entries count as unread. "
        "Mend it, then run `warden memory consolidate`."
    )
