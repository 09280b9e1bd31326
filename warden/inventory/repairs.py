"""Repairs to a hook's entry, which keep every other byte of its file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from standing_orders import Document
from standing_orders.json5_document import JsoncDocument
from standing_orders.toml_document import TomlDocument
from warden.inventory.model import Hook, Repair, Scope

SYNTAXES: dict[str, type[Document]] = {".json": JsoncDocument, ".toml": TomlDocument}


def change_command(hook: Hook, change: Callable[[str], str]) -> Repair | None:
    """`change` is given the command as earlier repairs have left it."""
    path = (*hook.place, "command")
    return change_document(hook, lambda document: document.set(path, change(document.get(path))))


def set_key(hook: Hook, key: str, value: Any) -> Repair | None:
    return change_document(hook, lambda document: document.set((*hook.place, key), value))


def remove_key(hook: Hook, key: str) -> Repair | None:
    return change_document(hook, lambda document: document.remove((*hook.place, key)))


def change_document(
    hook: Hook, change: Callable[[Document], Document], *, moves_entries: bool = False
) -> Repair | None:
    """None for a file that warden does not edit."""
    syntax = SYNTAXES.get(hook.file.suffix)
    if syntax is None or hook.scope is Scope.MANAGED:
        return None
    return Repair(hook.file, lambda data: change(syntax.parse(data)).data, moves_entries=moves_entries)


def make_executable(file: Path) -> Repair:
    return Repair(file, executable=True)
