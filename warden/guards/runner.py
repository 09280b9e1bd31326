"""Puts one event to one guard."""

import contextvars
import functools
import os
import pwd
import re
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from warden.base.waiting_caller import keep_waiting
from warden.guards.answers import Broken, Ended, verdict_of
from warden.guards.manifest import Guard
from warden.guards.payloads import Call
from warden.guards.store import SECONDS
from warden.model.verdict import ABSTAIN, Decision, Verdict, combine
from warden.state.situation import Situation

_RUNS_AT_ONCE = 8  # of one guard, for a patch of many files
_LONGEST_QUOTE = 400
_NOT_FOUND = re.compile(r"command not found|: not found$|env: .{1,200}: No such file", re.M)

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Opinion(NamedTuple):
    verdict: Verdict = ABSTAIN
    trouble: str = ""  # how the guard is broken, going on from "it"
    said: str = ""  # the end of what it printed, for a person who looks for the cause
    thens: tuple[str, ...] = ()  # of the rules that matched
    lacks_program: bool = False  # it said "command not found", and may have exited with 0 all the same

    @property
    def outcomes(self) -> list[str]:
        """The expectations of a case that this meets, the most telling first."""
        verdict = self.verdict
        if self.trouble:
            return ["broken"]
        if verdict.decision is not Decision.ABSTAIN:
            return [verdict.decision.value]
        met = {"keep": "keep" in self.thens, "note": "note" in self.thens}
        met |= {"context": bool(verdict.context) or met["note"], "notice": bool(verdict.notice), "pass": True}
        return [outcome for outcome, is_met in met.items() if is_met]


def consult(situation: Situation, guard: Guard, folder: Path, call: Call, deadline: float) -> Opinion:
    """`folder` holds the guard's files. A long guard goes past `deadline`, and keeps the caller waiting."""
    event, words, now = call.event, guard.words_in(folder), time.monotonic()
    is_long = guard.is_long_at(event.moment)
    deadline = now + guard.seconds if is_long else min(deadline, now + min(guard.seconds, SECONDS))
    # An agent can name a folder that is gone, and that must not break the guard.
    project = call.project if _is_usable(call.project) else str(situation.paths.home)
    working = event.folder if _is_usable(event.folder) else project
    environment = {
        "HOME": str(situation.paths.home),
        **account(),
        "PATH": search_path(situation),
        "LANG": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "1",
        "CLAUDE_PROJECT_DIR": project,
        "CLAUDE_PLUGIN_ROOT": str(folder),
        "WARDEN_HARNESS": event.harness,
    }

    lacking: list[bytes] = []

    def ask(payload: bytes) -> Opinion:
        try:
            ended = _run(words, payload, working, environment, deadline, is_long)
            if _NOT_FOUND.search(ended.errors):
                lacking.append(payload)
            return Opinion(verdict_of(ended, event.moment), said=end_of(ended.errors or ended.output))
        except Broken as broken:
            return Opinion(trouble=str(broken), said=end_of(broken.said))

    opinions = side_by_side(ask, call.payloads_for(guard), _RUNS_AT_ONCE)
    telling = next((each for each in opinions if each.trouble), opinions[0] if opinions else Opinion())
    verdict = combine(dict.fromkeys(each.verdict for each in opinions))
    if verdict.decision is not Decision.ABSTAIN:
        reason = f"Guard {guard.name}: {verdict.reason or 'it gave no reason.'}"
        verdict = verdict._replace(gate=f"guard {guard.name}", reason=reason)
    return telling._replace(verdict=verdict, lacks_program=bool(lacking))


def _run(
    words: Sequence[str],
    payload: bytes,
    folder: str,
    environment: Mapping[str, str],
    deadline: float,
    is_long: bool,
) -> Ended:
    from rollback import process_runner  # slow to import, and a guard that is only rules runs no program

    def tick(printed: int) -> None:
        if printed > process_runner.MOST_OUTPUT:
            raise Broken(f"printed more than {process_runner.MOST_OUTPUT // 2**20} MiB")
        keep_waiting.get()(is_long)

    if (seconds := deadline - time.monotonic()) <= 0:
        raise Broken("timed out before it could start")
    try:
        status, output, errors = process_runner.run(
            words, environment, seconds, payload, folder=folder, tick=tick
        )
    except (OSError, ValueError) as error:
        raise Broken(f"could not be started ({error})") from error
    if status is None:
        raise Broken(f"timed out after {seconds:.1f} s")
    return Ended(status, output.decode("utf-8-sig", "replace"), errors.decode(errors="replace"))


def search_path(situation: Situation) -> str:
    """The PATH at install, since the supervisor, the fallback and a terminal each have their own."""
    installation = situation.installation
    path = installation.search_path if installation and installation.sites else os.environ.get("PATH", "")
    # A relative entry would be looked up in the agent's project.
    return os.pathsep.join(filter(os.path.isabs, path.split(os.pathsep))) or os.defpath


def side_by_side(work: Callable[[_Item], _Result], items: Sequence[_Item], most: int) -> list[_Result]:
    if len(items) < 2:
        return list(map(work, items))
    from concurrent.futures import ThreadPoolExecutor

    context = contextvars.copy_context()
    with ThreadPoolExecutor(most) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), items))


@functools.cache
def account() -> dict[str, str]:
    try:
        user = pwd.getpwuid(os.getuid())
    except KeyError:  # a container may run as a user that has no name
        return {}
    return {"USER": user.pw_name, "LOGNAME": user.pw_name, "SHELL": user.pw_shell}


def _is_usable(folder: str) -> bool:
    return os.path.isabs(folder) and os.path.isdir(folder) and os.access(folder, os.X_OK)


def end_of(text: str) -> str:
    return " ".join(line.strip() for line in text.strip().split("\n")[-2:])[-_LONGEST_QUOTE:]
