"""Read the call of a file tool or an MCP tool."""

import functools
import itertools
import os
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from warden.analysis.commands.model import NOT_KNOWN, READS, Access, Action, Effect, Reason, Request, is_file
from warden.analysis.commands.result import CallEffect, Step
from warden.analysis.commands.verbs import by_verb, name_words
from warden.analysis.shell import UNKNOWN, Command, Word
from warden.model.event import Replacement, ToolCall

_REMOVING_VERBS = frozenset({"delete", "remove", "rm", "rmdir", "unlink", "trash", "move", "mv", "rename"})
_ALTERING_VERBS = frozenset({"chmod", "chown"})
_COPYING_VERBS = frozenset({"copy", "cp", "download", "export", "extract"})
_WRITING_VERBS = frozenset(
    {"write", "edit", "create", "update", "append", "patch", "replace", "insert", "save", "put", "set"}
    | {"modify", "overwrite", "truncate", "touch", "mkdir", "apply", "link", "symlink"}
)
_READING_VERBS = frozenset({"get", "read", "list", "search", "find", "view", "show"})
_SOURCE_KEYS = frozenset({"source", "sources", "src", "from"})
_DESTINATION_KEYS = frozenset({"destination", "dest", "dst", "target", "to", "output"})
_PATH_KEYS = frozenset(
    {"path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "uri"}
)
_LONGEST_PATH = 4096
_MOST_PATHS = 5000


def read_tool(call: ToolCall, folder: str, home: str) -> CallEffect:
    """Leaves out any shell text of the call."""
    folder, url = folder or UNKNOWN, call.arguments.get("url")
    accesses = [Access(Word(path), folder, Action.READ) for path in call.reads]
    accesses += [
        Access(Word(w.path), folder, content=w.content, replacements=w.replacements) for w in call.writes
    ]
    reason, limit = READS if call.reads else NOT_KNOWN, ""
    if call.mcp_tool:
        reason = by_verb(call.mcp_tool, call.mcp_server or "")
        named = _mcp_accesses(set(name_words(call.mcp_tool)), reason.effect, call.arguments, folder)
        accesses += itertools.islice(named, _MOST_PATHS)
        if next(named, None):
            limit = f"names more files than the limit of {_MOST_PATHS:,}"
    accesses = [each for each in accesses if each.path.text and is_file(each.path)]
    if call.writes or (reason.effect is not Effect.WRITE and any(each.changes_files for each in accesses)):
        reason = Reason(Effect.WRITE, "changes a file")
    requests = [Request(str(call.arguments.get("method", "GET")), url)] if isinstance(url, str) else []
    step = Step(Command((), folder, {}), accesses, requests)
    return CallEffect(reason.effect, call.name, reason.why, [step], home, limit=limit)


def _mcp_accesses(
    verbs: set[str], effect: Effect, arguments: Mapping[str, Any], folder: str
) -> Iterator[Access]:
    if effect is Effect.READ and verbs & _READING_VERBS and "replace" not in verbs:
        if verbs & {"list", "find", "info"}:  # these show names, and no contents
            return
        action = Action.READ
    elif verbs & _REMOVING_VERBS:
        action = Action.REMOVE
    elif verbs & _ALTERING_VERBS:
        action = Action.ALTER
    elif verbs & (_WRITING_VERBS | _COPYING_VERBS):
        action = Action.WRITE
    else:
        return
    content = arguments.get("content")
    appends = "append" in verbs or arguments.get("mode") == "append"
    if not (isinstance(content, str) and (appends or verbs & {"write", "create"})):
        content = None
    edits, seen = _edits(arguments), set()
    for key, path in _paths(arguments):
        word = Word(unquote(path.removeprefix("file://")) if path.startswith("file://") else path)
        # An argument such as `file` may hold the file's bytes. No system opens a name that long.
        if (key, path) in seen or len(os.path.normpath(word.text)) > _LONGEST_PATH:
            continue
        seen.add((key, path))
        if key & _DESTINATION_KEYS and verbs & {"move", "mv", "rename", "copy", "cp"}:
            yield Access(word, folder, Action.FILL)
        elif key & _SOURCE_KEYS and verbs & _COPYING_VERBS:
            yield Access(word, folder, Action.READ)
        else:
            yield Access(word, folder, action, content, appends, edits)


def _paths(arguments: Mapping[str, Any]) -> Iterator[tuple[frozenset[str], str]]:
    """Every string at any depth whose key speaks of a path, with the words that do."""
    pending: list[tuple[frozenset[str], Any]] = [(frozenset(), dict(arguments))]
    words_of, nested = functools.cache(_path_words), (dict, list)
    while pending:
        key, value = pending.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            for name, item in value.items():
                if (words := words_of(name)) or isinstance(item, nested):
                    pending.append((words, item))
        elif isinstance(value, list):
            pending += [(key, item) for item in value if key or isinstance(item, nested)]


def _path_words(key: str) -> frozenset[str]:
    return (_PATH_KEYS | _SOURCE_KEYS | _DESTINATION_KEYS).intersection(name_words(str(key)))


def _edits(arguments: Mapping[str, Any]) -> tuple[Replacement, ...]:
    """In the form that the reference file-system server takes."""
    edits = arguments.get("edits")
    found = []
    for edit in edits if isinstance(edits, list) else ():
        match edit:
            case {"oldText": str(old), "newText": str(new)}:
                found.append(Replacement(old, new))
            case _:
                return ()
    return tuple(found)
