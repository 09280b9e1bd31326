"""The command line. Commands are thin, and import what they need only when they run."""

import sys
import traceback
from typing import Annotated

import typer

from rollback.durable import WriteError
from rollback.errors import RollbackError
from warden import __version__
from warden.cli import (
    adopt,
    bundles,
    contract,
    demo,
    explain,
    guard,
    install,
    ledger,
    memory,
    mend,
    note,
    orient,
    publish,
    reports,
    run,
    selftest,
    status,
    trials,
)
from warden.cli.terminal import complain
from warden.errors import WardenError

_BUG = 3
_PANELS = {
    "Set up": (
        install.install,
        install.uninstall,
        adopt.adopt,
        adopt.disown,
        run.run,
        install.snippet,
        demo.demo,
    ),
    "Look": (status.status, reports.alerts, reports.log, ledger.ledger, selftest.selftest),
    "Publish": (publish.publish, publish.rollback),
    "Mend": (mend.heal, mend.restore, mend.pause, mend.resume),
    "Coordinate": (orient.orient, note.note),
}

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(contract.app, name="contract", rich_help_panel="Look")
app.add_typer(explain.app, name="explain", rich_help_panel="Look")
app.add_typer(memory.app, name="memory", rich_help_panel="Coordinate")
app.add_typer(guard.app, name="guard", rich_help_panel="Publish")
app.add_typer(bundles.app, name="bundles", rich_help_panel="Publish")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"warden {__version__}")
        raise typer.Exit


@app.callback()
def _warden(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """A guard that you installed is guarding, or you know within a second that it is not.

    Start with `warden install`, then `warden status`.
    """
    # `rollback` and the supervisor see to an unfinished trial themselves, and the demo has its own home.
    if context.invoked_subcommand not in ("rollback", "run", "demo"):
        trials.recover_first(retry=context.invoked_subcommand == "heal")


def main() -> None:
    """The one error boundary."""
    try:
        app(prog_name="warden")
    except WardenError as error:
        complain(str(error))
        sys.exit(error.exit_status)
    except RollbackError as error:
        complain(trials.explain(error))
        sys.exit(WardenError.exit_status)
    except WriteError as error:
        complain(str(error))
        sys.exit(WardenError.exit_status)
    except OSError as error:
        what = error.filename or "The current folder, or a file that warden needs,"
        complain(f"{what} cannot be used: {error.strerror or error}. Mend that, then run the command again.")
        sys.exit(WardenError.exit_status)
    except Exception:
        traceback.print_exc()
        complain("This is a bug in warden. `warden status` shows how things stand.")
        sys.exit(_BUG)
