"""How orders stand, laid out to be read at a glance: with or without colour, at any width."""

import dataclasses
from collections.abc import Container, Mapping, Sequence

import typer

from rollback.errors import printable
from warden.cli.terminal import columns, say, styled, wrapped
from warden.health.status import Row
from warden.state.installation import order_label
from warden.state.situation import Situation

# A harness's orders by the column that shows them. Any other of its orders concerns running agents.
_STEPS = {
    "plugin": "present",
    "present": "present",
    "includes": "present",
    "profiles": "present",
    "loadable": "loadable",
    "answers": "answers",
}
_COLUMNS = ("present", "loadable", "answers", "agents")
_MARK_WIDTH = len("FAIL  ")
_LEAST_ROOM = 40  # for text beside an order's id


def print_table(situation: Situation, rows: Sequence[Row], seen: Mapping[str, str] | None = None) -> None:
    """A line for each home of each harness, and below them whatever needs a word."""
    sites = {site.id: site.label(situation.paths.home) for site in situation.sites}
    width = max(map(len, sites.values()), default=0) + 2
    steps: Sequence[str] = _COLUMNS
    if situation.paths.is_managed:  # root looks at no account's running agents, and sees none of their calls
        steps, seen = _COLUMNS[:-1], None
    heading = " " * width + "  ".join(steps)
    if seen and len(f"{heading}  ") + max(map(len, seen.values())) > columns():
        seen = None
    if sites:
        say(f"{heading}  seen" if seen else heading, bold=True)
    for site in sites:
        by_column: dict[str, list[Row]] = {column: [] for column in _COLUMNS}
        for row in rows:
            name, step, *_ = [*row.id.split("."), ""]
            if name == site:
                by_column[_STEPS.get(step, "agents")].append(row)
        marks = "".join(
            _mark(found, len(column) + 2) for column, found in by_column.items() if column in steps
        )
        typer.echo(f"{printable(sites[site]):{width}}{marks}{seen[site] if seen else ''}".rstrip())
    notable = [
        row
        for row in rows
        if row.warning or not row.ok or row.id in ("guards", "managed.guards", "adopted", "supervisor")
    ]
    if notable and sites:
        say()
    print_rows([dataclasses.replace(row, id=order_label(row.id, situation.paths)) for row in notable])


def print_rows(rows: Sequence[Row], healed: Container[str] = ()) -> None:
    width = max((len(row.id) for row in rows), default=0)
    beside = columns() - _MARK_WIDTH - width - 2 >= _LEAST_ROOM
    margin = " " * (_MARK_WIDTH + width + 2 if beside else 2)
    for row in rows:
        lines = [line for text in (row.detail, row.remedy) if text for line in wrapped(text, len(margin))]
        name = f"{printable(row.id):{width}}  " if beside else f"{printable(row.id)}\n{margin}"
        mark = _mark([row], _MARK_WIDTH, "fixed" if row.id in healed else "ok")
        typer.echo(mark + name + f"\n{margin}".join(lines))


def _mark(rows: Sequence[Row], width: int, if_well: str = "ok") -> str:
    """The worst of these rows in a word, which reads the same without its colour."""
    word, colour = if_well, "green"
    if not all(row.ok for row in rows):
        word, colour = "FAIL", "red"
    elif any(row.warning for row in rows):
        word, colour = "note", "yellow"
    return styled(word, colour, bold=True) + " " * (width - len(word))
