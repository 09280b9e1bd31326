"""What the readers of shell and of JavaScript both need from a tree-sitter tree."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from tree_sitter import Node

CONTEXT_CHARACTERS = 700
CONFLICT = re.compile(r"(?m)^<{7} .*\n(?s:.*?)^>{7} ")
HOLDS_CONFLICT = "holds the markers of a merge conflict"


def nodes_of(root: Node) -> list[Node]:
    found, cursor = [], root.walk()
    while node := cursor.node:
        found.append(node)
        if not cursor.goto_first_child():
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return found
    return found


def without_comments(text: str, nodes: list[Node]) -> str:
    comments = [node for node in nodes if node.type == "comment"]
    starts, ends = [0, *(node.end_byte for node in comments)], [node.start_byte for node in comments]
    return "".join(text[start:end] for start, end in zip(starts, [*ends, len(text)], strict=True))


def unclosed(nodes: list[Node], pairs: Iterable[tuple[str, str]]) -> str:
    """A grammar also rejects some valid text, so only a pair that does not add up counts as an error.

    Once it has lost its way it finds further errors, and then its counts mean nothing.
    """
    if not nodes[0].has_error or sum(node.is_error for node in nodes) > 1:
        return ""
    counts = Counter(node.type for node in nodes if not node.is_missing and not node.is_named)
    for opening, closing in pairs:
        opened = sum(counts[each] for each in opening.split())
        if opened % 2 if opening == closing else opened > counts[closing]:
            return f"has a syntax error: a `{closing}` is missing"
    return ""


def conflict(text: str, root: Node) -> str:
    """Markers in a comment or a string do no harm."""
    for found in CONFLICT.finditer(text) if root.has_error else ():
        node = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if node and node.type not in ("comment", "string_fragment"):
            return HOLDS_CONFLICT
    return ""


def context_of(text: str, node: Node, blocks: Collection[str]) -> str:
    """From the start of the nearest of these blocks to the end of the node's line."""
    block = node.parent
    while block and block.type not in blocks:
        block = block.parent
    while block and block.parent and block.type == block.parent.type == "list":
        block = block.parent
    start = block.start_byte if block else len(text[: node.start_byte].rsplit("\n", 3)[0])
    if not block and text.count("\n", 0, node.start_byte) < 3:
        start = 0
    rest = text[node.end_byte :].partition("\n")[0]
    comment = rest if rest.lstrip("; ").startswith(("#", "//")) else ""
    return text[start : node.end_byte][-CONTEXT_CHARACTERS:] + comment
