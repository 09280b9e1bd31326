"""A guard's cases: put to its files directly, and again through the commands that the harnesses run."""

import contextlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback import process_runner
from warden import harnesses
from warden.analysis import launch
from warden.base.errors import WardenError
from warden.guards.case_project import is_shell_call, played
from warden.guards.judging import with_rules
from warden.guards.manifest import Case, Guard
from warden.guards.payloads import Call, encoded
from warden.guards.runner import Opinion, consult, search_path, side_by_side
from warden.harnesses.base_dialect import InvalidPayload
from warden.harnesses.claude.dialect import dialect as claude
from warden.launcher.script import bare_environment, wired_command
from warden.state.situation import Situation

_AT_ONCE = 4
_WIRED_SECONDS = 10  # besides the guard's own
_DID = {"deny": "denied it", "ask": "asked about it", "context": "added context", "notice": "gave a notice"}
_DID |= {"keep": "would keep what it discards", "note": "added a note"}


def failures(situation: Situation, guard: Guard, folder: Path) -> list[str]:
    """A sentence for each case that the guard in this folder gets wrong, or for why it cannot run at all."""

    def failure(case: Case) -> str | None:
        with contextlib.ExitStack() as stack:
            try:
                moment, fields, _ = stack.enter_context(played(guard, case, folder, situation.paths.home))
                event = claude.parse(moment, fields)
            except InvalidPayload as error:
                return f"In {case}, the payload {error}."
            except OSError as error:
                return f"The project of {case} could not be made: {error.filename}: {error.strerror}."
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
        with played(guard, case, folder, situation.paths.home) as (moment, claudes, project):
            fields, command = claudes, wired_command(harness, moment)
            if case.command and is_shell_call(guard, case):
                command = commands[harness]
                if harness != "claude":
                    fields = harnesses.dialect(harness).shell_call(
                        case.command, fields["session_id"], project
                    )
            try:
                told = _opinion_by_hook(situation, harness, command, fields, guard.seconds)
                if told["release"] != folder.name:
                    raise WardenError(f"reached release {told['release']}, not {folder.name}")
                problem = _mismatch(case, told["outcomes"], told["trouble"], told["said"])
            except WardenError as error:
                problem = f"On {case}, the wired command {error}. Run `warden heal`, then try again."
        return problem and f"Through {harnesses.TITLES[harness]}'s hook: {problem}"

    # Rules give the same answer by any route, so one case of each kind shows that the route works.
    kinds = {(case.expect, bool(case.command)): case for case in guard.cases}
    tried = kinds.values() if guard.is_only_rules else guard.cases
    routes = [
        (case, each) for case in tried for each in (commands if is_shell_call(guard, case) else ["claude"])
    ]
    return list(filter(None, side_by_side(failure, routes, _AT_ONCE)))


def _obstacles(situation: Situation, guard: Guard, folder: Path) -> Iterator[str]:
    program, *arguments = guard.words_in(folder)
    if " " in program and "/" not in program.split()[0]:
        yield f"`{program}` is taken for one program's name. Write: command = {json.dumps(program.split())}"
    if obstacle := next(launch.obstacles([program, *arguments], search_path(situation)), None):
        remedy = "Add it, or correct guard.toml." if obstacle.kind == "missing" else obstacle.remedy
        yield f"The guard cannot run: {obstacle.trouble}. {remedy}"


def _opinion_by_hook(
    situation: Situation, harness: str, command: list[str], fields: dict[str, Any], seconds: float
) -> Any:
    bare = bare_environment(situation.paths.home)
    _, output, errors = process_runner.run(command, bare, _WIRED_SECONDS + seconds, encoded(fields))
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
