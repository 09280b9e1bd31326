"""tree-sitter-bash, and the ways round its gaps.

The tree gives the structure. Words and operators are read from the text itself, because the grammar
splits some words (`$A/$B/c`) and joins others.
"""

import re
import time
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from warden.analysis.shell.limits import MAX_PARSE_SECONDS, MAX_PIPES, LimitError

REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})

_BASH = Language(tree_sitter_bash.language())
_CHAINS = frozenset({"list", "pipeline", "negated_command"})
_CHUNK = 1024
_BEFORE_COMPOUND = rb"(?= +[{(]| +(?:for|while|if) )"
# What the grammar misreads, the pattern for where it does, and a stand-in of the same length and structure.
# Most text has none of them, and so no pattern is compiled.
_STAND_INS = (
    (b"<<<", rb"<<<", b"<  "),
    (b"<>", rb"<>", b"< "),
    (b"\n\\", rb"\n\\(?=\w)", b"\n_"),
    (b" 0<", rb" 0<", b" 3<"),
    (b"time", rb"\btime" + _BEFORE_COMPOUND, b"    "),
    (b"coproc", rb"\bcoproc" + _BEFORE_COMPOUND, b"      "),
)
_CONTINUED_LINE = re.compile(rb"\\\n|(?<=\|)\s+(?=[^|\s])")
_PIPE = re.compile(rb"(?<!\|)\|(?!\|)")


def syntax_tree(text: str) -> Node:
    """The root. Its byte offsets are indexes into `text`."""
    source = text.encode("ascii", "replace")
    for misread, where, stand_in in _STAND_INS:
        if misread in source:
            source = re.sub(where, stand_in, source)
    parser = Parser(_BASH)  # a parser belongs to one thread
    if len(source) <= _CHUNK:
        return parser.parse(source).root_node

    # The grammar is quadratic on some input. Most of it can be cut short; a broken pipeline cannot.
    if source.count(b"|") > MAX_PIPES and any(
        len(_PIPE.findall(line)) > MAX_PIPES for line in _CONTINUED_LINE.sub(b" ", source).splitlines()
    ):
        raise LimitError(f"has a line past the limit of {MAX_PIPES:,} pipes")
    deadline = time.thread_time() + MAX_PARSE_SECONDS
    tree = parser.parse(lambda at, _: source[at : at + _CHUNK] if time.thread_time() < deadline else b"")
    if time.thread_time() >= deadline:
        raise LimitError(f"takes longer to parse than the limit of {MAX_PARSE_SECONDS:g} s")
    return tree.root_node


class Stage(NamedTuple):
    node: Node | None  # None for a redirect that stands alone
    redirects: list[Node]


def pipelines(nodes: list[Node]) -> list[list[Stage]]:
    """Statements as a flat run of pipelines.

    The grammar nests lists to any depth, hangs a command's redirects on the whole list before it, and puts
    the rest of a line inside its here-document.
    """
    found: list[list[Stage]] = []
    piped = False
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in _CHAINS or (kind == "redirected_statement" and node.child_by_field_name("body")):
            pending.extend(reversed(node.children))
        elif kind in ("|", "|&"):
            piped = bool(found)
        elif kind in REDIRECTS:
            if not found:
                found.append([Stage(None, [])])
            found[-1][-1].redirects.append(node)
            if kind == "heredoc_redirect":
                pending.extend(reversed(_rest_of_line(node)))
        elif node.is_named and kind != "comment":
            alone = kind == "redirected_statement"
            if not piped:
                found.append([])
            found[-1].append(Stage(None if alone else node, []))
            piped = False
            if alone:
                pending.extend(reversed(node.children))
    return found


def _rest_of_line(heredoc: Node) -> list[Node]:
    inside = [child for child in heredoc.children if child.type in REDIRECTS or child.type == "pipeline"]
    return inside + heredoc.children_by_field_name("right")


def hides_redirect(node: Node) -> bool:
    """The grammar reads `[ a > b ]` as a comparison. The shell writes the file b."""
    pending = [*node.children] if node.type == "test_command" and node.children[0].type == "[" else []
    while pending:
        node = pending.pop()
        if node.type in (">", ">>", ">="):
            return True
        if node.type.endswith(("_expression", "_redirect", "redirected_statement")):
            pending += node.children
    return False


def substitutions(node: Node) -> dict[int, Node]:
    """The outermost `$(...)`, `<(...)` and `>(...)` within a node, by where each one's parenthesis opens."""
    found = {}
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in ("command_substitution", "process_substitution"):
            found[node.children[0].end_byte - 1] = node
        else:
            pending.extend(node.named_children)
    return found
