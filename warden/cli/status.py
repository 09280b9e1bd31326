"""status."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from warden.cli import terminal
from warden.cli.terminal import AsJson, say, styled
from warden.errors import UsageError

if TYPE_CHECKING:
    from warden.status import Row

# A harness's orders by the rung that they stand on. Any other of its orders concerns running agents.
_RUNGS = {
    "plugin": "present",
    "present": "present",
    "includes": "present",
    "profiles": "present",
    "loadable": "loadable",
    "answers": "answers",
    "seen": "seen",
}
_COLUMNS = ("present", "loadable", "answers", "agents")
_WIDTH = 10


def status(
    as_json: AsJson = False,
    everything: Annotated[
        bool, typer.Option("--all", "-a", help="List every order, also those that hold.")
    ] = False,
) -> None:
    """Check that each hook is present, is loaded and answers. Exit status 1 if one is not."""
    from warden.situation import Situation
    from warden.status import take_status

    situation = Situation.load(terminal.installed_paths())
    report = take_status(situation, terminal.current_folders())
    if as_json:
        terminal.print_json(report.as_json())
    elif everything:
        terminal.print_rows(report.rows)
    else:
        print_ladder([site.id for site in situation.sites], report.rows)
    raise typer.Exit(UsageError.exit_status if situation.config_problem else 0 if report.ok else 1)


def print_ladder(sites: Sequence[str], rows: Sequence["Row"]) -> None:
    """A line for each harness, and below them whatever needs a word."""
    width = max(map(len, sites), default=0) + 2
    if sites:
        say(" " * width + "".join(f"{column:{_WIDTH}}" for column in _COLUMNS).rstrip(), bold=True)
    for site in sites:
        by_rung: dict[str, list[Row]] = {}
        for row in rows:
            name, rung, *_ = [*row.id.split("."), ""]
            if name == site:
                by_rung.setdefault(_RUNGS.get(rung, "agents"), []).append(row)
        marks = (terminal.mark(by_rung.get(column, []), _WIDTH) for column in _COLUMNS)
        seen = "".join(row.detail for row in by_rung.get("seen", []))
        typer.echo(f"{styled(site):{width}}{''.join(marks)}{seen}".rstrip())
    notable = [row for row in rows if row.warning or not row.ok or row.id == "supervisor"]
    if notable and sites:
        say()
    terminal.print_rows(notable)
