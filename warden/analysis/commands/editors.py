"""The files that a sed or awk program writes, and whether it runs a command."""

import re

from warden.analysis.commands.model import Effect, Facts, Reason, is_file
from warden.analysis.commands.use import Use
from warden.analysis.shell import UNKNOWN, Word

_UNREADABLE = Reason(Effect.UNKNOWN, "has a program that cannot be read")
_RUNS = Reason(Effect.UNKNOWN, "has a program that runs commands")
_WRITES = Reason(Effect.WRITE, "has a program that writes a file")
_LONGEST_PROGRAM = 20_000


def _up_to(mark: str, *, is_pattern: bool) -> str:
    """Matches up to and including the mark. In a pattern, a bracket can hold the mark."""
    bracket = r"\[\^?\]?(?>\[:\w+:\]|[^\]\n]){0,200}+\]|" * is_pattern
    return rf"(?>\\.|{bracket}(?!{mark})[^\\\n])*+{mark}"


def _address(group: str) -> str:
    pattern = rf"(?:\\|(?=/))(?P<{group}>.){_up_to(f'(?P={group})', is_pattern=True)}[IM]*"
    return rf"(?:[\d$~+{UNKNOWN}]++|{pattern})"


# `re` compiles these on first use, which most calls of the fallback never come to.
_SED_COMMAND = rf"""(?sx)[\s;]*+ (?:{_address("first")} (?:\s*,\s*{_address("last")})?)? [\s!]*+
    (?: [{{}}=dDgGhHnNpPxzF] | [lqQ][ ]*\d* | [:btT][^;\n]* | [\#rR][^\n]* | [aic](?>\\.|[^\\\n])*+
      | [sy](?P<mark>[^\\\n]) {_up_to("(?P=mark)", is_pattern=True)} {_up_to("(?P=mark)", is_pattern=False)}
        [gpiImM\d]*+
      | [wW][ ]*(?P<file>[^\n]*) | (?P<runs>e) )"""
_AWK_TOKEN = r'(?s)"(?>[^"\\\n]|\\.)*+"|\#[^\n]*|\\\n|\w+|\|\||&&|>>|\+\+|--|[^ \t]'
_AWK_PATTERN = _up_to("/", is_pattern=True)
_AWK_PRINTING = ("print", "printf")


def _program(use: Use, *options: str) -> str | None:
    text = "\n".join(word.text for word in use.arguments.values(*options) or use.pattern_and_files()[0])
    return None if len(text) > _LONGEST_PROGRAM or text.strip() == UNKNOWN else text


def sed(use: Use) -> Facts:
    """The flags `w` and `e` of a substitution are read as the commands of the same letter."""
    text = _program(use, "-e", "--expression")
    if text is None:
        yield _UNREADABLE
        return
    position, end = 0, len(text.rstrip("; \t\r\n"))
    while position < end:
        command = re.compile(_SED_COMMAND).match(text, position)
        if command is None:
            yield _UNREADABLE
            return
        if command["runs"]:
            yield _RUNS
        if command["file"] is not None and is_file(Word(command["file"])):
            yield _WRITES
            yield from use.accesses([Word(command["file"])])
        position = command.end()


def awk(use: Use) -> Facts:
    """`>` redirects only within a print statement, outside any brackets."""
    text = _program(use, "-e", "--source")
    if text is None:
        yield _UNREADABLE
        return
    position, depth, previous = 0, 0, ""
    print_depth: int | None = None
    while found := re.compile(_AWK_TOKEN).search(text, position):
        token, position = found[0], found.end()
        if token == "/" and not _ends_a_value(previous):
            pattern = re.compile(_AWK_PATTERN).match(text, position)
            if pattern is None:
                yield _UNREADABLE
                return
            token, position = '""', pattern.end()
        elif token in ("system", "|", "@"):
            yield _RUNS
        elif token in (">", ">>") and depth == print_depth:
            target = re.compile(_AWK_TOKEN).search(text, position)
            if target is None or is_file(Word(target[0].strip('"'))):
                named = [Word(target[0][1:-1])] if target and target[0][0] == '"' else []
                yield _WRITES
                yield from use.accesses(named)
        elif token in _AWK_PRINTING:
            print_depth = depth
        elif token in (";", "}") or (token == "\n" and previous not in (",", "&&", "||", "?", ":")):
            print_depth = None
        depth += (token in ("(", "[")) - (token in (")", "]"))
        previous = token


def _ends_a_value(token: str) -> bool:
    """After a value, a slash divides; elsewhere it starts a pattern."""
    if token in ("", "return", *_AWK_PRINTING):
        return False
    return token in ("++", "--") or token[-1].isalnum() or token[-1] in f'_.")]{UNKNOWN}'
