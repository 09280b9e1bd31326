"""The commands of a whole script, each with its place in the syntax tree."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from warden.analysis.shell.model import UNKNOWN, Command, Stream, Word
from warden.analysis.shell.redirects import Redirection
from warden.analysis.shell.scope import Scope
from warden.analysis.shell.walk import _Function, _Walk
from warden.analysis.shell.wrappers import wrapped

_BRANCHES = frozenset({"elif_clause", "else_clause", "case_item", "do_group"})
_SELDOM_FAIL = ("cd ", "echo ", "export ", "mkdir ", "cat", "source ", ". ")
_CALLS_FOLLOWED = 2  # of each function, unless it may start another script each time
_MOST_STEPS = 100  # after so many commands, only a function that may end the script is followed
_NAMES_SCRIPT = re.compile(r"\.(?:sh|py|[cm]?[jt]s)\b")


class Place(NamedTuple):
    text: str
    node: Node

    def text_of(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    def outwards(self) -> Iterator[tuple[Node, Node]]:
        """Each node with its parent, from the command up."""
        node = self.node
        while parent := node.parent:
            yield node, parent
            node = parent

    @property
    def in_function(self) -> bool:
        return any(parent.type == "function_definition" for _, parent in self.outwards())

    @property
    def in_branch(self) -> bool:
        for node, parent in self.outwards():
            if parent.type in _BRANCHES:
                return True
            if parent.type == "if_statement" and node not in parent.children_by_field_name("condition"):
                return True
            if parent.type == "list" and node != parent.children[0]:
                before = self.text_of(parent.children[0]).split("&&")
                plain = all(each.strip().startswith(_SELDOM_FAIL) and "|" not in each for each in before)
                if parent.children[1].type == "||" or not plain:
                    return True
        return False


class Step(NamedTuple):
    command: Command
    places: tuple[Place, ...]  # the calls, substitutions and `sh -c` that lead to it, and then its own
    wrappers: tuple[str, ...]  # the programs that start it, such as `env` or `npx`
    is_function: bool


class Trace(_Walk):
    """Raises LimitError. `include` gives the text of a sourced file, and `output` what a command prints."""

    def __init__(
        self, include: Callable[[Command], str | None], output: Callable[[Command], str | None]
    ) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self.complete = True
        self._include, self._output = include, output
        self._places: tuple[Place, ...] = ()
        self._wrappers: tuple[str, ...] = ()
        self._calls: Counter[_Function] = Counter()

    def follow(self, text: str, folder: str, variables: Mapping[str, str], words: Sequence[Word]) -> None:
        """`words` are $0 and the arguments."""
        scope = Scope(folder, {name: Word(value) for name, value in variables.items()})
        scope.positional, scope.variables["BASH_SOURCE"] = words, words[0]
        self.script(text, scope, Stream())

    def _simple(
        self, text: str, node: Node, later: list[Node], scope: Scope, redirection: Redirection
    ) -> Stream:
        outer, place = (self._places, self._wrappers), Place(text, node)
        self._places, self._wrappers = (*self._places, place), ()
        folder, before = scope.folder, dict(scope.variables)
        output = super()._simple(text, node, later, scope, redirection)
        self._places, self._wrappers = outer
        if node.prev_sibling and node.prev_sibling.type == "||":
            output = Stream("", output.sources)  # in `$(a || b)`, a is taken to succeed
        elif output.text.strip(UNKNOWN) and place.in_branch:
            output = Stream(UNKNOWN, output.sources)
        # What only one branch changes is not known afterwards.
        if (scope.folder != folder or scope.variables != before) and place.in_branch:
            scope.folder = folder if scope.folder == folder else UNKNOWN
            for name, value in before.items():
                if scope.variables[name].text != value.text:
                    scope.variables[name] = Word(UNKNOWN)
        return output

    def _run(self, command: Command, scope: Scope) -> Stream:
        is_function = bool(command.words) and command.words[0].text in self._functions
        wraps = not is_function and bool(wrapped(command))
        step = Step(command._replace(is_wrapper=wraps), self._places, self._wrappers, is_function)
        self.steps.append(step)
        if command.program in ("source", ".") and (text := self._include(command)) is not None:
            outer, scope.variables["BASH_SOURCE"] = scope.variables["BASH_SOURCE"], command.arguments[0]
            output = self.script(text, scope, command.input)
            scope.variables["BASH_SOURCE"] = outer
            return output
        if (known := self._output(command)) is not None:
            return Stream(known, (command,))
        self._wrappers += (command.program,)
        output = super()._run(command, scope)
        self._wrappers = step.wrappers
        return output

    def _call(self, function: _Function, call: Command | None, scope: Scope, given: Stream) -> Stream:
        self._calls[function] += 1
        said = [function.text[each.start_byte : each.end_byte] for each in function.body]
        said += [word.text for word in call.words] if call else []
        if self._calls[function] > _CALLS_FOLLOWED and not any(map(_NAMES_SCRIPT.search, said)):
            return Stream()
        if len(self.steps) > _MOST_STEPS and not any("exit" in each for each in said):
            self.complete = False
            return Stream()
        return super()._call(function, call, scope, given)

    def _loop(self, text: str, node: Node, scope: Scope, given: Stream) -> Stream:
        for listed in node.children_by_field_name("value"):
            self._expander(text, node, scope).whole(listed.start_byte, listed.end_byte)
        if variable := node.child_by_field_name("variable"):
            scope.assign(text[variable.start_byte : variable.end_byte], Word(UNKNOWN))
        return self._statements(text, node.children_by_field_name("body"), scope, given)
