"""No file imports itself by way of others, and few imports stand inside functions.

import-linter's `acyclic_siblings` is not used: it misses a cycle between a package and a file in it.
"""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MOST_INSIDE_FUNCTIONS = 70


@pytest.fixture(scope="module")
def modules():
    files = [
        file for name in ("warden", "standing_orders", "rollback") for file in (ROOT / name).rglob("*.py")
    ]
    names = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    return {
        name.removesuffix(".__init__"): list(imports_in(ast.parse(file.read_bytes())))
        for name, file in zip(names, files, strict=True)
    }


def imports_in(node, in_function=False):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import | ast.ImportFrom):
            yield child, in_function
        elif not isinstance(child, ast.expr):
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            yield from imports_in(child, in_function or is_function)


def imported(statement, modules):
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            yield alias.name
        else:
            assert not statement.level, "Imports are absolute."
            name = f"{statement.module}.{alias.name}"
            yield name if name in modules else statement.module


def test_there_is_no_cycle_between_files(modules):
    graph = {
        name: {each for statement, _ in imports for each in imported(statement, modules)}
        for name, imports in modules.items()
    }
    assert "rollback.durable" in graph["rollback.store"]
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError, which names the files


def test_few_imports_stand_inside_functions(modules):
    inside = [
        f"{name}:{each.lineno}" for name, imports in modules.items() for each, inner in imports if inner
    ]
    assert len(inside) <= MOST_INSIDE_FUNCTIONS, inside
