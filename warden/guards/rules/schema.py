"""The keys of a `[[rules]]` table. A pattern that could match nothing is refused, with the fix."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from standing_orders import Finding
from warden import harnesses
from warden.analysis.patterns.commands import SKIP
from warden.analysis.wildcards import choices
from warden.config.user_toml import Table
from warden.gate.tool_patterns import entries, matches
from warden.gate.unknown_tools import unknown_tools
from warden.guards.rules.model import PATH_KEYS, SUBJECTS, Place, Rule, Then, listed

_MOST_CHOICES = 1000
_LONGEST_PATTERN = 2000
_REGEX = re.compile(r"\\[sSbdw.]|\A\^|\$\Z|\.\+|\.\*-| \.\* |\(\?|\w\|\w")


def _pattern(pattern: str) -> str:
    body = pattern.strip().removeprefix("!")
    if not body or body[0].isspace() or body[0] == "!":
        raise ValueError("write a pattern, with no space after a leading !")
    if re.search(r"[\x00-\x08]", body) or len(body) > _LONGEST_PATTERN:
        raise ValueError(f"write at most {_LONGEST_PATTERN} characters of plain text")
    if math.prod(each.count(",") + 1 for each in re.findall(r"\{[^{}]*\}", body)) > _MOST_CHOICES:
        raise ValueError(f"its braces make more than {_MOST_CHOICES} patterns. Use * or several rules")
    return pattern.strip()


def _wildcards(pattern: str) -> str:
    if _REGEX.search(pattern):
        raise ValueError("this is no regular expression. Write * for any text, and {a,b} for a choice")
    if re.search(r"[{}]", re.sub(r"\{[^{}]*\}", "", pattern)) or re.search(r"\{[^}]*(?:,\s|\s,)", pattern):
        raise ValueError("write a choice as {a,b}, with no spaces and no braces inside it")
    if re.search(r"[\u2013\u2014\u2018\u2019\u201c\u201d]", pattern):
        raise ValueError("it has a typographic dash or quote. Type - in place of a dash, and no quotes")
    return pattern


def _words(pattern: str) -> str:
    if re.search(r"\{[^}]*\s", pattern):
        raise ValueError('a choice is one word. Write a list, such as ["git stash drop", "git clean"]')
    return pattern


def _command(pattern: str) -> str:
    program, *rest = pattern.removeprefix("!").split()
    if {"|", "||", "&&", ";", "&", ">", ">>", "<"} & {program, *rest} or ";" in program:
        raise ValueError("a pattern is one command. Give each its own, and use `writes` for a redirect")
    if re.match(r"\w+\(", program) or (pattern.endswith(":*") and rest and rest[-1][:-2].isalpha()):
        raise ValueError('write the command alone, such as "npm install". It covers any further arguments')
    if program.startswith("-") or program == SKIP or "=" in program:
        raise ValueError('start with the program, such as "git push --force", or with * for any')
    if re.search(r"""(?:^|\s)["']""", pattern):
        raise ValueError("leave out the quotes. To look inside an argument, use `text` or `sql`")
    if "$" in pattern or any(word.startswith("~") for word in rest):
        raise ValueError("a command is matched with ~ and variables filled in. Use `deletes`, `writes` or *")
    if any(f"!{word}" in rest for word in rest):
        raise ValueError("it both wants a word and rules it out. Remove one")
    return pattern


def _path(pattern: str) -> str:
    for choice in choices(pattern.removeprefix("!")):
        if "$" in choice or "\\" in choice or re.match(r"~[^/]", choice):
            raise ValueError("write ~/ for the home and ./ for the project, with / between names")
        if not choice or ".." in choice.split("/") or "." in choice.split("/")[1:]:
            raise ValueError("write the path without . and .., from ./ (the project), ~/ or /")
        if "?" in choice:
            raise ValueError("write * in place of ?")
    return pattern


def _tool(pattern: str) -> str:
    if any(re.search(r"[(\s]", name) for name in entries(pattern)):
        raise ValueError('write a bare name, such as "WebFetch". For a shell command, use `runs`')
    return pattern


def _may_run_commands(pattern: str) -> bool:
    names = harnesses.KNOWN.tools("running")
    return any(matches(choice, names) for choice in choices(pattern))


def unknown_tools_of(rule: Rule) -> Iterator[Finding]:
    """Only warnings, as a tool may be a plugin's, or a newer harness's."""
    names = [name for pattern in rule.tool for name in choices(pattern.removeprefix("!"))]
    return unknown_tools(f"The rule {rule.id}'s `tool`", names, harnesses.KNOWN.tools() if names else ())


def _can_match(patterns: list[str]) -> list[str]:
    wanted = [(at, each) for at, each in enumerate(patterns) if not each.startswith("!")]
    if all({f"!{each}", "!*"} & set(patterns[at:]) for at, each in wanted):
        raise ValueError('its exceptions leave nothing. Put a wider pattern first, such as "*"')
    if patterns[0].startswith("!"):
        raise ValueError("the last match decides, so put an exception after the pattern that it narrows")
    return patterns


def _patterns(*checks: Callable[[str], str], whole: Callable[[list[str]], list[str]] = _can_match) -> Any:
    one = Annotated[str, *map(AfterValidator, (_pattern, *checks))]
    return Annotated[list[one], Field(min_length=1), BeforeValidator(listed), AfterValidator(whole)]


def _id(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name):
        raise ValueError("use up to 64 letters, digits, `-` and `_`. The guard's name is put before it")
    return name


_Commands: Any = _patterns(_wildcards, _words, _command)
_Paths: Any = _patterns(_wildcards, _path)
_Tools: Any = _patterns(_tool)
_Statements: Any = _patterns(_wildcards, _words)
_Texts: Any = _patterns(whole=list)
_Branches: Any = _patterns(_wildcards, whole=list)
_Files: Any = _patterns(_wildcards, _path, whole=list)


class RuleTable(Table):
    id: Annotated[str, AfterValidator(_id)] = ""
    runs: _Commands = None
    reads: _Paths = None
    writes: _Paths = None
    deletes: _Paths = None
    tool: _Tools = None
    where: Annotated[list[Place], Field(min_length=1), BeforeValidator(listed)] = []  # noqa: RUF012
    recursive: bool | None = None
    shown: bool | None = None
    remote: bool | None = None
    sql: _Statements = None
    text: _Texts = None
    branch: _Branches = None
    exists: _Files = None
    unless: _Commands = None
    then: Then
    say: Annotated[str, Field(max_length=2000)] = ""

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        given = self.model_fields_set
        if given.isdisjoint(SUBJECTS):
            raise ValueError(f"say what it is about, with one of {', '.join(SUBJECTS)}")
        if given & {"where", "recursive"} and given.isdisjoint(PATH_KEYS):
            raise ValueError('`where` and `recursive` are about paths. Add one, such as deletes = "*"')
        if self.remote and not given.isdisjoint(PATH_KEYS):
            raise ValueError("paths on another host do not count. With `remote`, use `runs`")
        if self.runs and self.unless and ("*" in self.unless or set(self.runs) <= set(self.unless)):
            raise ValueError("`unless` takes back all of `runs`. Narrow it")
        if self.runs and self.tool and not any(map(_may_run_commands, self.tool)):
            raise ValueError("its `tool` runs no command, and all keys must hold at once. Make two rules")
        if self.then == "note" and not self.say.strip():
            raise ValueError("a note needs `say`, the text for the agent")
        return self
