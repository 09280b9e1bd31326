"""Reading shell text: how it ends, what becomes of each command's status, and what it expects."""

import functools
import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path

from tree_sitter import Node

from warden.analysis import launch
from warden.analysis.shell import Stream, Word, grammar
from warden.analysis.shell.trace import Place, Step
from warden.inventory.scripts import programs
from warden.inventory.scripts.model import Exit, Source
from warden.inventory.scripts.trees import conflict, context_of, nodes_of, unclosed, without_comments

_BLOCKS = ("if_statement", "elif_clause", "else_clause", "case_item", "list", "function_definition")
_SEQUENCES = ("program", "compound_statement", "subshell", "if_statement", "elif_clause", "else_clause")
_NOT_STATEMENTS = ("comment", "elif_clause", "else_clause")
_PAIRS = (("if", "fi"), ("do", "done"), ("case", "esac"), ('"', '"'))
_BASH_ONLY = {
    "[[": "`[[ ]]`",
    "array": "an array",
    "function": "the word `function`",
    "process_substitution": "`<( )`",
}
_ERREXIT = re.compile(
    r"(?:\bset|^#!\S+(?: -S \w+)?)(?: +[-+]+\w+(?:(?<=[oO]) +\w+)?)* +-[a-zA-Z]*(?:e|o errexit)"
    r"|\btrap .*\bERR\b"
)
_KEEPS_STATUS = re.compile(
    r"""\$\{?\?|PIPESTATUS|\b(?:exit|return) *(?:$|[;}])|\bwait +[-"$]|\blastpipe\b""", re.MULTILINE
)
_ARGUMENT = re.compile(r"""(?i)(?:file|path|command|cmd|input|tool|prompt)\w*="?\$(?:1|\{1(?::?-)?\})""")
# They neither end the script nor start code that could.
_PREPARING = programs.INERT - {"exit", "return"} | programs.FILTERS | {"date", "dirname", "mkdir", "realpath"}
_STARTS_ITSELF = re.compile(r"""(?m)\bexec\b.* ["']?\$\{?0\}?["']?(?: |$)""")
_NO_HOME = {"HOME": os.devnull}
_GIVES_UP = re.compile(r"(?:true|:|exit\b.*|echo\b.*|printf\b.*|\{.*\bexit\b.*\})", re.DOTALL)


def read_shell(text: str, file: Path | None, arguments: int) -> tuple[Source, set[str]]:
    """What the text alone says, and the variables that it leaves unquoted in a command."""
    source, unquoted = _read_shell(text, file, arguments)
    return replace(source, exits=[]), unquoted


@functools.lru_cache(maxsize=32)  # hooks share the files that they source
def _read_shell(text: str, file: Path | None, arguments: int) -> tuple[Source, set[str]]:
    nodes = nodes_of(grammar.syntax_tree(text))
    code = without_comments(text, nodes)
    source = Source("shell", file, code, opaque=nodes[0].has_error, crash=unclosed(nodes, _PAIRS))
    used = [Place(text, node) for node in nodes if node.type == "variable_name"]
    used = [place for place in used if place.node.parent and place.node.parent.type.endswith("expansion")]
    source.variables = {place.text_of(place.node) for place in used}
    source.reads_input = bool(re.search(r"/dev/stdin|<&0|/dev/fd/0", code))
    for node in nodes:
        if node.type == "variable_assignment" and not arguments and _ARGUMENT.match(text, node.start_byte):
            source.expects_argument |= not Place(text, node).in_function
        if node.type in _BASH_ONLY or (
            node.type == "file_redirect" and text.startswith("<<<", node.start_byte)
        ):
            source.bash_only = source.bash_only or _BASH_ONLY.get(node.type, "`<<<`")
    if file is None and nodes[0].has_error and code.count("'") % 2 and not re.search(r'["\\]', code):
        source.crash = "has a syntax error: a `'` is missing"
    source.crash = conflict(text, nodes[0]) or source.crash
    if source.crash and bash_accepts(text):
        source.crash = ""
    return source, {place.text_of(place.node) for place in used if not file and _is_unquoted(place)}


