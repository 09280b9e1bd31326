"""The parser, and the one error boundary."""

import traceback
from typing import Annotated

import typer
from typer._click import exceptions as parser

from warden.base.errors import WardenError
from warden.cli import terminal
from warden.cli.commands import Commands
from warden.cli.contents import VERSION

_BUG = 3

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # rich would more than double the time that help takes
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(VERSION)
        raise typer.Exit


@app.callback()
def _warden(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    # `rollback` and the supervisor see to an unfinished trial themselves, and the demo has its own home.
    if context.invoked_subcommand not in ("rollback", "run", "demo"):
        from warden.cli import trials

        trials.recover_first(retry=context.invoked_subcommand == "heal")


def run(arguments: list[str]) -> int:
    """The exit status."""
    terminal.begin(arguments)
    try:
        status = app(arguments, prog_name="warden", standalone_mode=False) or 0
    except parser.NoArgsIsHelpError as error:
        typer.echo(error.message)
        status = error.exit_code
    except Exception as error:
        message, status = _explain(error)
        terminal.refuse(message)
    return status


def _explain(error: Exception) -> tuple[str, int]:
    """What to tell the user, and the exit status."""
    from rollback.durable import WriteError
    from rollback.errors import RollbackError
    from warden.cli import trials

    match error:
        case WardenError():
            return str(error), error.exit_status
        case parser.UsageError():
            command = error.ctx.command_path if error.ctx else "warden"
            return f"{error.format_message()}\nSee `{command} --help`.", error.exit_code
        case typer.Abort():
            typer.echo(err=True)
            message = "Stopped at that question, which counts as a no."
        case RollbackError():
            message = trials.explain(error)
        case WriteError():
            message = str(error)
        case OSError():
            what = error.filename or "The current folder, or a file that warden needs,"
            message = (
                f"{what} cannot be used: {error.strerror or error}. Mend that, then run the command again."
            )
        case _:
            traceback.print_exception(error)
            return "This is a bug in warden. `warden status` shows how things stand.", _BUG
    return message, WardenError.exit_status
