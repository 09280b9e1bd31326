"""Follow shell text as a shell would, taking every branch, and list the commands on the way."""

import functools

from tree_sitter import Node

from warden.analysis.shell import grammar, recovery
from warden.analysis.shell.limits import MAX_LENGTH, MAX_STEPS, Budget, LimitError
from warden.analysis.shell.model import UNKNOWN, Command, Script, Stream, Word
from warden.analysis.shell.output import output_of
from warden.analysis.shell.redirects import Redirection
from warden.analysis.shell.scope import Scope, join_words
from warden.analysis.shell.words import Expander, closing
from warden.analysis.shell.wrappers import ShellText, wrapped
from warden.base.paths import Paths

_SIMPLE = frozenset(
    {"command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments"}
)
_GROUPS = frozenset(
    {"compound_statement", "do_group", "if_statement", "elif_clause", "else_clause", "while_statement"}
    | {"case_statement", "case_item", "c_style_for_statement", "ERROR"}
)
_SAME_SHELL = frozenset({"eval", "source", ".", "command", "builtin", "time"})
# Past this much work, a loop's body is followed once, with its variable unknown.
_UNROLLING_STEPS = MAX_STEPS // 10
_NO_INPUT = Stream()


@functools.lru_cache(maxsize=4)  # every gate asks about the same call
def parse(text: str, folder: str, paths: Paths) -> Script:
    """The commands that `text` would run in `folder` ("" if that is not known). Raises LimitError.

    Only HOME and the XDG folders start out known. Where branches give a variable or the working folder
    different values, the last one written counts.
    """
    if len(text) > MAX_LENGTH:
        raise LimitError(f"is longer than the limit of {MAX_LENGTH:,} characters")
    known = {"HOME": paths.home, "XDG_CONFIG_HOME": paths.config_home, "XDG_STATE_HOME": paths.state_home}
    scope = Scope(folder or UNKNOWN, {name: Word(str(path)) for name, path in known.items()})
    walk = _Walk()
    walk.script(text.removeprefix("\ufeff"), scope, _NO_INPUT)
    walk.uncalled_functions(scope)
    assigned = frozenset(" ".join(scope.assigned).split())
    return Script(tuple(walk.commands), walk.clean, assigned, frozenset(walk.captured))


class _Function:
    def __init__(self, text: str, body: list[Node]) -> None:
        self.text, self.body = text, body
        self.called = self.running = False


