import typer

from warden.alerts.store import Alerts
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, Count, local_time, print_json, say, styled, wrapped
from warden.state.current import installed_paths
from warden.state.installation import order_label


@examples("warden alerts -n 5")
def alerts(as_json: AsJson = False, limit: Count = 500) -> None:
    """Show what went wrong, and what warden did about it."""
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
