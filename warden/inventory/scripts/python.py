"""Reading a Python script."""

import ast
import os
import re
import sys
import warnings
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from warden.inventory.scripts.model import Exit, Source
from warden.inventory.scripts.python_syntax import syntax_error
from warden.inventory.scripts.trees import CONTEXT_CHARACTERS

_LIBRARIES = ("yaml", "dotenv", "toml", "tomli", "bashlex", "rich", "psutil", "typing_extensions")
_VARIABLE = re.compile(r"(?:getenv\(|environ\.get\(|environ\[)'(\w+)'")
_INPUT = re.compile(r"stdin|\binput\(|fileinput|\b(?:open|read)\(0\b")
_DELEGATES = re.compile(
    r"\b(?:runpy|importlib|__import__|urlopen|socket|os\.exec\w+|exec\(|sys\.executable)"
    r"|\b(?:run|call|Popen|system)\(.*(?:input=|stdin=|\.(?:sh|py|js)\b)"
)
_ARGUMENT = re.compile(r"(?i)(?:(?:file|path|command|cmd|input|tool|prompt)\w* = |loads\()sys\.argv\[1\]")
# A change to the search path may put another module in a sibling's place, unless it adds the script's folder.
_MOVES_PATH = re.compile(
    r"sys\.path\b(?!\.append|:|\.insert\(0, (?:str\(Path\(__file__\)(?:\.resolve\(\))?\.parent"
    r"|os\.path\.dirname\((?:os\.path\.abspath\()?__file__)\)+\n)"
)

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def read_python(text: str, file: Path | None, arguments: int) -> Source:
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                tree = ast.parse(text)
            except SyntaxError:
                return Source("python", file, opaque=True, crash=syntax_error(text))
        return _Script(text, tree, file).source(arguments)
    except (ValueError, RecursionError, MemoryError):
        return Source("python", file, opaque=True)


def _only_prepares(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) or ast.unparse(node).startswith("sys.path.")
    return isinstance(node, ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign | _Function)


