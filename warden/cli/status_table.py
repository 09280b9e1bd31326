"""How orders stand, laid out to be read at a glance: with or without colour, at any width."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path

import typer

from warden.base.text import printable
from warden.cli.terminal import columns, say, styled, wrapped
from warden.health.status import Row
from warden.state.installation import Site
from warden.state.situation import Situation

# A harness's orders by the rung that they stand on. Any other of its orders concerns running agents.
_RUNGS = {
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


def print_ladder(situation: Situation, rows: Sequence[Row], seen: Mapping[str, str] | None = None) -> None:
    """A line for each home of each harness, and below them whatever needs a word."""
    sites = {site.id: _label(site, situation.paths.home) for site in situation.sites}
    width = max(map(len, sites.values()), default=0) + 2
    heading = " " * width + "  ".join(_COLUMNS)
    if seen and len(f"{heading}  ") + max(map(len, seen.values())) > columns():
        seen = None
    if sites:
        say(f"{heading}  seen" if seen else heading, bold=True)
    for site in sites:
        by_rung: dict[str, list[Row]] = {column: [] for column in _COLUMNS}
        for row in rows:
            name, rung, *_ = [*row.id.split("."), ""]
            if name == site:
                by_rung[_RUNGS.get(rung, "agents")].append(row)
        marks = "".join(_mark(found, len(column) + 2) for column, found in by_rung.items())
        typer.echo(f"{printable(sites[site]):{width}}{marks}{seen[site] if seen else ''}".rstrip())
    notable = [
        row for row in rows if row.warning or not row.ok or row.id in ("guards", "adopted", "supervisor")
    ]
    if notable and sites:
        say()
    print_rows([_labelled(row, sites) for row in notable])


def _label(site: Site, home: Path) -> str:
    """An id such as claude-2 tells a person nothing, so any home but the usual one is shown by its path."""
    place = Path(site.home)
    if place == home / f".{site.harness}":
        return site.harness
    return f"{site.harness} {Path('~', place.relative_to(home)) if place.is_relative_to(home) else place}"


def _labelled(row: Row, labels: Mapping[str, str]) -> Row:
    site, dot, rest = row.id.partition(".")
    label = labels.get(site, site) if dot else site
    return dataclasses.replace(row, id=f"{label}: {rest}" if " " in label else label + dot + rest)


def print_rows(rows: Sequence[Row]) -> None:
    width = max((len(row.id) for row in rows), default=0)
    beside = columns() - _MARK_WIDTH - width - 2 >= _LEAST_ROOM
    margin = " " * (_MARK_WIDTH + width + 2 if beside else 2)
    for row in rows:
        lines = [line for text in (row.detail, row.remedy) if text for line in wrapped(text, len(margin))]
        name = f"{printable(row.id):{width}}  " if beside else f"{printable(row.id)}\n{margin}"
        typer.echo(_mark([row], _MARK_WIDTH) + name + f"\n{margin}".join(lines))


def _mark(rows: Sequence[Row], width: int) -> str:
    """The worst of these rows in a word, which reads the same without its colour."""
    word, colour = "ok", "green"
    if not all(row.ok for row in rows):
        word, colour = "FAIL", "red"
    elif any(row.warning for row in rows):
        word, colour = "note", "yellow"
    return styled(word, colour, bold=True) + " " * (width - len(word))
