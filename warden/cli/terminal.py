"""What the commands share: options, output and consent. Text from elsewhere is never taken for markup."""

import itertools
import json
import os
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import typer

from rollback import errors
from warden.base.administrator import for_administrator
from warden.base.errors import UsageError, WardenError
from warden.base.text import parse_duration

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the diff, and write nothing.")]
Count = Annotated[int, typer.Option("--limit", "-n", min=1, help="Show at most this many, the newest last.")]
Since = Annotated[str | None, typer.Option(metavar="DURATION", help="Only the last 8h, 7d and so on.")]

UNASKED = "There is no terminal to ask on, so nothing was changed. Add --yes to go ahead."
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


class _Owed:
    json = False  # --json was given, and none has been printed yet
    managed = False  # --managed was given, so each command that is named needs it too


def printable(text: str) -> str:
    return errors.printable(_worded(text))


def _worded(text: str) -> str:
    return for_administrator(text) if _Owed.managed else text


def begin(arguments: Sequence[str], *, managed: bool = False) -> None:
    """Goes by the bare arguments, since they may not even parse."""
    _Owed.json = "--json" in itertools.takewhile(lambda word: word != "--", arguments)
    _Owed.managed = managed


def say(text: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    """With --json, whatever is said on the way to it goes to stderr."""
    typer.echo(styled(text, colour, bold=bold), err=_Owed.json)


def styled(text: str, colour: str | None = None, *, bold: bool = False) -> str:
    plain = printable(text)
    return (
        plain if os.environ.get("NO_COLOR") or not (colour or bold) else typer.style(plain, colour, bold=bold)
    )


def complain(message: str) -> None:
    typer.echo("warden: " * (not message.startswith("warden ")) + printable(message), err=True)


def refuse(message: str) -> None:
    """The last word of a command that failed. Whoever asked for JSON gets some."""
    complain(message)
    if _Owed.json:
        print_json({"ok": False, "error": message}, one_line=True)


def print_json(value: Any, *, one_line: bool = False) -> None:
    print(_worded(json.dumps(value, indent=None if one_line else 2)), flush=True)
    _Owed.json = False


def print_diff(diff: str) -> None:
    for line in diff.removesuffix("\n").split("\n"):
        say(line.removesuffix("\r").replace("\ufeff", ""), _DIFF_COLOURS.get(line[:1]))


def local_time(iso: str) -> str:
    return datetime.fromisoformat(iso).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def start_of(since: str | None) -> float:
    """The time at which `--since` begins."""
    try:
        return 0 if since is None else max(time.time() - parse_duration(since), 0)
    except ValueError as error:
        raise UsageError(f"For --since, {error}.") from None


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def require_consent(question: str, yes: bool, shown: str = "") -> None:
    """shown: the id of what was picked by default. By a second run, the default may be another."""
    if yes:
        return
    if not interactive():
        raise UsageError(f"{UNASKED} Its id is {shown}." if shown else UNASKED)
    if not typer.confirm(question, default=True):
        raise WardenError("Nothing was changed.")


def wrapped(text: str, margin: int) -> list[str]:
    """A path or a `command` stays in one piece, to be copied."""
    lines = printable(text).split("\n")
    if len(lines) > 1:
        return lines
    glued = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), lines[0])
    lines = textwrap.wrap(glued, max(columns() - margin, 1), break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def columns() -> int:
    """Only a terminal gets wrapped lines: a pipe is for grep."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
