"""Reading YAML 1.1 with PyYAML: its value, where each node lies, and errors that quote nothing."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from standing_orders.document import MAX_DEPTH, ParseError, TooDeep

MAX_NODES = 500_000  # with aliases written out, since a few lines of them can stand for billions

_QUOTED = re.compile(r"""(?:,? but (?:found|got) .*)| (?!'[:,\]}-]')['"].*['"]""")
_Base: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class Node:
    start: int  # of its anchor or tag, if it has one
    end: int
    text: str | None = None  # of a scalar
    children: "list[Node] | None" = None  # of a collection; a mapping's keys and values take turns
    inside: int | None = None  # just past the opening bracket, in flow style
    size: int = 1
    height: int = 0
    anchor: str | None = field(default=None, repr=False)


class _Loader(_Base):  # type: ignore[misc]
    """Gives only what JSON can hold, as kept copies are JSON: keys, dates and binary stay as written."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[str, Any]:
        self.flatten_mapping(node)
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise ParseError(f"{_at(key.start_mark)}: a key is a list or a mapping")
        return {key.value: self.construct_object(value, deep) for key, value in node.value}

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        try:
            value = super().construct_object(node, True)
        except ParseError:
            raise
        except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError):
            raise ParseError(f"{_at(node.start_mark)}: the value does not fit its tag or type") from None
        if isinstance(node, yaml.ScalarNode):
            return value if isinstance(value, str | int | float | None) and value == value else node.value
        return dict.fromkeys(value) if isinstance(value, set) else value


def read(text: str) -> tuple[dict[str, Any], Node | None]:
    """The value and the root node, which a file of comments lacks. Raises ParseError."""
    try:
        root = _tree(text)  # first, as it refuses what would exhaust the loader
        value = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        is_tab = mark is not None and text[mark.index : mark.index + 1] == "\t"
        cause = "YAML allows no tab here" if is_tab else _QUOTED.sub("", error.problem or "")
        raise ParseError(f"{_at(mark)}: {cause}") from None
    except yaml.YAMLError:
        raise ParseError("the file holds a control character (was it saved as UTF-16?)") from None
    if value is None:
        return {}, None
    if not isinstance(value, dict):
        raise ParseError("line 1, column 1: the top level is not a mapping")
    return value, root


def _tree(text: str) -> Node | None:
    top = Node(0, 0, children=[])
    opened, anchored = [top], dict[str, Node]()
    for event in yaml.parse(text, _Loader):
        assert event.start_mark and event.end_mark
        node = Node(event.start_mark.index, event.end_mark.index, anchor=getattr(event, "anchor", None))
        if isinstance(event, yaml.CollectionStartEvent):
            node.children, node.inside = [], node.end if event.flow_style else None
            opened.append(node)
        elif isinstance(event, yaml.CollectionEndEvent):
            end, node = node.end, opened.pop()
            node.end = node.children[-1].end if node.children and node.inside is None else end
        elif isinstance(event, yaml.ScalarEvent):
            node.text = event.value
            if event.style in ("|", ">"):  # it ends after its last line break, and other nodes before
                node.end -= 2 if text.endswith("\r\n", 0, node.end) else text.endswith("\n", 0, node.end)
        elif isinstance(event, yaml.AliasEvent):
            if node.anchor not in anchored:
                raise ParseError(f"{_at(event.start_mark)}: an alias has no finished anchor before it")
            original = anchored[node.anchor]
            node.size, node.height, node.anchor = original.size, original.height, None
        else:
            continue
        if len(opened) + node.height > MAX_DEPTH + 1:
            raise TooDeep
        if node is not opened[-1]:
            _attach(node, opened[-1])
            if node.anchor:
                anchored[node.anchor] = node
    return top.children[0] if top.children else None


def _attach(node: Node, parent: Node) -> None:
    assert parent.children is not None
    parent.children.append(node)
    parent.size += node.size
    parent.height = max(parent.height, node.height + 1)
    if parent.size > MAX_NODES:
        raise ParseError(f"more values than the limit of {MAX_NODES:,}, counting those that aliases repeat")


def _at(mark: Any) -> str:
    return f"line {mark.line + 1}, column {mark.column + 1}"