class _Script:
    def __init__(self, text: str, tree: ast.Module, file: Path | None) -> None:
        self._lines, self._tree, self._file = text.split("\n"), tree, file
        self._nodes: list[ast.AST] = [tree]
        self._parents: dict[ast.AST, ast.AST] = {}
        for node in self._nodes:  # it grows as it is walked
            for child in ast.iter_child_nodes(node):
                self._parents[child] = node
                self._nodes.append(child)

    def source(self, arguments: int) -> Source:
        source = Source("python", self._file, exits=list(self._exits()))
        opening = list(takewhile(_only_prepares, self._tree.body))
        for node in self._nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._follow(node, source, node in opening)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""  # a docstring
        code = source.code = ast.unparse(self._tree)
        if _MOVES_PATH.search(code) or (self._file and os.path.islink(self._file)):
            source.needs = []
        source.variables = set(_VARIABLE.findall(code))
        source.reads_input = bool(_INPUT.search(code))
        source.expects_argument = not arguments and bool(_ARGUMENT.search(code))
        source.opaque |= bool(_DELEGATES.search(code))
        source.idle = self._only_defines()
        return source

    def _only_defines(self) -> bool:
        own = [node for node in self._tree.body if isinstance(node, _Function)]
        calls = (node for node in self._nodes if isinstance(node, ast.Call))
        outside = (ast.unparse(call.func) for call in calls if not self._around(call, _Function))
        plain = bool(own) and not any(function.decorator_list for function in own)
        return plain and all(name == "re.compile" for name in outside)

    def _follow(self, node: ast.Import | ast.ImportFrom, source: Source, is_needed: bool) -> None:
        level = node.level if isinstance(node, ast.ImportFrom) else 0
        for alias in node.names:
            module = alias.name if isinstance(node, ast.Import) else node.module or alias.name
            if not level and module.partition(".")[0] in (*sys.stdlib_module_names, *_LIBRARIES):
                continue
            folders = self._file.parents[max(level - 1, 0) :][:2] if self._file else ()
            endings = (".py", "/__init__.py", f"/{alias.name}.py")
            names = [f"{folder}/{module.replace('.', '/')}{end}" for folder in folders for end in endings]
            found = [Path(name) for name in names if os.path.isfile(name)]
            source.imports += found
            source.opaque |= not found
            if is_needed and found:  # only the nearest folder is sure, and a package there hides a module
                module_file, *package = (Path(name) for name in names[: len(endings)])
                source.needs += package if package[0] in found else [module_file, *package]

    def _exits(self) -> Iterator[Exit]:
        catches = any(isinstance(node, ast.Try) for node in self._nodes)
        renamed = {node.asname: node.name for node in self._nodes if isinstance(node, ast.alias)}
        for node in self._nodes:
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name | ast.Attribute):
                name = (
                    renamed.get(node.func.id, node.func.id)
                    if isinstance(node.func, ast.Name)
                    else node.func.attr
                )
                if name in ("exit", "quit", "_exit", "SystemExit"):
                    lost = "a bare `except` catches the exit" * (name != "_exit" and self._is_caught(node))
                    for exit in self._statuses(node.args[0] if node.args else None, node, ()):
                        yield exit._replace(lost=lost)
                elif name.endswith(("Error", "Exception")) and not catches:
                    yield self._exit(1, node)

    def _is_caught(self, call: ast.Call) -> bool:
        block = self._around(call, ast.Try | _Function)
        if not isinstance(block, ast.Try) or call.lineno > (block.body[-1].end_lineno or 0):
            return False
        handlers = "\n".join(map(ast.unparse, block.handlers))
        return "except:" in handlers and not re.search(r"\braise\b|SystemExit|BaseException", handlers)

    def _statuses(
        self, value: ast.expr | None, at: ast.expr | ast.stmt, seen: tuple[str, ...]
    ) -> Iterator[Exit]:
        """Through constants, and through what the script's own functions return."""
        match value:
            case None | ast.Constant(value=None):
                yield self._exit(0, at)
            case ast.Constant(value=int(status)):
                yield self._exit(status, at)
            case ast.Constant() | ast.JoinedStr():
                yield self._exit(1, at)
            case ast.IfExp():
                yield from self._statuses(value.body, at, seen)
                yield from self._statuses(value.orelse, at, seen)
            case ast.Name(id=name) if (constant := self._constant(name)) is not None:
                yield from self._statuses(constant, at, seen)
            case ast.Call(func=ast.Name(id=name)) if name not in seen and (own := self._functions(name)):
                for node in self._nodes:
                    if isinstance(node, ast.Return) and self._around(node, _Function) in own:
                        yield from self._statuses(node.value, node, (*seen, name))
            case _:
                yield self._exit(None, at)

    def _functions(self, name: str) -> list[ast.AST]:
        return [node for node in self._tree.body if isinstance(node, _Function) and node.name == name]

    def _constant(self, name: str) -> ast.Constant | None:
        names = (node for node in self._nodes if isinstance(node, ast.Name) and node.id == name)
        match [self._parents[node] for node in names if isinstance(node.ctx, ast.Store)]:
            case [ast.Assign(value=ast.Constant() as constant)] if name.isupper():
                return constant
        return None

    def _around(self, node: ast.AST, kinds: object) -> ast.AST | None:
        parent = self._parents.get(node)
        while parent and not isinstance(parent, kinds):  # type: ignore[arg-type]
            parent = self._parents.get(parent)
        return parent

    def _exit(self, status: int | None, node: ast.expr | ast.stmt) -> Exit:
        block = self._around(node, ast.If | ast.ExceptHandler | _Function)
        first = getattr(block, "lineno", max(node.lineno - 3, 1))
        context = "\n".join(self._lines[first - 1 : node.end_lineno])[-CONTEXT_CHARACTERS:]
        return Exit(status, node.lineno, context, bool(self._around(node, ast.ExceptHandler)))
