"""The parser, and the one error boundary."""

import atexit
import gc
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from rollback.durable import WriteError
from rollback.errors import RollbackError
from warden import __version__
from warden.base import root_only
from warden.base.administrator import is_for_machine
from warden.base.errors import WardenError
from warden.base.paths import Paths
from warden.cli import terminal
from warden.cli.registry import FLAG_DEFAULTS, Commands
from warden.guards.store import store_of

_BUG = 3

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # rich would more than double the time that help takes
    context_settings={"help_option_names": ["--help", "-h"], "default_map": FLAG_DEFAULTS},
)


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
    Start with `warden doctor`, which checks the hooks that you have and changes nothing.
    Then `warden install` keeps them alive. Each command's own --help has examples.
    """
    # `rollback` and the supervisor see to an unfinished trial themselves, and the demo has its own home.
    # A replay changes nothing.
    recovers = context.invoked_subcommand not in ("rollback", "run", "demo", "replay")
    if recovers and store_of(Paths.from_environment()).journal.exists():
        from warden.cli import trial_output  # slow to import, and rarely needed

        trial_output.recover_first(retry=context.invoked_subcommand == "heal")


def main() -> None:
    if sys.argv[1:2] != ["run"]:  # the others soon end, and would spend a tenth of their time on garbage
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    managed = is_for_machine(sys.argv[1:])
    terminal.begin(sys.argv[1:], managed=managed)
    try:
        if managed:
            _turn_to_the_machine()
        status = app(prog_name="warden", standalone_mode=False) or 0
    except Exception as error:
        message, status = _explain(error)
        if message:
            terminal.refuse(message)
    sys.exit(status)


def _turn_to_the_machine() -> None:
    """Before anything is read, since `sudo -E` keeps a user's HOME. From here on, the paths are root's."""
    if os.geteuid() != 0:
        raise WardenError("--managed needs root, so nothing was done. Run the command with sudo.")
    os.environ.update(Paths.from_environment().managed.environment())
    os.environ.pop("TMPDIR", None)
    # sudo may keep the caller's PATH, as on macOS, and root must not run a user's `git`.
    folders = (each for each in os.get_exec_path() if not root_only.fault(Path(each).absolute(), Path("/")))
    os.environ["PATH"] = os.pathsep.join(filter(os.path.isabs, folders)) or os.defpath
    os.umask(0o022)


def _explain(error: Exception) -> tuple[str, int]:
    """What to tell the user, and the exit status."""
    match error:
        case WardenError():
            return str(error), error.exit_status
        case typer.TyperException() if error.message.startswith("Usage: "):
            typer.echo(error.message)  # where no command is given, typer raises the help page
            return "", error.exit_code
        case typer.TyperException():
            command = context.command_path if (context := getattr(error, "ctx", None)) else "warden"
            return f"{error.format_message()}\nSee `{command} --help`.", error.exit_code
        case typer.Abort():
            typer.echo(err=True)
            message = "Stopped at that question, which counts as a no."
        case RollbackError():
            from warden.cli import trial_output  # as above

            message = trial_output.explain(error)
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
