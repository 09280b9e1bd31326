"""What the commands share: options, output and consent. Text from elsewhere is never taken for markup."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from warden.errors import UsageError, WardenError
from warden.text import printable

if TYPE_CHECKING:
    from warden.paths import Paths
    from warden.status import Row

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff, and write nothing.")]

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def installed_paths() -> "Paths":
    """The config stays where it was at install, whatever this shell's XDG_CONFIG_HOME says."""
    from warden.installation import Installation
    from warden.paths import Paths

    paths = Paths.from_environment()
    installation = Installation.load(paths)
    if installation and installation.paths.home == paths.home:
        return paths._replace(config_home=installation.paths.config_home)
    return paths


def current_folders() -> list[Path]:
    """The working folder, or none if it was deleted."""
    try:
        return [Path.cwd()]
    except FileNotFoundError:
        return []


def say(text: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    typer.echo(styled(text, colour, bold=bold))


def styled(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    plain = printable(text)
    return (
        plain if os.environ.get("NO_COLOR") or not (colour or bold) else typer.style(plain, colour, bold=bold)
    )


def complain(message: str) -> None:
    typer.echo(f"warden: {printable(message)}", err=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_diff(diff: str) -> None:
    for line in diff.removesuffix("\n").split("\n"):
        say(line.removesuffix("\r").replace("\ufeff", ""), _DIFF_COLOURS.get(line[:1]))


def print_rows(rows: Sequence["Row"]) -> None:
    width = max((len(row.id) for row in rows), default=0)
    margin = " " * (width + 8)
    for row in rows:
        lines = [line for text in (row.detail, row.remedy) if text for line in _wrapped(text, len(margin))]
        head = f"{mark([row], 4)}  {printable(row.id):{width}}  "
        typer.echo(head + f"\n{margin}".join(lines))


def mark(rows: Sequence["Row"], width: int) -> str:
    """The worst of these rows in a word, which reads the same without its colour."""
    word, colour = "ok", "green"
    if not all(row.ok for row in rows):
        word, colour = "FAIL", "red"
    elif any(row.warning for row in rows):
        word, colour = "note", "yellow"
    return styled(f"{word:{width}}", colour, bold=True)


def local_time(iso: str) -> str:
    return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def require_consent(question: str, yes: bool) -> None:
    if yes:
        return
    if not interactive():
        raise UsageError("There is no terminal to ask on, so nothing was changed. Add --yes to go ahead.")
    if not typer.confirm(question, default=True):
        raise WardenError("Nothing was changed.")


def _wrapped(text: str, margin: int) -> list[str]:
    """Only a terminal gets wrapped lines: a pipe is for grep."""
    lines = printable(text).split("\n")
    room = shutil.get_terminal_size().columns - margin
    if not sys.stdout.isatty() or room < 30 or len(lines) > 1:
        return lines
    return textwrap.wrap(lines[0], room, break_long_words=False, break_on_hyphens=False)
