import json
import os
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from warden.analysis.commands.reader import read_shell
from warden.analysis.commands.table import Table, shipped_sections
from warden.analysis.ledger import load_ledger
from warden.analysis.quoting import backticked
from warden.base.errors import UsageError
from warden.cli.registry import examples
from warden.cli.terminal import AsJson, print_json, say
from warden.config.policy import load_policy
from warden.gate.authority.reading import Reading, read_authority
from warden.gate.contract.pins import Pins, Slot, extract_pins
from warden.harnesses import KNOWN
from warden.state.current import installed_paths

app = typer.Typer(no_args_is_help=True, help="Show what the gates make of something, and why.")

Text = Annotated[str, typer.Argument(help="The text, or `-` to read one JSON string a line from stdin.")]


@app.command()
@examples('warden explain prompt "Send it via PandaDoc, as a PDF"')
def prompt(text: Text, as_json: AsJson = False) -> None:
    """Show a prompt's pins and authority, with the words that fired."""
    ledger, problem = load_ledger(installed_paths(), store=False)
    for number, each in enumerate(_texts(text)):
        pins, reading = extract_pins(each, ledger), read_authority(each)
        if as_json:
            print_json({**pins.values(), "authority": reading.authority}, one_line=True)
            continue
        if number:
            say()
        for label, value, why in _rows(pins, reading):
            say(f"{label:10} {value:14} {why}".rstrip())
    if problem:
        raise UsageError(problem)


@app.command()
@examples('warden explain command "git stash && make"')
def command(text: Text, as_json: AsJson = False) -> None:
    """Show whether a shell command reads or writes, and which part of it decides. It is not run."""
    paths = installed_paths()
    policy, problem = load_policy(paths, store=False)
    table = Table(policy.command_effects, **shipped_sections())
    for each in _texts(text):
        found = read_shell(each, os.getcwd(), paths, table, KNOWN.programs)
        if as_json:
            print_json({"effect": found.effect}, one_line=True)
            continue
        say(f"{found.effect:8} {backticked(found.part)} {found.why}")
        for verb, names in (("reads", found.reads), ("changes", found.paths), ("reaches", found.hosts)):
            for name in names:
                say(f"{'':8} {verb} {backticked(name)}")
    if problem:
        raise UsageError(problem)


def _texts(argument: str) -> Iterator[str]:
    if argument != "-":
        yield argument
        return
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            text = json.loads(line)
        except (ValueError, RecursionError):
            text = None
        if not isinstance(text, str):
            raise UsageError(f'Line {number} of the input is not a JSON string. Write it like "this".')
        yield text


def _rows(pins: Pins, reading: Reading) -> Iterator[tuple[str, str, str]]:
    pinned = [pins.pinned(slot) for slot in Slot]
    others = [("also fine", pin) for pin in pins.acceptable if pin not in pinned]
    others += [("ruled out", pin) for pin in pins.ruled_out]
    for label, pin in [*zip(Slot, pinned, strict=True), *others]:
        if pin:
            yield label, pin.value, f"{'named in' if pin.explicit else 'implied by'}: {pin.words}"
        else:
            yield label, "-", ""
    why = f"decided by: {reading.words}" if reading.words else "no ban, question or request was found"
    yield "authority", reading.authority, why + " (this lifts a ban)" * reading.lifts_ban
