"""The command line as typer has built it."""

from typer.core import TyperGroup
from typer.main import get_command

from warden.cli.app import app

ROOT = get_command(app)


def commands(group=ROOT, words=()):
    """Every command and subcommand, by the words that call it."""
    context = group.context_class(group)
    for name in group.list_commands(context):
        command = group.resolve_command(context, [name])[1]
        yield (*words, name), command
        if isinstance(command, TyperGroup):
            yield from commands(command, (*words, name))


COMMANDS = dict(commands())
