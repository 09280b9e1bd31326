"""The throw-away project in which a case is put to its guard, and the payload that it stands for."""

import contextlib
import hashlib
import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rollback import durable, preview
from rollback.entries import inside, scan
from rollback.links import real_path
from warden.guards.hook import proof_conversation
from warden.guards.manifest import Case, Guard
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.claude.dialect import dialect as claude
from warden.model.event import Moment

_TRANSCRIPT = ".claude/transcript.jsonl"
_MOMENTS = {name: moment for moment, name in claude.harness.events.items()}
_PATH_KEYS = dict.fromkeys(("Read", "Write", "Edit"), "file_path") | {"NotebookEdit": "notebook_path"}


class Played(NamedTuple):
    moment: Moment
    fields: dict[str, Any]  # Claude Code's payload
    project: str


@contextlib.contextmanager
def played(guard: Guard, case: Case, folder: Path, home: Path) -> Iterator[Played]:
    """`folder` holds the guard's files. The project has what a hook may take for granted in a real one."""
    with tempfile.TemporaryDirectory(prefix="warden-case-", ignore_cleanup_errors=True) as project:
        if case.fixture:
            entries = scan(fixture := folder / case.fixture)
            writable = {name: entry._replace(mode=entry.mode | 0o200) for name, entry in entries.items()}
            preview.add_staged(writable, inside(fixture), Path(project))
        for name in ("hooks", "logs"):
            durable.Batch().folder(f"{project}/.claude/{name}")
        _put(project, _TRANSCRIPT, b"")
        if case.branch:
            _make_repository(project, case.branch)
        moment, fields = _payload(guard, case, folder, project, home)
        if moment is Moment.AFTER_TOOL and case.file and case.content is not None:
            _put(project, _full_path(case.file, project, home), case.content.encode())
        yield Played(moment, fields, project)


def _payload(
    guard: Guard, case: Case, folder: Path, project: str, home: Path
) -> tuple[Moment, dict[str, Any]]:
    conversation, moment = proof_conversation(guard.name), _moment(guard, case)
    fields: dict[str, Any] = {"transcript_path": f"{project}/{_TRANSCRIPT}", "cwd": project}
    fields["permission_mode"] = "default"
    if case.command:
        fields |= claude.shell_call(case.command, conversation, project)
    elif case.tool:
        fields |= {"tool_name": case.tool, "tool_input": _tool_input(case, project, home)}
    elif case.prompt:
        fields["prompt"] = case.prompt
    fields["hook_event_name"] = claude.harness.events[moment]
    if case.payload:
        try:
            fields |= json.loads((folder / case.payload).read_bytes()).items()
        except OSError as error:
            raise InvalidPayload(f"cannot be read: {error.strerror}") from None
        except (ValueError, AttributeError, RecursionError):
            raise InvalidPayload("is not a JSON object") from None
    elif moment is Moment.AFTER_TOOL:
        fields["tool_response"] = {"stdout": "", "stderr": "", "interrupted": False} if case.command else {}
    elif moment is Moment.STOP:
        fields |= {"stop_hook_active": False, "last_assistant_message": ""}
    elif moment is Moment.SESSION_START:
        fields["source"] = "startup"
    if (named := _MOMENTS.get(str(fields["hook_event_name"]))) is None:
        raise InvalidPayload(f"has a hook_event_name that is none of {', '.join(_MOMENTS)}")
    return named, fields | {"session_id": conversation}


def is_shell_call(guard: Guard, case: Case) -> bool:
    """Before it runs. Only such a case can be put into every harness's words."""
    return bool(case.command) and _moment(guard, case) is Moment.BEFORE_TOOL


def _moment(guard: Guard, case: Case) -> Moment:
    if case.event or case.prompt:
        return Moment(case.event or Moment.PROMPT)
    if case.payload:
        return guard.events[0]
    is_after = (
        Moment.AFTER_TOOL in guard.events and Moment.BEFORE_TOOL not in guard.events and not guard.rules
    )
    return Moment.AFTER_TOOL if is_after else Moment.BEFORE_TOOL


def _tool_input(case: Case, project: str, home: Path) -> dict[str, Any]:
    given = {}
    if case.file:
        given[_PATH_KEYS.get(str(case.tool), "path")] = _full_path(case.file, project, home)
    if case.tool == "Edit":
        given |= {"old_string": "", "new_string": case.content or ""}
    elif case.tool == "Write" or case.content is not None:
        given["content"] = case.content or ""
    return {**given, **json.loads(case.input)}


def _full_path(file: str, project: str, home: Path) -> str:
    return str(home / file[2:]) if file.startswith("~/") else os.path.normpath(os.path.join(project, file))


def _make_repository(project: str, branch: str) -> None:
    """With one empty commit. It is written by hand, since `status` runs cases and may have no git."""

    def store(kind: str, body: str) -> str:
        data = f"{kind} {len(body)}\0{body}".encode()
        name = hashlib.sha1(data, usedforsecurity=False).hexdigest()
        _put(project, f".git/objects/{name[:2]}/{name[2:]}", zlib.compress(data))
        return name

    who = "warden <warden@example.invalid> 0 +0000"
    commit = store("commit", f"tree {store('tree', '')}\nauthor {who}\ncommitter {who}\n\nA case\n")
    _put(project, f".git/refs/heads/{branch}", f"{commit}\n".encode())
    _put(project, ".git/HEAD", f"ref: refs/heads/{branch}\n".encode())


def _put(project: str, name: str, data: bytes) -> None:
    """A case may name any file, and never changes one outside its project."""
    path = real_path(os.path.join(project, name))
    if Path(path).is_relative_to(real_path(project)):
        durable.remove(Path(path))
        durable.Batch().create(path, [data], 0o644)
