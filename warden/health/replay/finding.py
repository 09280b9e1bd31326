"""Finds transcripts, and puts each conversation's hook calls in order with those of its sub-agents."""

import heapq
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from warden import harnesses
from warden.base.errors import UsageError
from warden.harnesses.history import History, Past, entries_in, readers
from warden.model.event import Moment
from warden.state.situation import Situation

_MOST_OPENING_ENTRIES = 1000


class Transcript(NamedTuple):
    began: float
    size: int
    file: Path
    reader: type[History]
    conversation: str
    agent: Mapping[str, str]  # empty unless it is a sub-agent's


class Conversation(NamedTuple):
    main: Transcript
    subagents: list[Transcript]

    def calls(self, on_line: Callable[[int, bool], None]) -> Iterator[Past]:
        each = (_calls(transcript, on_line) for transcript in (self.main, *self.subagents))
        return heapq.merge(*each, key=lambda past: past.time)


def usual_folders(situation: Situation, environment: Mapping[str, str]) -> list[Path]:
    folders = []
    for reader in readers():
        harness = harnesses.KNOWN.by_name[reader.harness]
        homes = [situation.paths.home / harness.home, environment.get(harness.home_variable)]
        homes += [site.home for site in situation.sites if site.harness == harness.name]
        folders += [Path(home, name) for home in homes if home for name in reader.folders]
    return [folder for folder in dict.fromkeys(folders) if folder.is_dir()]


def conversations_in(places: Sequence[Path], since: float, unread: dict[Path, str]) -> list[Conversation]:
    """Oldest first. `unread` gets the files that are no transcripts, each with the reason."""
    known, found = readers(), []
    for file in {file.resolve(): file for place in places for file in _files(place, unread)}.values():
        try:
            if (status := file.stat()).st_mtime < since:
                continue
            if transcript := _identified(file, status.st_size, known):
                found.append(transcript)
            elif file in places:
                unread[file] = "it holds no conversation with Claude Code or Codex"
        except OSError as error:
            unread[file] = error.strerror or str(error)
    found.sort(key=lambda each: (each.began, each.size, each.file))
    conversations = [Conversation(each, []) for each in found if not each.agent]
    by_id = {each.main.conversation: each for each in conversations}
    for each in found:
        if each.agent and each.conversation in by_id:
            by_id[each.conversation].subagents.append(each)
        elif each.agent:
            conversations.append(Conversation(each, []))
    return conversations


def _files(place: Path, unread: dict[Path, str]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        unread[Path(error.filename)] = error.strerror or str(error)

    if place.is_file():
        yield place
        place = place.with_suffix("") / "subagents"
    elif not place.is_dir():
        raise UsageError(f"{place} is not a file or a folder, so nothing was replayed.")
    for folder, _, names in os.walk(place, onerror=note) if place.is_dir() else ():
        files = (Path(folder, name) for name in names if name.endswith(".jsonl"))
        yield from filter(Path.is_file, files)


def _identified(file: Path, size: int, known: Iterable[type[History]]) -> Transcript | None:
    trying = [reader() for reader in known]
    for entry in itertools.islice(entries_in(file), _MOST_OPENING_ENTRIES):
        for each in trying:
            each.follow(entry)
            if each.conversation:
                return Transcript(each.time, size, file, type(each), each.conversation, each.agent)
    return None


def _calls(transcript: Transcript, on_line: Callable[[int, bool], None]) -> Iterator[Past]:
    # The file is opened only when the merge has come to this, as there may be hundreds of sub-agents.
    reader = transcript.reader()
    reader.time, reader.agent = transcript.began, dict(transcript.agent)
    yield reader.past(Moment.SUBAGENT_START if transcript.agent else Moment.SESSION_START)
    reader.agent = {}
    for entry in entries_in(transcript.file, on_line):
        yield from reader.follow(entry)
    yield from reader.end()
