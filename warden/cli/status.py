import time
from datetime import UTC, datetime
from typing import Annotated

import typer

from warden.base.errors import UsageError
from warden.base.text import show_duration
from warden.cli.registry import examples
from warden.cli.status_table import print_rows, print_table
from warden.cli.terminal import AsJson, print_json
from warden.harnesses import KNOWN
from warden.health.prometheus import metrics
from warden.health.status import take_status, users_own_rows
from warden.state.current import current_folders, current_situation


@examples("warden status", "warden status --all", "warden status --json", "warden status --prometheus")
def status(
    as_json: AsJson = False,
    everything: Annotated[
        bool, typer.Option("--all", "-a", help="List every check, also those that pass.")
    ] = False,
    prometheus: Annotated[
        bool, typer.Option("--prometheus", help="Print metrics, with exit status 0 whatever they say.")
    ] = False,
) -> None:
    """Check that each hook is present, is loaded and answers. Exit status 1 if one is not."""
    if prometheus and as_json:
        raise UsageError("Give --json or --prometheus, not both.")
    situation = current_situation()
    report = take_status(situation, current_folders())
    if prometheus:  # a timer must publish a bad status too, so that is no failure
        typer.echo(metrics(report, situation.paths, time.time()), nl=False)
        return
    if as_json:
        print_json(report.as_json())
    elif everything:
        print_rows(report.rows)
    else:
        seen = {site: _ago(last) for site, last in report.last_seen.items()}
        for site in situation.sites:
            if report.last_seen[site.id] and situation.has_siblings(site):
                seen[site.id] += ", any profile"
            if not KNOWN.by_name[site.harness].is_tested:
                last = seen[site.id] if report.last_seen[site.id] else "wired, never seen"
                seen[site.id] = f"{last} (untested)"
        print_table(situation, [*users_own_rows(situation, report.rows), *report.rows], seen)
    raise typer.Exit(UsageError.exit_status if situation.config_problem else 0 if report.ok else 1)


def _ago(iso: str | None) -> str:
    if iso is None:
        return "no call yet"
    return f"{show_duration((datetime.now(UTC) - datetime.fromisoformat(iso)).total_seconds())} ago"