def bash_accepts(text: str) -> bool:
    """The grammar misreads some valid scripts, so bash has the last word. With -n it runs nothing."""
    if _STARTS_ITSELF.search(text):  # the rest may be in another language
        return True
    try:
        command, data = ["/bin/bash", "-O", "extglob", "-n"], text.encode(errors="replace")
        return not subprocess.run(
            command, input=data, capture_output=True, env=_NO_HOME, timeout=5
        ).returncode
    except (OSError, subprocess.TimeoutExpired):
        return False


def _is_unquoted(place: Place) -> bool:
    for _, parent in place.outwards():
        if parent.type in ("string", "variable_assignment", "test_command", "heredoc_body"):
            return False
        if parent.type == "command":
            return not place.text_of(parent).startswith(("echo", "printf"))
    return False


def options_in(steps: list[Step]) -> str:
    """As `set` commands. A sourced file or `bash -o pipefail -c` sets options that a text does not show."""
    lines = []
    for step in steps:
        words, name = [word.text for word in step.command.words], step.command.program
        if name in ("set", "shopt") or (name in launch.SHELLS and not launch.script_of(words)):
            lines.append(" ".join(["set", *words[1:]]))
    return "\n".join(lines)


def needed_source(steps: list[Step], index: int, read: list[tuple[Word, ...]]) -> bool:
    """Whether this step sources a file, and `set -e` would end the script there before it could answer.

    `read` holds the words of the `source` commands whose files are among the steps.
    """
    command = steps[index].command
    if command.program not in ("source", ".") or not _is_on_top(steps[index]):
        return False
    path = command.arguments[0].text if command.arguments else ""
    for step in steps[:index]:
        earlier, place = step.command, step.places[-1]
        is_harmless = (
            earlier.program in _PREPARING or earlier.words in read or step.is_function or not earlier.words
        )
        relents = earlier.program == "set" and "+" in place.text_of(place.node)
        named = [*earlier.words, *(each.target for each in earlier.redirects)]
        may_write_it = any(word.text.endswith(os.path.basename(path)) for word in named)
        if relents or may_write_it or not is_harmless:
            return False
    is_strict = _ERREXIT.search(options_in([step for step in steps[:index] if _is_on_top(step)]))
    return bool(is_strict) and "/" in path  # a bare name is also looked up on the PATH


def _is_on_top(step: Step) -> bool:
    node = step.places[0].node
    in_background = node.next_sibling is not None and node.next_sibling.type == "&"
    return (
        len(step.places) == 1
        and not in_background
        and node.parent is not None
        and node.parent.type == "program"
    )


def exit_of(step: Step, options: str) -> Exit:
    place = step.places[-1]
    literal = re.fullmatch(r"""exit +["']?(\d{1,3})["']?""", place.text_of(place.node))
    status = int(literal[1]) if literal else None
    named = re.fullmatch(r"""exit +"?\$\{?([A-Z_]+)\}?"?""", place.text_of(place.node))
    values = re.findall(rf"\b{named[1]}\b(?<![${{]{named[1]})(=\d+\b)?", place.text) if named else []
    if len(values) == 1 and values[0]:
        status = int(values[0][1:])
    line = place.text.count("\n", 0, place.node.start_byte) + 1
    return Exit(
        status, line, context_of(place.text, place.node, _BLOCKS), lost=status_lost(step, options, exits=True)
    )


