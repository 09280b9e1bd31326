"""Read shell text: each simple command that it would run, and the highest effect among them."""

import posixpath
import re
import shlex
import time
from collections.abc import Container, Iterator
from fnmatch import fnmatchcase

from warden.analysis import shell
from warden.analysis.commands import inline, programs, searches
from warden.analysis.commands.model import (
    NOT_KNOWN,
    READS,
    Access,
    Action,
    Effect,
    Elsewhere,
    Fact,
    Reason,
    Request,
    highest,
    is_file,
)
from warden.analysis.commands.result import CallEffect, Step, Trial
from warden.analysis.commands.table import Rule, Table
from warden.analysis.quoting import backticked
from warden.analysis.shell import UNKNOWN, Command, LimitError, Word
from warden.analysis.shell.limits import Budget
from warden.base.paths import Paths

MOST_SECONDS = 2  # of CPU time, so that a busy machine changes no verdict

_SYSTEM_FOLDER = re.compile(
    r"(?:/usr|/usr/local|/opt/homebrew|/opt/local|/snap|/run/current-system/sw)?/s?bin"
)
_USER_FOLDERS = (".local/bin", ".cargo/bin", ".bun/bin", "go/bin")  # where installers put programs
_HARMLESS_VALUES = ("", "cat", "less", "more", "true", "0", "1")
_MOST_ELSEWHERE = 50
_MOST_SHELLS = 100  # that inline code starts, in all


def read_shell(text: str, folder: str, paths: Paths, table: Table, agents: Container[str] = ()) -> CallEffect:
    """`folder` is empty if it is not known. `agents` are more programs whose `--version` is harmless."""
    reader, home = _Reader(text, paths, table, agents), str(paths.home)
    try:
        part, reason = reader.read(text, folder, is_local=True)
    except LimitError as limit:
        return CallEffect(Effect.UNKNOWN, text, str(limit), reader.steps, home, str(limit))
    return CallEffect(reason.effect, part, reason.why, reader.steps, home)


