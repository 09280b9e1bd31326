"""commands.toml, with the user's `[effects.commands]` laid over it."""

import functools
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from warden.analysis.commands.model import Effect
from warden.base.paths import Paths
from warden.config.validated import load_validated

Names = tuple[str, ...]

_FILE = Path(__file__).with_name("commands.toml")


class Rule(NamedTuple):
    """One program or subcommand. The head of commands.toml says what each field means."""

    name: str
    effect: Effect = Effect.UNKNOWN
    valued: Names = ()
    switches: Names = ()
    write_if: Names = ()
    unknown_if: Names = ()
    harmless: Names = ()
    read_if: Names = ()
    outputs: Names = ()
    in_place: Names = ()
    operands: int | None = None
    reads: Names = ()
    writes: Names = ()
    groups: Names = ()
    version: Names = ()
    language: str = ""
    code: Names = ()
    runs_after: int | None = None
    in_order: bool = False
    pattern: Names = ()
    opens: Names = ()
    changes: Names = ()
    fills: Names = ()
    alters: Names = ()
    removes: Names = ()
    connects: Names = ()
    chdir: Names = ()
    lists: bool = False
    searches: bool = False
    records: bool = False
    has_subcommands: bool = False
    is_listed: bool = True  # False for a subcommand that may be anything, such as a script for yarn

    @property
    def always_reads(self) -> bool:
        deciding = self.write_if or self.unknown_if or self.outputs or self.in_place or self.language
        return self.effect is Effect.READ and self.operands is None and not (deciding or self.has_subcommands)

    @property
    def names_its_files(self) -> bool:
        named = self.language or self.in_place or self.changes or self.fills or self.alters or self.removes
        return bool(named) and "any" not in self.changes


class Table:
    """A rule is made when it is first asked for: a call needs a few, of hundreds."""

    def __init__(self, own: Mapping[str, Mapping[str, Any]] = {}, **sections: dict[str, Any]) -> None:
        self.sections = sections
        self._own = {" ".join(name.split()): fields for name, fields in own.items()}
        self._own_parents = {parent for name in self._own for parent in _parents(name)}
        self._parents = {parent for name in sections["commands"] for parent in _parents(name)}
        self._entries = {
            " ".join([*name.split()[:-1], alias]): (name, entry)
            for name, entry in sections["commands"].items()
            for alias in (name.split()[-1], *entry.get("aliases", "").split())
        }
        for group in sections["alike"].values():
            self._entries |= {name: (name, group) for name in group["names"].split()}
        self.apis: Mapping[str, str] = sections["apis"]
        self.risky_variables: list[str] = sections["variables"]["risky"].split()
        self._plain_wrappers = sections["wrappers"]["plain"].split()
        self.rule = functools.lru_cache(maxsize=1024)(self._rule)
        self.subcommand = functools.lru_cache(maxsize=1024)(self._subcommand)

    def is_users(self, name: str) -> bool:
        return name in self._own or name in self._own_parents

    @property
    def interpreters(self) -> list[str]:
        return [name for name, (_, entry) in self._entries.items() if "code" in entry]

    def synonyms(self, name: str) -> list[list[str]]:
        """The options of a program or a subcommand that mean the same."""
        return [group.split("=") for group in self.sections.get("synonyms", {}).get(name, "").split()]

    def wrapper(self, program: str) -> Rule | None:
        """What the program does besides running another command."""
        if program in self._plain_wrappers:
            return Rule(program, Effect.READ)
        entry = self.sections["wrappers"]["commands"].get(program)
        return self._made(program, entry) if entry else self.rule(program)

    def _rule(self, name: str) -> Rule | None:
        if name not in self._entries and not self.is_users(name):
            return None
        rule = self._made(*self._entries.get(name, (name, {})))
        for key, value in self._own.get(name, {}).items():
            added = (*getattr(rule, key), *value) if isinstance(value, list) else value
            fields: dict[str, Any] = {key: Effect(value) if key == "effect" else added}
            rule = rule._replace(**fields)
        if name in self._own_parents and not rule.has_subcommands:  # its first operand is no longer a file
            return rule._replace(has_subcommands=True, changes=("any",))
        return rule

    def _made(self, name: str, entry: Mapping[str, Any]) -> Rule:
        fields: dict[str, Any] = {
            key: tuple(value.split()) if Rule._field_defaults.get(key) == () else value
            for key, value in entry.items()
            if key not in ("aliases", "names")
        }
        fields["effect"] = Effect(entry.get("effect", "unknown"))
        fields["has_subcommands"] = name in self._parents or "reads" in entry or "writes" in entry
        return Rule(name, **fields)

    def _subcommand(self, rule: Rule, path: str, name: str) -> Rule:
        """`path` is the command so far as typed, which is not the rule's name under an alias or a group."""
        key = f"{rule.name} {name}"
        child = self.rule(f"{path} {name}") or self.rule(key)
        reads = False
        if child is None:
            if name in rule.groups:
                return rule
            reads = any(name == each or ("*" in each and fnmatchcase(name, each)) for each in rule.reads)
            child = Rule(key, Effect.WRITE if name in rule.writes else Effect.READ)
            if not (reads or name in rule.writes):
                child = Rule(key, is_listed=False)
        return child._replace(
            valued=child.valued + (rule.valued if child.has_subcommands else _long(rule.valued)),
            write_if=child.write_if + _long(rule.write_if),
            unknown_if=child.unknown_if + _long(rule.unknown_if),
            outputs=child.outputs + _long(rule.outputs),
            language="" if reads else child.language or rule.language,
        )


@functools.cache
def shipped_sections() -> dict[str, Any]:
    import tomllib  # the fallback nearly always has the stored copy

    return tomllib.loads(_FILE.read_text(encoding="utf-8"))


@functools.cache  # so a running supervisor keeps the table that goes with its code
def stored_sections(paths: Paths, *, store: bool) -> dict[str, Any]:
    """By way of a copy in JSON, which the fallback reads in a tenth of the time."""
    sections, _ = load_validated(
        _FILE,
        paths.commands_record,
        lambda _: shipped_sections(),
        dict.copy,
        lambda **kept: kept,
        store=store,
    )
    return sections


def _long(options: Names) -> Names:
    return tuple(option for option in options if option.startswith("--") or not option.startswith("-"))


def _parents(name: str) -> list[str]:
    words = name.split()
    return [" ".join(words[:length]) for length in range(1, len(words))]