def status_lost(step: Step, options: str, *, exits: bool = False) -> str:
    """What surely keeps the command's status from being the script's. `exits`: the command ends its shell."""
    exits |= "exec" in step.wrappers
    for place in reversed(step.places):
        if (place.in_function and not exits) or _has(_KEEPS_STATUS, place.text) or "lastpipe" in options:
            return ""
        for node, parent in place.outwards():
            if parent.type == "function_definition":
                break
            if parent.type == "command_substitution" and not _is_assigned(parent):
                return "it ends only a `$(...)`, whose status nothing takes"
            if not exits and (loss := _loss(place, node, parent, options)):
                return loss
            if parent.type in ("subshell", "command_substitution", "pipeline"):
                if exits and parent.type == "pipeline" and (loss := _loss(place, node, parent, options)):
                    return loss
                exits = False
        if place.in_function:
            if not exits:
                return ""
            continue  # it ends the shell of whatever called the function
        # Whether the outer command started a shell of its own is not followed up.
        if exits and place is not step.places[0] and not _starts_shell(step, place):
            return ""
        exits = False
    return ""


def _is_assigned(substitution: Node) -> bool:
    """Only a bare assignment ends with the status of its `$(...)`."""
    holder = substitution.parent
    holder = holder.parent if holder and holder.type == "string" else holder
    around = holder.parent if holder and holder.type == "variable_assignment" else None
    return around is not None and around.type not in ("declaration_command", "command")


@functools.lru_cache(maxsize=16)  # it is asked for every command of a script
def _has(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.search(text))


def _starts_shell(step: Step, inner: Place) -> bool:
    outer = step.places[step.places.index(inner) - 1]
    return bool(re.match(r"\S*sh ", outer.text_of(outer.node)))


def _loss(place: Place, node: Node, parent: Node, options: str) -> str:
    following = node.next_sibling
    if following and following.type == "&":
        return "`&` runs it in the background"
    if parent.type == "pipeline" and following and "pipefail" not in place.text + options:
        return "a pipe ends with the status of its last command"
    if parent.type == "list" and following and following.type == "||":
        return "the `||` after it replaces the status"
    if parent.type in _SEQUENCES and not (_has(_ERREXIT, place.text) or _has(_ERREXIT, options)):
        later = node.next_named_sibling
        while later and later.type == "comment":
            later = later.next_named_sibling
        if later and later.type not in _NOT_STATEMENTS:
            return "a later command replaces the status"
    return ""


def fallback(step: Step) -> str:
    """What `||` runs if the command fails."""
    place = step.places[-1]
    for node, parent in place.outwards():
        if parent.type == "list" and node == parent.children[0] and parent.children[1].type == "||":
            return place.text_of(parent.children[-1])
    return ""


def is_certain(step: Step) -> bool:
    """Whether it runs on every branch, with nothing to take its place."""
    other = fallback(step)
    if other and not _GIVES_UP.fullmatch(other):
        return False
    return not any(place.in_branch for place in step.places)


def is_last(step: Step) -> bool:
    """Whether it is in the script's last statement, but for an `exit`."""
    place = step.places[0]
    *_, (top, _) = place.outwards()
    return bool(re.fullmatch(r"(?>\s|#.*|exit\b.*)*+", place.text[top.end_byte :]))


def inherits_input(step: Step) -> bool:
    redirected = any(redirect.descriptor == 0 for redirect in step.command.redirects)
    given = step.command.input
    by_cat = [each.program for each in given.sources] == ["cat"] and not given.sources[0].arguments
    return not redirected and (given == Stream() or by_cat)


def always_inherits_input(step: Step) -> bool:
    """On every branch, and not as a variable's default."""
    as_default = any(re.search(r"\$\{\w+:?[-=]", place.text_of(place.node)) for place in step.places)
    return inherits_input(step) and is_certain(step) and not as_default


def is_silenced(step: Step) -> bool:
    return any(each.descriptor == 1 and each.target.text == "/dev/null" for each in step.command.redirects)


def is_chatter(step: Step) -> bool:
    """An `echo` of plain words to standard output, at the script's top level."""
    place, words = step.places[0], step.command.arguments
    plain = bool(words) and bool(re.match(r"[^-{}\"'\s\0]", words[0].text))
    return (
        step.command.program == "echo"
        and _is_on_top(step)
        and plain
        and not re.search(r"\bexec +\d?>", place.text)
    )