class _Reader:
    def __init__(self, text: str, paths: Paths, table: Table, agents: Container[str]) -> None:
        self.steps: list[Step] = []
        self._text, self._paths, self._table, self._agents = text, paths, table, agents
        self._elsewhere_count = self._shell_count = 0
        self._budget, self._deadline = Budget(), time.thread_time() + MOST_SECONDS

    def read(self, text: str, folder: str, *, is_local: bool) -> tuple[str, Reason]:
        """Add the text's steps. Returns the part that decides its effect, and why."""
        script = shell.parse(text, folder, self._paths)
        part, decided = text, READS if script.clean else Reason(Effect.UNKNOWN, "cannot be parsed")
        for command in script.commands:
            name, rule = self._rule(command)
            place = len(self.steps)
            reasons = [
                *self._step(command, name, rule, is_local),
                *(self._by_setting(command, name) if rule else ()),
            ]
            if command in script.captured:
                self.steps[place] = self.steps[place]._replace(is_captured=True)
            reason = highest([decided, *reasons, *self._by_variable(command, script.assigned)])
            if reason is not decided:
                part, decided = " ".join(word.text for word in command.words) or text, reason
            if time.thread_time() > self._deadline:
                raise LimitError(f"takes longer to judge than the limit of {MOST_SECONDS} s")
        return part, decided

    def _step(self, command: Command, name: str, rule: Rule | None, is_local: bool) -> Iterator[Reason]:
        """Add the command's step, and after it the steps of what the command starts."""
        facts: list[Fact] = [NOT_KNOWN] if name else []
        if rule:
            facts = programs.facts_of(command, rule, self._table)
        if rule and not (facts or command.redirects or rule.code):  # most commands: a read that opens no file
            self.steps.append(Step(command, is_local=is_local))
            return
        place, is_users = len(self.steps), self._table.is_users(name)
        reasons = [self._elsewhere(command, f.words) if isinstance(f, Elsewhere) else f for f in facts]
        doubts = [each for each in reasons if isinstance(each, Reason) and each.effect is not Effect.READ]
        own, started = [fact for fact in facts if isinstance(fact, Access)], list[str]()
        code = inline.code_of(command, rule.code) if rule and rule.code and (doubts or is_users) else None
        if code:
            own, started = code.read(command.folder, str(self._paths.home))
        elif not (command.is_wrapper or (rule and rule.names_its_files) or all(d.names_file for d in doubts)):
            own += programs.possible_changes(command)
        if highest(doubts).effect is not Effect.WRITE:
            own = [each for each in own if each.action is not Action.RECORD]
        own = [each for each in own if each.path.text not in ("", "-") and is_file(each.path)]
        redirected = list(_redirected(command))
        accesses = list(searches.traced(redirected + own, self._table, self._budget))
        step = Step(command, accesses, self._requests(command, facts), code.text if code else "", is_local)
        if trial := self._trial(command, is_local):
            step = step._replace(accesses=[*accesses, *trial.changes], trial=trial)
        self.steps.insert(place, step)
        if trial:
            for text in trial.commands:
                yield self._started(_as_run_by(command, trial, text), trial.folder, is_local)

        for each in redirected:
            if each.changes_files:
                yield Reason(Effect.WRITE, f"redirects to {backticked(each.path.text)}")
        yield from doubts
        # Where the user has said what effect a program has, that stands.
        if doubts and (code or not is_users) and any(each.changes_files and each.certain for each in own):
            yield Reason(Effect.WRITE, "has code that changes a file" if code else "changes a file")
        for text in started:
            reason = self._started(text, command.folder, is_local)
            yield reason if doubts else READS

    def _trial(self, command: Command, is_local: bool) -> Trial | None:
        names = {word.text for word in command.arguments} if command.program == "warden" else set()
        if not ("publish" in names or ("rollback" in names and is_local)):
            return None
        from warden.analysis.commands.trials import trial_of  # it loads the readers of bundles

        return trial_of(command, self.steps, self._text, self._paths)

    def _rule(self, command: Command) -> tuple[str, Rule | None]:
        """With the name by which it is listed. A redirect alone has neither, nor has a function's call."""
        if not command.words or (command.is_wrapper and not shell.wrapped(command)):
            return "", None
        path, table = command.words[0].text, self._table
        name = path if "/" in path and table.is_users(path) else command.program or path or UNKNOWN
        rule = table.wrapper(name) if command.is_wrapper else table.rule(name)
        return name, rule or (Rule(name) if name in self._agents else None)

    def _requests(self, command: Command, facts: list[Fact]) -> list[Request]:
        inner = programs.unwrapped(command)
        if inner is not command and (rule := self._table.rule(inner.program)):
            facts = programs.facts_of(inner, rule, self._table)
        return [fact for fact in facts if isinstance(fact, Request)]

    def _by_setting(self, command: Command, name: str) -> Iterator[Reason]:
        path = command.words[0].text
        if "/" in path and path != name and not self._is_installed(path, command.program):
            yield Reason(Effect.UNKNOWN, "is not the system's own program of that name")
        for variable, value in command.environment.items():
            risky = self._table.risky_variables
            if value.text not in _HARMLESS_VALUES and any(fnmatchcase(variable, each) for each in risky):
                yield Reason(Effect.UNKNOWN, f"may do anything with {variable} set")

    def _by_variable(self, command: Command, assigned: frozenset[str]) -> Iterator[Reason]:
        """Only one value of a variable is followed, so none may be what makes a command a read."""
        if not assigned:
            return
        deciding = [*command.words[:1], *(each.target for each in command.redirects if each.writes)]
        rule = self._table.rule(command.program)
        if rule and not rule.always_reads:
            deciding += [word for word in command.arguments if word.text.startswith("-")]
            deciding += command.arguments[:1] if rule.has_subcommands else ()
        for word in deciding:
            if word.text in assigned:
                yield Reason(Effect.UNKNOWN, f"may take {backticked(word.text)} from a variable")

    def _is_installed(self, path: str, program: str) -> bool:
        folder = posixpath.dirname(path)
        is_in_home = any(folder == f"{self._paths.home}/{each}" for each in _USER_FOLDERS)
        return is_in_home or bool(_SYSTEM_FOLDER.fullmatch(folder)) or self._table.is_users(program)

    def _started(self, text: str, folder: str, is_local: bool) -> Reason:
        self._shell_count += 1
        if self._shell_count > _MOST_SHELLS:
            raise LimitError(f"starts shells from scripts past the limit of {_MOST_SHELLS}")
        return _runs(*self.read(text, folder, is_local=is_local))

    def _elsewhere(self, outer: Command, words: list[Word]) -> Reason:
        """ssh and git hand their words to a shell as one text. With none, that shell runs what it is fed."""
        self._elsewhere_count += 1
        if self._elsewhere_count > _MOST_ELSEWHERE:
            return NOT_KNOWN
        texts, fed = [word.text for word in words], outer.input.text
        text = (" ".join(texts) if outer.program in ("ssh", "git") else shlex.join(texts)) or "sh"
        text = f"{{ {text}\n}} <<< {shlex.quote(fed)}" if fed.strip(UNKNOWN) else text
        try:
            return _runs(*self.read(text, UNKNOWN, is_local=False))
        except LimitError as limit:
            return Reason(Effect.UNKNOWN, f"runs a command that {limit}")


def _as_run_by(command: Command, trial: Trial, text: str) -> str:
    """A trial's commands inherit its variables."""
    variables = {name: word.text for name, word in command.environment.items()} | {
        "TRIAL_TARGET": trial.folder
    }
    assignments = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    return f"{assignments} sh -c {shlex.quote(text)}"


def _runs(part: str, reason: Reason) -> Reason:
    return Reason(reason.effect, f"runs {backticked(part)}, which {reason.why}")


def _redirected(command: Command) -> Iterator[Access]:
    for redirect in command.redirects:
        if is_file(redirect.target):
            shown = redirect.descriptor == 1 and redirect.operator in (">", ">>") and not command.is_wrapper
            content = shell.output_of(command) if shown else UNKNOWN
            action, appends = Action.WRITE if redirect.writes else Action.READ, redirect.operator == ">>"
            yield Access(
                redirect.target, command.folder, action, None if content == UNKNOWN else content, appends
            )
