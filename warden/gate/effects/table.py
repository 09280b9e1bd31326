"""commands.toml, with the user's `[effects.commands]` laid over it."""

import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from warden.gate.effects.model import Effect

Names = tuple[str, ...]


class Rule(NamedTuple):
    """One program or subcommand. The head of commands.toml says what each field means."""

    name: str
    effect: Effect = Effect.UNKNOWN
    valued: Names = ()
    write_if: Names = ()
    unknown_if: Names = ()
    harmless: Names = ()
    read_if: Names = ()
    outputs: Names = ()
    operands: int | None = None
    reads: Names = ()
    writes: Names = ()
    groups: Names = ()
    version: Names = ()
    language: str = ""
    runs_after: int | None = None
    in_order: bool = False
    has_subcommands: bool = False


class Table:
    def __init__(self, own: Mapping[str, Mapping[str, Any]]) -> None:
        self._shipped = _shipped()
        self._own = {" ".join(name.split()): fields for name, fields in own.items()}
        self._own_parents = {parent for name in self._own for parent in _parents(name)}

    def is_users(self, name: str) -> bool:
        return name in self._own or name in self._own_parents

    def rule(self, name: str) -> Rule | None:
        shipped = self._shipped.commands.get(name)
        if shipped is None and not self.is_users(name):
            return None
        rule = shipped or Rule(name)
        for key, value in self._own.get(name, {}).items():
            added = (*getattr(rule, key), *value) if isinstance(value, list) else value
            fields: dict[str, Any] = {key: Effect(value) if key == "effect" else added}
            rule = rule._replace(**fields)
        return rule._replace(has_subcommands=True) if name in self._own_parents else rule

    def wrapper(self, program: str) -> Rule | None:
        """What the program does besides running another command."""
        return self._shipped.wrappers.get(program) or self.rule(program)

    @property
    def risky_variables(self) -> Names:
        return self._shipped.variables


class _Shipped(NamedTuple):
    commands: dict[str, Rule]
    wrappers: dict[str, Rule]
    variables: Names


@functools.cache
def _shipped() -> _Shipped:
    data = tomllib.loads(Path(__file__).with_name("commands.toml").read_text(encoding="utf-8"))
    commands = {name: Rule(name, effect) for effect in Effect for name in data["always"][effect].split()}
    wrappers = {name: Rule(name, Effect.READ) for name in data["always"]["wrappers"].split()}
    variables = tuple(data["always"]["variables"].split())
    return _Shipped(commands | _rules(data["commands"]), wrappers | _rules(data["wrappers"]), variables)


def _rules(entries: dict[str, dict[str, Any]]) -> dict[str, Rule]:
    parents = {parent for name in entries for parent in _parents(name)}
    rules = {}
    for name, entry in entries.items():
        fields: dict[str, Any] = {
            key: tuple(value.split()) if Rule._field_defaults.get(key) == () else value
            for key, value in entry.items()
        }
        aliases = fields.pop("aliases", "").split()
        fields["effect"] = Effect(entry.get("effect", "unknown"))
        fields["has_subcommands"] = name in parents or "reads" in entry or "writes" in entry
        rules[name] = rule = Rule(name, **fields)
        rules |= {" ".join([*name.split()[:-1], alias]): rule for alias in aliases}
    return rules


def _parents(name: str) -> list[str]:
    words = name.split()
    return [" ".join(words[:length]) for length in range(1, len(words))]
