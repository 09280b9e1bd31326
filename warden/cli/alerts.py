from typing import Annotated

import typer

from warden.alerts.problems import no_route
from warden.alerts.sender import try_each
from warden.alerts.store import Alerts
from warden.base.errors import UsageError, WardenError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Count, local_time, print_json, say, styled, wrapped
from warden.state.current import current_situation, installed_paths
from warden.state.installation import order_label


@examples("warden alerts -n 5", "warden alerts --test  # does an alert reach you?")
def alerts(
    as_json: AsJson = False,
    limit: Count = 500,
    test: Annotated[bool, typer.Option("--test", help="Send a test alert down every route.")] = False,
) -> None:
    """Show what went wrong, and what warden did about it."""
    if test:
        _test(as_json)
        return
    paths = installed_paths()
    stored = Alerts(paths.alerts_dir).all()[-limit:]
    if as_json:
        print_json([alert.as_json() for alert in stored])
        return
    for alert in stored:
        kind = styled(f"{alert.kind}{' (open)' * alert.open}", "red" if alert.open else "yellow", bold=True)
        typer.echo(f"{local_time(alert.time)}  {kind}  {styled(order_label(alert.order, paths))}")
        say("\n".join(f"  {line}" for line in wrapped(alert.text, 2)))
    if not stored:
        say("No alerts.")


def _test(as_json: bool) -> None:
    situation = current_situation()
    if situation.policy_problem:
        raise UsageError(f"Nothing was sent. {situation.policy_problem}")
    if advice := no_route(situation.paths, situation.policy):
        raise WardenError(advice)
    problems = try_each(situation.paths, situation.policy)
    if as_json:
        routes = [{"route": each.label, "ok": not why, "problem": why} for each, why in problems.items()]
        print_json({"ok": not any(problems.values()), "routes": routes})
    else:
        for target, why in problems.items():
            say(f"Not sent to {target.label}: {why}." if why else f"Sent to {target.label}.", why and "red")
    if any(problems.values()):
        raise typer.Exit(WardenError.exit_status)
