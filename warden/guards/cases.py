"""A guard's cases: put to its files directly, and again through the commands that the harnesses run."""

import contextlib
import json
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback import durable, process_runner
from warden import harnesses
from warden.analysis import launch
from warden.base.errors import WardenError
from warden.guards.hook import proof_conversation
from warden.guards.judging import with_rules
from warden.guards.manifest import Case, Guard
from warden.guards.payloads import Call, encoded
from warden.guards.runner import Opinion, consult, search_path, side_by_side
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.claude.dialect import dialect as claude
from warden.launcher.script import bare_environment, wired_command
from warden.model.event import Moment
from warden.state.situation import Situation

_AT_ONCE = 4
_WIRED_SECONDS = 15
_TRANSCRIPT = ".claude/transcript.jsonl"
_MOMENTS = {name: moment for moment, name in claude.harness.events.items()}
_DID = {"deny": "denied it", "ask": "asked about it", "context": "added context", "notice": "gave a notice"}
_DID |= {"keep": "would keep what it discards", "note": "added a note"}


def failures(situation: Situation, guard: Guard, folder: Path) -> list[str]:
    """A sentence for each case that the guard in this folder gets wrong, or for why it cannot run at all."""

    def failure(case: Case) -> str | None:
        with _project() as project:
            try:
                moment, fields = _payload(guard, case, folder, project)
                event = claude.parse(moment, fields)
            except InvalidPayload as error:
                return f"In {case}, the payload {error}."
            call = Call(event, encoded(fields))
            if not (guard.rules or call.payloads_for(guard)) and case.expect != "pass":
                return f"The guard is not run on {case}: its `events` or `tools` leave that out."
            opinion = consult(situation, guard, folder, call, math.inf) if guard.command else Opinion()
            opinion = with_rules(opinion, situation, guard, call)
        return _mismatch(case, opinion.outcomes, opinion.trouble, opinion.said)

    found = [] if guard.is_only_rules else list(_obstacles(situation, guard, folder))
    return found or list(filter(None, side_by_side(failure, guard.cases, _AT_ONCE)))


def wired_failures(
    situation: Situation, guard: Guard, folder: Path, commands: dict[str, list[str]]
) -> list[str]:
    """The same for the live release. `commands` are what the wired harnesses run before a tool call.

    A shell case goes through each. Any other is in Claude Code's words, and goes to the launcher in those.
    """

    def failure(route: tuple[Case, str]) -> str | None:
        case, harness = route
        with _project() as project:
            moment, fields = _payload(guard, case, folder, project)
            if case.command and harness != "claude":
                fields = harnesses.dialect(harness).shell_call(case.command, fields["session_id"], project)
            command = commands[harness] if case.command else wired_command(harness, moment)
            try:
                told = _opinion_by_hook(situation, harness, command, fields)
                if told["release"] != folder.name:
                    raise WardenError(f"reached release {told['release']}, not {folder.name}")
                problem = _mismatch(case, told["outcomes"], told["trouble"], told["said"])
            except WardenError as error:
                problem = f"On {case}, the wired command {error}. Run `warden heal`, then try again."
        return problem and f"Through {harnesses.TITLES[harness]}'s hook: {problem}"

    # Rules give the same answer by any route, so one case of each kind shows that the route works.
    kinds = {(case.expect, bool(case.command)): case for case in guard.cases}
    tried = kinds.values() if guard.is_only_rules else guard.cases
    routes = [(case, each) for case in tried for each in (commands if case.command else ["claude"])]
    return list(filter(None, side_by_side(failure, routes, _AT_ONCE)))


@contextlib.contextmanager
def _project() -> Iterator[str]:
    """With what a hook may take for granted in a real one."""
    with tempfile.TemporaryDirectory(prefix="warden-case-", ignore_cleanup_errors=True) as project:
        scratch = durable.Batch()
        for folder in ("hooks", "logs"):
            scratch.folder(f"{project}/.claude/{folder}")
        scratch.create(f"{project}/{_TRANSCRIPT}", [])
        yield project


def _obstacles(situation: Situation, guard: Guard, folder: Path) -> Iterator[str]:
    program, *arguments = guard.words_in(folder)
    if " " in program and "/" not in program.split()[0]:
        yield f"`{program}` is taken for one program's name. Write: command = {json.dumps(program.split())}"
    if obstacle := next(launch.obstacles([program, *arguments], search_path(situation)), None):
        remedy = "Add it, or correct guard.toml." if obstacle.kind == "missing" else obstacle.remedy
        yield f"The guard cannot run: {obstacle.trouble}. {remedy}"


def _payload(guard: Guard, case: Case, folder: Path, project: str) -> tuple[Moment, dict[str, Any]]:
    conversation = proof_conversation(guard.name)
    fields: dict[str, Any] = {"transcript_path": f"{project}/{_TRANSCRIPT}", "cwd": project}
    fields["permission_mode"] = "default"
    if case.command:
        fields |= claude.shell_call(case.command, conversation, project)
    elif case.prompt:
        fields |= {"hook_event_name": claude.harness.events[Moment.PROMPT], "prompt": case.prompt}
    else:
        fields |= {"hook_event_name": claude.harness.events[guard.events[0]]}
        try:
            fields |= json.loads((folder / str(case.payload)).read_bytes()).items()
        except OSError as error:
            raise InvalidPayload(f"cannot be read: {error.strerror}") from None
        except (ValueError, AttributeError, RecursionError):
            raise InvalidPayload("is not a JSON object") from None
    if (moment := _MOMENTS.get(str(fields["hook_event_name"]))) is None:
        raise InvalidPayload(f"has a hook_event_name that is none of {', '.join(_MOMENTS)}")
    return moment, fields | {"session_id": conversation}


def _opinion_by_hook(situation: Situation, harness: str, command: list[str], fields: dict[str, Any]) -> Any:
    bare = bare_environment(situation.paths.home)
    _, output, errors = process_runner.run(command, bare, _WIRED_SECONDS, encoded(fields))
    try:
        answer = json.loads(output)
        return json.loads(harnesses.dialect(harness).denial(answer) or answer["reason"])
    except (ValueError, KeyError):
        said = (errors or output).decode(errors="replace").strip()[-400:]
        raise WardenError(f"did not reach the guard ({said or 'it gave no answer'})") from None


def _mismatch(case: Case, outcomes: list[str], trouble: str, said: str) -> str | None:
    if case.expect in outcomes:
        return None
    did = trouble or _DID.get(outcomes[0], "let it through")
    return f'On {case}, which expects "{case.expect}", the guard {did}.' + (f" It said: {said}" * bool(said))
