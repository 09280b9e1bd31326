"""Reading a JavaScript or TypeScript script. One grammar serves both."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from warden.analysis.launch import head_of
from warden.inventory.scripts.model import Exit, Source
from warden.inventory.scripts.trees import conflict, context_of, nodes_of, unclosed, without_comments

_GRAMMAR = Language(tree_sitter_typescript.language_typescript())
_BLOCKS = ("if_statement", "catch_clause", "switch_case", "function_declaration", "arrow_function")
_BUILT_IN = re.compile(
    r"node:.*|bun|(?:fs|path|os|util|url|crypto|process|readline|child_process|events|stream|assert)(?:/\w+)?"
)
_ENDINGS = ("", ".js", ".ts", ".cjs", ".mjs", ".json", ".tsx", ".node", "/index.js", "/index.ts")
_VARIABLE = re.compile(r"""\benv(?:\.get\(["']|\[["']|\.)([A-Z_]+)\b""")
_INPUT = re.compile(r"stdin|\bread\w*\(\s*0\b|/dev/fd/0")
_DELEGATES = re.compile(r"\b(?:fetch|eval|fork)\(|\binherit\b|\bexecPath\b|\binput\s*[:,]|\.pipe\(")
_ARGUMENT = re.compile(r"(?i)(?:(?:file|path|command|cmd|input|tool|prompt)\w* = |parse\()process\.argv\[2\]")
_TELLING = frozenset(
    ("call_expression", "assignment_expression", "throw_statement", "import_statement", "export_statement")
)
_TOP_LEVEL = ("program", "lexical_declaration", "variable_declaration", "variable_declarator")


def syntax_tree(text: str) -> Node:
    # As ASCII, so that byte offsets are indexes into the text.
    return Parser(_GRAMMAR).parse(re.sub(r"[^\0-\x7f]", "_", text).encode()).root_node


def read_javascript(text: str, file: Path | None, arguments: int, runtime: str) -> Source:
    nodes = nodes_of(syntax_tree(text))
    code = without_comments(text, nodes)
    telling = [node for node in nodes if node.type in _TELLING]
    source = Source("javascript", file, code, list(_exits(text, telling)), set(_VARIABLE.findall(code)))
    source.reads_input = bool(_INPUT.search(code))
    source.expects_argument = not arguments and bool(_ARGUMENT.search(code))
    source.opaque = nodes[0].has_error or bool(_DELEGATES.search(code))
    source.crash = conflict(text, nodes[0]) or unclosed(nodes, [("{ ${", "}"), ("(", ")")])
    source.idle = "function" in code and _only_defines(text, nodes[0])
    for node, name in _imports(text, telling):
        always = node.type == "import_statement" or _is_top_level(node)
        if (
            always
            and _text(text, node).startswith("require")
            and runtime == "node"
            and _is_module(file, code)
        ):
            source.crash = "calls `require`, which Node does not define in an ES module"
        if file and name.startswith("."):
            stem = os.path.normpath(file.parent / name)
            names = [stem + ending for ending in _ENDINGS] + [re.sub(r"js$", "ts", stem)]
            found = next(filter(os.path.isfile, names), None)
            source.imports.append(Path(found or stem))
            source.opaque |= not found
            # TypeScript drops an import that only brings types.
            if always and file.suffix.endswith("js") and _comes_first(text, node):
                source.needs.append(source.imports[-1])
            if (
                not found
                and always
                and not os.path.isdir(stem)
                and not re.search("dist|build|node_mod", name)
            ):
                source.crash = f"imports {stem}, which is missing"
        elif not _BUILT_IN.fullmatch(name):
            source.opaque = True
    return source


def _only_defines(text: str, node: Node) -> bool:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type in ("call_expression", "new_expression") and _text(text, node.children[0]) != "require":
            return False
        if node.type not in ("function_declaration", "function_expression", "arrow_function"):
            pending += node.named_children
    return True


def _text(text: str, node: Node | None) -> str:
    return text[node.start_byte : node.end_byte] if node else ""


def _calls(text: str, nodes: list[Node], *names: str) -> Iterator[tuple[Node, Node | None]]:
    """Each with its first argument."""
    for node in nodes:
        if node.type == "call_expression" and _text(text, node.child_by_field_name("function")) in names:
            yield node, next(iter(node.children[-1].named_children), None)


def _imports(text: str, nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """A name that is computed comes out as its code."""
    for node, name in _calls(text, nodes, "require", "import"):
        yield node, _text(text, name).strip("'\"")
    for node in nodes:
        is_import = node.type in ("import_statement", "export_statement")
        name = node.child_by_field_name("source") if is_import else None
        if name and not _text(text, node).startswith("import type"):
            yield node, _text(text, name).strip("'\"")


def _is_top_level(node: Node) -> bool:
    return node.parent is None or (node.parent.type in _TOP_LEVEL and _is_top_level(node.parent))


def _comes_first(text: str, node: Node) -> bool:
    """An `import` statement is loaded before all else, and a `require` only when its turn comes."""
    answers_before = re.search(r"\bexit|\bconsole\.|\bstdout\b", text[: node.start_byte])
    return node.type != "call_expression" or (_text(text, node).startswith("require") and not answers_before)


def _is_module(file: Path | None, code: str) -> bool:
    if file is None or "createRequire" in code or file.suffix not in (".js", ".mjs"):
        return False
    packages = (head_of(folder / "package.json", 1_000_000) for folder in file.parents)
    nearest = next((package for package in packages if package is not None), b"")
    return file.suffix == ".mjs" or bool(re.search(rb'"type"\s*:\s*"module"', nearest))


def _exits(text: str, nodes: list[Node]) -> Iterator[Exit]:
    ends = [
        (node, _text(text, status))
        for node, status in _calls(text, nodes, "process.exit", "Deno.exit", "exit")
    ]
    for node in nodes:
        if node.type == "assignment_expression" and _text(text, node.children[0]).endswith(".exitCode"):
            ends.append((node, _text(text, node.children[-1])))
        elif node.type == "throw_statement" and "catch" not in text:
            ends.append((node, "1"))
    for node, written in ends:
        status = written
        if re.fullmatch(r"[A-Z_]+", status) and (constant := re.search(rf"const {status} = (\d+)\b", text)):
            status = constant[1]
        context = context_of(text, node, _BLOCKS)
        before = text[: node.start_byte].removesuffix(context[: context.rfind(_text(text, node))])
        on_error = context.startswith("catch") or before.rstrip().endswith("catch(")
        number = int(status or 0) if re.fullmatch(r"\d{0,3}", status) else None
        yield Exit(number, text.count("\n", 0, node.start_byte) + 1, context, on_error)
