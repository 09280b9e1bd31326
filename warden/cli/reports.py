"""status, alerts and log."""

from pathlib import Path
from typing import Annotated, Any

import typer

from warden.cli import terminal
from warden.cli.terminal import AsJson, say, styled
from warden.errors import UsageError

Count = Annotated[int, typer.Option("--limit", "-n", min=1, help="Show at most this many, the newest last.")]


def status(as_json: AsJson = False) -> None:
    """Check that each hook is present, is loaded and answers. Exit status 1 if one is not."""
    from warden.situation import Situation
    from warden.status import take_status

    situation = Situation.load(terminal.installed_paths())
    report = take_status(situation, [Path.cwd()])
    if as_json:
        terminal.print_json(report.as_json())
    else:
        terminal.print_rows(report.rows)
    raise typer.Exit(UsageError.exit_status if situation.config_problem else 0 if report.ok else 1)


def alerts(as_json: AsJson = False, limit: Count = 500) -> None:
    """Show what went wrong, and what warden did about it."""
    from warden.alerts.store import Alerts

    stored = Alerts(terminal.installed_paths().alerts_dir).all()[-limit:]
    if as_json:
        terminal.print_json([alert.as_json() for alert in stored])
        return
    for alert in stored:
        kind = styled(f"{alert.kind}{' (open)' * alert.open}", "red" if alert.open else "yellow", bold=True)
        typer.echo(f"{terminal.local_time(alert.time)}  {kind}  {styled(alert.order)}")
        say(f"  {alert.text}")
    if not stored:
        say("No alerts.")


def log(
    as_json: AsJson = False,
    denied: Annotated[bool, typer.Option("--denied", help="Show only denials.")] = False,
    limit: Count = 200,
) -> None:
    """Show what the gates decided."""
    from warden.coordination.runs import RunLogs
    from warden.situation import Situation

    logs = RunLogs(Situation.load(terminal.installed_paths()).coordination_dir)
    entries = logs.latest(limit, lambda entry: not denied or entry.get("decision") == "deny")
    if as_json:
        terminal.print_json(entries)
        return
    for entry in entries:
        _print_entry(entry)
    if not entries:
        say("No denials." if denied else "No decisions yet.")


def _print_entry(entry: dict[str, Any]) -> None:
    stopped = entry["decision"] != "abstain"
    decision = styled(f"{entry['decision'] if stopped else 'pass':4}", "red" if stopped else None)
    run = f"{entry['harness']} {entry['source'].get('conversation', '')[:8]:8}"
    what = " ".join(" ".join(filter(None, [entry["moment"], entry["tool"], entry["subject"]])).split())
    typer.echo(f"{terminal.local_time(entry['time'])}  {styled(run)}  {decision}  {styled(what[:200])}")
    if stopped:
        say(f"    {entry['gate']}: {entry['reason']}")