class _Walk:
    """Each method takes the standard input of what it follows, and returns its standard output."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.captured: list[Command] = []
        self.clean = True
        self._budget = Budget()
        self._functions: dict[str, _Function] = {}
        self._definitions: list[_Function] = []
        self._recovering = False

    def script(self, text: str, scope: Scope, given: Stream) -> Stream:
        self._budget.spend(1, len(text))
        # The grammar takes a NUL for the end of the text.
        root = grammar.syntax_tree(text.replace(UNKNOWN, "_"))
        if not root.has_error:
            return self._statements(text, root.children, scope, given)
        self.clean = False
        if self._recovering:
            return self._statements(text, root.children, scope, given)
        if "<<" not in text:  # a broken tree takes the lines of a here-document for commands
            self._statements(text, root.children, self._fork(scope), given)
        self._recovering = True
        for piece in recovery.pieces(text):
            self._budget.spend(5)
            self.script(piece, scope, given)
        self._recovering = False
        return _NO_INPUT

    def uncalled_functions(self, scope: Scope) -> None:
        """A shell that lives on can call them later."""
        for function in self._definitions:
            if not function.called:
                self._call(function, None, scope, _NO_INPUT)

    def _fork(self, scope: Scope) -> Scope:
        self._budget.spend(0, len(scope.variables))
        return scope.fork()

    def _statements(self, text: str, nodes: list[Node], scope: Scope, given: Stream) -> Stream:
        outputs = []
        with self._budget:
            for stages in grammar.pipelines(nodes):
                stream = given
                for stage in stages:
                    stream = self._stage(text, stage, self._fork(scope) if len(stages) > 1 else scope, stream)
                outputs.append(stream)
        return self._joined(outputs)

    def _joined(self, outputs: list[Stream]) -> Stream:
        if len(outputs) == 1:
            return outputs[0]
        self._budget.spend(0, sum(len(output.text) for output in outputs))
        sources = tuple(source for output in outputs for source in output.sources)
        return Stream("".join(output.text for output in outputs), sources)

    def _stage(self, text: str, stage: grammar.Stage, scope: Scope, given: Stream) -> Stream:
        node = stage.node
        self._budget.spend(1, len(scope.exported))
        redirection = Redirection(given)
        if node is not None and node.type in _SIMPLE:
            return self._simple(text, node, stage.redirects, scope, redirection)
        for redirect in stage.redirects:
            redirection.read(redirect, self._expander(text, redirect, scope))
        if redirection.files:
            self.commands.append(Command((), scope.folder, scope.exported, tuple(redirection.files)))
        if node is None:
            return Stream(UNKNOWN, tuple(self.commands[-1:]))  # as in `$(<file)`
        return self._compound(text, node, scope, redirection.input)

    def _compound(self, text: str, node: Node, scope: Scope, given: Stream) -> Stream:
        if node.type == "for_statement":
            return self._loop(text, node, scope, given)
        if node.type == "subshell":
            return self._statements(text, node.children, self._fork(scope), given)
        if node.type in _GROUPS:
            return self._statements(text, node.children, scope, given)
        if node.type == "function_definition":
            name, *body = node.named_children
            self._definitions.append(_Function(text, body))
            self._functions[text[name.start_byte : name.end_byte]] = self._definitions[-1]
        elif not node.type.startswith("heredoc"):
            self.clean &= not grammar.hides_redirect(node)
            # A test, a pattern or a sum runs only the substitutions inside it.
            self._expander(text, node, scope).whole(node.start_byte, node.end_byte)
        return Stream("")

    def _loop(self, text: str, node: Node, scope: Scope, given: Stream) -> Stream:
        variable, listed = node.child_by_field_name("variable"), node.children_by_field_name("value")
        values = [scope.value("@") or Word(UNKNOWN)]
        if listed:
            values = self._expander(text, node, scope).words(listed[0].start_byte, listed[-1].end_byte)
        name = text[variable.start_byte : variable.end_byte] if variable else ""
        outputs = []
        for index, value in enumerate(values):
            too_long = self._budget.steps > _UNROLLING_STEPS and index < len(values) - 1
            scope.assign(name, join_words(values[index:], "").with_text(UNKNOWN) if too_long else value)
            outputs.append(self._statements(text, node.children_by_field_name("body"), scope, given))
            if too_long:
                break
        return self._joined(outputs)

    def _simple(
        self, text: str, node: Node, later: list[Node], scope: Scope, redirection: Redirection
    ) -> Stream:
        expander = self._expander(text, node, scope)
        inside = [child for child in node.children if child.type in grammar.REDIRECTS]
        starts = [node.start_byte, *(redirect.end_byte for redirect in inside)]
        ends = [*(redirect.start_byte for redirect in inside), node.end_byte]
        assignments: dict[str, Word] = {}
        words: list[Word] = []
        for start, end in zip(starts, ends, strict=True):
            if words:
                words += expander.words(start, end)
            else:
                assigned, words = expander.command(start, end)
                assignments |= assigned
        for redirect in inside + later:
            redirection.read(redirect, self._expander(text, redirect, scope))
        words += redirection.arguments
        if not words:
            for name, value in assignments.items():
                scope.assign(name, value)
            if not redirection.files:
                return Stream("")
        environment = {**scope.exported, **assignments} if assignments else scope.exported
        command = Command(
            tuple(words), scope.folder, environment, tuple(redirection.files), redirection.input
        )
        output = self._run(command, scope)
        diverted = any(file.descriptor == 1 and file.target.known for file in redirection.files)
        return Stream("") if diverted else output

    def _run(self, command: Command, scope: Scope) -> Stream:
        function = self._functions.get(command.words[0].text) if command.words else None
        if function and not function.running:
            self.commands.append(command._replace(is_wrapper=True))
            return self._call(function, command, scope, command.input)
        inner = wrapped(command)
        if not inner:
            self.commands.append(command)
            scope.follow(command)
            output = output_of(command)
            self._budget.spend(0, len(output))
            return Stream("" if command.program == "cd" else output, (command,))

        self.commands.append(command if command.program == "find" else command._replace(is_wrapper=True))
        outputs = []
        with self._budget:
            for each in inner:
                child = scope if command.program in _SAME_SHELL else self._fork(scope)
                if isinstance(each, ShellText):
                    if child is not scope:
                        child.folder, child.positional = each.folder, each.positional
                        child.variables.update(command.environment)
                        child.exported = command.environment
                    outputs.append(self.script(each.text, child, each.input))
                else:
                    self._budget.spend(len(each.words), sum(len(word.text) for word in each.words))
                    outputs.append(self._run(each, child))
        return self._joined(outputs)

    def _call(self, function: _Function, call: Command | None, scope: Scope, given: Stream) -> Stream:
        outer, scope.positional = scope.positional, call.words if call else None
        function.called = function.running = True
        output = self._statements(function.text, function.body, scope, given)
        function.running, scope.positional = False, outer
        return output

    def _expander(self, text: str, node: Node, scope: Scope) -> Expander:
        nodes: dict[int, Node] | None = None

        def as_word(output: Stream) -> Word:
            self.captured += output.sources
            return Word(output.text.rstrip("\n"), sources=output.sources)

        def substitute_text(inner: str) -> Word:
            return as_word(self.script(inner, self._fork(scope), _NO_INPUT))

        def substitute_at(opening: int) -> tuple[Word, int]:
            nonlocal nodes
            if nodes is None:
                nodes = grammar.substitutions(node)
            if found := nodes.get(opening):
                output = self._statements(text, found.children, self._fork(scope), _NO_INPUT)
                return as_word(output), max(found.end_byte, opening + 1)
            close = closing(text, opening, node.end_byte)
            return substitute_text(text[opening + 1 : close]), close + 1

        return Expander(text, scope, self._budget, substitute_at, substitute_text)
