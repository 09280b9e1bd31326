"""The rules of a guard.toml that `schema` has accepted."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from warden.analysis.wildcards import choices

Then = Literal["note", "keep", "ask", "deny"]  # in rising order of strictness
Place = Literal["unknown", "root", "home", "project", "inside", "temporary", "outside"]
Patterns = tuple[str, ...]

PATH_KEYS = ("reads", "writes", "deletes")
SUBJECTS = ("runs", *PATH_KEYS, "tool")


class Rule(NamedTuple):
    id: str  # with its guard's name and a dot before it
    then: str
    say: str = ""
    runs: Patterns = ()
    reads: Patterns = ()
    writes: Patterns = ()
    deletes: Patterns = ()
    tool: Patterns = ()
    where: Patterns = ()
    recursive: bool | None = None
    shown: bool | None = None
    remote: bool | None = None
    sql: Patterns = ()
    text: Patterns = ()
    branch: Patterns = ()
    exists: Patterns = ()
    unless: Patterns = ()


def parse_rules(guard: str, tables: Iterable[Mapping[str, Any]]) -> list[Rule]:
    tables, rules = list(tables), []
    taken = {table["id"] for table in tables if "id" in table}
    for table in tables:
        fields: dict[str, Any] = {
            key: tuple(map(str.strip, listed(value))) if Rule._field_defaults.get(key) == () else value
            for key, value in table.items()
        }
        name = fields.pop("id", None) or _default_id(fields, taken)
        taken.add(name)
        rules.append(Rule(f"{guard}.{name}", **fields))
    return rules


def listed(value: Any) -> Any:
    """One pattern may stand for a list of one."""
    return [value] if isinstance(value, str) else value


def _default_id(fields: Mapping[str, Any], taken: set[str]) -> str:
    """Not its number: a line that relaxes it must not pass to another rule when one is put before it."""
    subject = next(key for key in SUBJECTS if key in fields)
    words = re.findall(r"[a-z0-9]+", choices(fields[subject][0])[0].lower())
    name = stem = "-".join(words if subject == "runs" and words else [subject, *words])[:60]
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}"
    return name
