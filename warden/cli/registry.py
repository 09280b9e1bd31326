"""The list of commands. Only the one that is run is imported: all together take over half a second."""

import importlib
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command, get_group

from warden.base.administrator import MANAGED_COMMANDS, MANAGED_FLAG

# Each command's module in this package, and its line in `warden --help`. The module has a function of the
# command's name, or an `app` with subcommands.
SECTIONS = {
    "Set up": {
        "install": ("install", "Wire warden into your agents, and start the supervisor."),
        "uninstall": ("install", "Take it all out again."),
        "owner": ("owner", "Say who you are in a chat."),
        "adopt": ("adopt", "Keep your own hooks wired too."),
        "disown": ("adopt", "Stop keeping an adopted hook."),
        "seal": ("seal", "Watch your agents' instructions, skills and definitions."),
        "run": ("run", "Run the supervisor in the foreground."),
        "snippet": ("install", "Print warden's entries, for a tool that generates settings."),
        "demo": ("demo", "Watch warden heal real breakage, in a throw-away home."),
    },
    "Look": {
        "doctor": ("doctor", "Show which of your own hooks do not guard, and why."),
        "status": ("status", "Check that each hook is present, is loaded and answers."),
        "alerts": ("alerts", "Show what went wrong, and what warden did about it."),
        "log": ("log", "Show what the gates decided."),
        "replay": ("replay", "Show where past conversations would have been interrupted."),
        "explain": ("explain", "Show what the gates make of a prompt or a command."),
        "contract": ("contract", "Show, pin, hand over and close contracts."),
        "ledger": ("ledger", "Show the tools that warden knows."),
        "selftest": ("selftest", "Replay whole conversations through the wired hooks."),
    },
    "Mend": {
        "heal": ("heal", "Mend what can be mended, now."),
        "restore": ("restore", "Give back what a settings file has lost."),
        "dismiss": ("dismiss", "Hear no more of a finding about one of your hooks."),
        "undo": ("undo", "Give back the work that an agent's call discarded."),
        "accept": ("seal", "Keep a change to a sealed record."),
        "revert": ("seal", "Take a change to a sealed record back."),
        "pause": ("pause", "Stand down for a time."),
        "resume": ("pause", "End a pause, and every halt."),
    },
    "Publish": {
        "guard": ("guard", "Write, list and remove your own guards."),
        "publish": ("publish", "Put a guard, or changed files, live and test them."),
        "rollback": ("publish", "Undo a publish."),
        "bundles": ("bundles", "List, verify and prune the ways back."),
    },
    "Coordinate": {
        "orient": ("orient", "Show a run its own workstream, contract and last state."),
        "note": ("note", "Record a decision, a preference, a state or a hand-off."),
        "memory": ("memory", "Keep claims, each with its receipts."),
    },
}
_ENTRIES = {name: entry for section in SECTIONS.values() for name, entry in section.items()}

# typer's own flags default to None, and for any value but a bool typer 0.30 loads pydantic: 0.1 s and 9 MiB.
FLAG_DEFAULTS = {"help": False, "install_completion": False, "show_completion": False}

_Function = TypeVar("_Function", bound=Callable[..., None])


def examples(*lines: str) -> Callable[[_Function], _Function]:
    """Command lines for the end of a command's help. Each may end in `  # a comment`."""

    def attach(function: _Function) -> _Function:
        vars(function)["examples"] = lines
        return function

    return attach


class Commands(TyperGroup):
    """Holds a placeholder for each command, until the command is called."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for name, (_, summary) in _ENTRIES.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in _ENTRIES:
            self.add_command(_load(args[0]))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", summary) for name, (_, summary) in section.items()])


def _load(name: str) -> Any:
    module = importlib.import_module(f"warden.cli.{_ENTRIES[name][0]}")
    app = typer.Typer(rich_markup_mode=None)
    if hasattr(module, "app"):
        app.add_typer(module.app, name=name)
    else:
        app.command(name, context_settings={"default_map": FLAG_DEFAULTS})(getattr(module, name))
    command = get_group(app).commands[name]
    subcommands = {f"{name} {word}": each for word, each in getattr(command, "commands", {}).items()}
    for words, each in {name: command, **subcommands}.items():
        if words in MANAGED_COMMANDS:  # `main` acts on it, before any command runs
            each.params.append(_managed_flag())
    _complete_help(command)
    return command


def _managed_flag() -> Any:
    """typer has to build it, as the arguments of its option class differ between releases."""
    app = typer.Typer(add_completion=False)
    option = typer.Option(
        MANAGED_FLAG, help="For every account on this machine. It needs root.", expose_value=False
    )

    @app.command()
    def holder(managed: Annotated[bool, option] = False) -> None: ...

    return get_command(app).params[0]


def _complete_help(command: Any) -> list[str]:
    """Returns the examples. A group shows those of its subcommands too."""
    lines = [*getattr(command.callback, "examples", ())]
    for subcommand in getattr(command, "commands", {}).values():
        lines += _complete_help(subcommand)
    parts = (line.partition("  # ") for line in lines)
    aligned = "".join(f"\n  {words:36} # {why}" if why else f"\n  {words}" for words, _, why in parts)
    command.epilog = f"\b\nExamples:{aligned}"  # \b: these lines are not to be wrapped
    command.short_help = command.help.partition(". ")[0].removesuffix(".") + "."
    for parameter in command.params:
        if parameter.metavar is None and not getattr(parameter, "is_flag", False):
            parameter.metavar = parameter.name.upper()
    return lines
